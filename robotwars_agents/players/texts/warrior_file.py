"""Warrior files: finding them, validating their front matter and rendering their personality."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from robotwars_agents.errors import InputError, Warn, option, suggestion
from robotwars_agents.files.paths import missing_file_advice
from robotwars_agents.files.text import unreadable
from robotwars_agents.files.yaml_mapping import YamlMapping
from robotwars_agents.games.talk import MAX_TALK
from robotwars_agents.models.config.models_file import CODE_PREFIXES
from robotwars_agents.players.texts.document import Document, read_document
from robotwars_agents.players.texts.template import render

MAX_MEMORY = 100
MAX_NOTES = 20_000

_MODEL_NAME = re.compile(r"[\w.:@+-]+(/[\w.:@+-]+)*")


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not yes or no")
    return value


Real = Annotated[float, BeforeValidator(_refuse_boolean)]
Whole = Annotated[int, BeforeValidator(_refuse_boolean)]


class Sampling(BaseModel):
    """The settings that go to the model."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    temperature: Real | None = Field(default=None, ge=0, le=2)
    top_p: Real | None = Field(default=None, ge=0, le=1)
    top_k: Whole | None = Field(default=None, ge=0, le=1_000_000)
    max_tokens: Whole | None = Field(default=None, ge=1, le=1_000_000)
    presence_penalty: Real | None = Field(default=None, ge=-2, le=2)
    frequency_penalty: Real | None = Field(default=None, ge=-2, le=2)
    stop: list[str] | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = (
        None
    )

    @field_validator("stop", mode="before")
    @classmethod
    def _one_or_many(cls, stop: object) -> object:
        return [stop] if isinstance(stop, str | int) else stop

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Sampling.model_fields), exclude_none=True)


class Bounds(BaseModel):
    """The least and the most that a warrior promises for one figure."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    min: Real | None = None
    max: Real | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a min that is above its max")
        return self

    def admit(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


class FrontMatter(Sampling):
    """The keys of a warrior file. docs/warriors.md describes them."""

    description: Annotated[str, BeforeValidator(lambda value: str(value or ""))] = ""
    model: Annotated[str, StringConstraints(strip_whitespace=True)] | None = None
    provider: Annotated[str, BeforeValidator(lambda value: str(value or "").strip())] = ""
    parameters: dict[str, Any] | None = None
    memory: Whole | None = Field(default=None, ge=0, le=MAX_MEMORY)
    notes: Whole | None = Field(default=None, ge=0, le=MAX_NOTES)
    talk: Whole | None = Field(default=None, ge=0, le=MAX_TALK)
    expect: dict[str, Bounds] | None = None

    @property
    def full_model(self) -> str | None:
        """The model with its provider in front, since RobotLab's files give the two apart."""
        if self.provider and self.model and not self.model.startswith(f"{self.provider}/"):
            return f"{self.provider}/{self.model}"
        return self.model or None


@dataclass(frozen=True)
class CheckedWarrior:
    """A checked warrior file, with its personality rendered."""

    path: Path
    front: FrontMatter
    personality: str
    model_place: str = ""  # the file and line of its `model`

    def checked_model(self) -> str | None:
        """The file's model. Raises InputError for a name that no stranger's file may give."""
        if model := self.front.full_model:
            check_model_name(model, self.model_place, "a warrior file")
        return model


def check_model_name(model: str, place: str, what: str) -> None:
    """Raises InputError for a name that no stranger's file may give."""
    if model.startswith(CODE_PREFIXES):
        raise InputError(f"{place}: {what} cannot name code to run; name it on the command line")
    is_file = model.lower().startswith("local/") and re.search(r"(?i)hf:|\.gguf$", model)
    if is_file or ".." in model or not _MODEL_NAME.fullmatch(model):
        raise InputError(
            f"{place}: model should be PROVIDER/MODEL: {what} cannot name a path, an address or "
            f"a download, so give that with {option('model')}"
        )


def warrior_files(folder: Path) -> list[Path]:
    """The files in a folder that are warriors, in order of name."""
    try:
        files = [
            p for p in sorted(folder.iterdir()) if p.suffix.lower() == ".md" and not p.is_dir()
        ]
        return [p for p in files if p.name[0] not in "_." and p.name.lower() != "readme.md"]
    except OSError as error:
        raise unreadable(folder, error) from None


def load_warrior(path: Path, warn: Warn) -> CheckedWarrior:
    """Reads and checks a warrior file."""
    return read_warrior(warrior_document(path), warn)


def warrior_document(path: Path) -> Document:
    """Reads a warrior file, and checks only that it can be split."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file; {missing_file_advice(path)}")
    if not path.resolve().is_relative_to(path.parent.resolve()):
        raise InputError(f"{path}: links to a file outside its folder; enter that file directly")
    return read_document(path)


def read_warrior(document: Document, warn: Warn) -> CheckedWarrior:
    """Checks and renders a document. Raises one InputError with every problem found."""
    path = document.path
    matter = document.front_matter
    _refuse_stray_settings(document)
    _warn_of_unknown_keys(matter, warn)
    _drop_remarks(matter, warn)

    given = matter.data.get("parameters")
    parameters = given if isinstance(given, dict) else {}
    problems = [
        f"{matter.place('parameters', name)}: parameter {name} is required; give it a value"
        for name, value in parameters.items()
        if value is None
    ]
    _warn_of_misread_parameters(matter, parameters, warn)
    try:
        front = matter.validate(FrontMatter)
    except InputError as error:
        problems += error.problems
    try:
        personality = render(document, parameters)
        if not personality:
            problems.append(f"{path}: has no personality; write one below any front matter")
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    if front.provider and not front.model:
        warn(f"{matter.place('provider')}: provider is ignored, since there is no model")
    return CheckedWarrior(path, front, personality, matter.place("model"))


def _refuse_stray_settings(document: Document) -> None:
    """Refuses misplaced front matter, which would otherwise be sent as part of the personality."""
    if document.body_line > 1:
        return
    # These three are common words. A line with `notes` or `talk` counts only if it has a number.
    keys = "|".join(FrontMatter.model_fields.keys() - {"provider", "notes", "talk"})
    for number, line in enumerate(document.body.split("\n"), 1):
        if re.match(rf"\s*(({keys}) ?[:=] ?\S*|(notes|talk) ?[:=] ?[0-9]+)\s*$", line):
            raise InputError(
                f"{document.path}:{number}: this looks like front matter, which must come first "
                "in the file, between two lines of three hyphens"
            )


def _drop_remarks(matter: YamlMapping, warn: Warn) -> None:
    """Drops `notes` or `talk` if it is not a number, since an old file may keep remarks there."""
    for key in "notes", "talk":
        value = matter.data.get(key)
        if value is not None and not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", str(value)):
            warn(f"{matter.place(key)}: {key} is ignored; it takes a number of characters")
            del matter.data[key]


def _warn_of_misread_parameters(
    matter: YamlMapping, parameters: dict[str, Any], warn: Warn
) -> None:
    """Warns where YAML has changed what was typed, as it reads `no` as false and `010` as 8."""
    for name, value in parameters.items():
        written = matter.written("parameters", name)
        if isinstance(value, int | float) and written and written.lower() != str(value).lower():
            place = matter.place("parameters", name)
            warn(f"{place}: YAML reads {written} as {str(value).lower()}; put text in quotes")


def _warn_of_unknown_keys(matter: YamlMapping, warn: Warn) -> None:
    for key in matter.data:
        if key not in FrontMatter.model_fields:
            hint = suggestion(key, FrontMatter.model_fields, "keys")
            warn(f"{matter.place(key)}: unknown key {key!r} is ignored; {hint}")
