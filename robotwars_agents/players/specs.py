"""Entrants as people write them: `warriors/`, `a.md@model`, `bot:idle`, or a Python object."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.text import unreadable
from robotwars_agents.players.bot_files import bot_paths
from robotwars_agents.players.objects import is_runnable, name_of
from robotwars_agents.players.text_warrior import Warrior
from robotwars_agents.players.warrior_file import warrior_files

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

MAX_ID_CHARS = 255

_FILE_AT_MODEL = re.compile(r"(.*?\.md)@(.*)", re.IGNORECASE | re.DOTALL)


Location = str | os.PathLike[str]
Model: TypeAlias = "str | Runnable[Any, Any]"
Spec: TypeAlias = "Location | Model | tuple[Location, Model] | Callable[[Any], Any] | Warrior"
Specs: TypeAlias = "Iterable[Spec] | Mapping[str, Spec]"
Entrants: TypeAlias = "Spec | Specs | None"  # None stands for the shipped roster.


@dataclass(frozen=True)
class Requested:
    """One entrant as it was asked for, before any file is read."""

    kind: Literal["warrior", "bot", "file", "function", "human"]
    id: str
    # A warrior's file or text (none for a bare runnable), a bot's name or file, or the function.
    what: Any = None
    model: "Model | None" = None
    is_optional: bool = False  # A bot that was found in a folder is skipped if it is broken.
    varied: Mapping[str, Any] = field(default_factory=dict)  # what a sweep sets in its front matter
    factors: dict[str, str] = field(default_factory=dict)


def parse_spec(spec: Spec) -> list[Requested]:
    """The entrants that one spec stands for. A folder stands for several."""
    match spec:
        case str() | os.PathLike():
            return _parse_text(os.fspath(spec))
        case Warrior():
            runnable = spec.model if is_runnable(spec.model) else None
            return [Requested("warrior", spec.name, spec, runnable)]
        case (Warrior() as warrior, model) if is_runnable(model) and not is_runnable(warrior.model):
            return [Requested("warrior", warrior.name, warrior, model)]
        case (str() | os.PathLike() as place, model) if is_runnable(model):
            files = _parse_text(os.fspath(place))
            if any(asked.kind != "warrior" or asked.model for asked in files):
                raise InputError(
                    f"{place}: a runnable can be paired with only a warrior file, with no @"
                )
            return [Requested("warrior", asked.id, asked.what, model) for asked in files]
    if is_runnable(spec):
        return [Requested("warrior", name_of(spec), model=spec)]  # type: ignore[arg-type]
    if inspect.isclass(spec) or hasattr(spec, "compile"):
        fix = "make an instance" if inspect.isclass(spec) else "call its compile()"
        raise InputError(f"{name_of(spec)}: is not ready to play; {fix} first")
    if callable(spec):
        return [Requested("function", name_of(spec), spec)]
    raise InputError(
        f"{spec!r:.60}: an entrant is a string or a path, a Warrior, a runnable, a function, "
        "or a (warrior file, runnable) pair"
    )


def check_model(model: object, option_name: str) -> None:
    """Raises InputError unless this is a model's name or a runnable."""
    if not (is_runnable(model) or (isinstance(model, str) and model.strip())):
        raise InputError(f"{option(option_name)} should be PROVIDER/MODEL, not {model!r:.60}")


def as_list(specs: Any) -> "Specs | None":
    """Entrants as a collection. One on its own becomes a list of one."""
    alone = isinstance(specs, str | os.PathLike) or not isinstance(specs, Iterable)
    return [specs] if specs is not None and (alone or is_runnable(specs)) else specs


def with_bots(specs: "Specs | None", places: Iterable[Location]) -> "Specs | None":
    """Adds each place as a `bot:PATH` entrant, even a path that looks like a bot's name."""
    bots = [f"bot:{Path(place)}{os.sep}" for place in places]
    if isinstance(specs, Mapping) and bots:
        raise InputError("bots: with entrants by id, enter each as bot:PATH instead")
    return [*(specs or ()), *bots] if bots else specs


def _bots(name: str) -> list[Requested]:
    if not ("/" in name or os.sep in name or name.lower().endswith(".py")):
        return [Requested("bot", name, name)]
    place = Path(name).expanduser()
    return [
        Requested("file", path.stem, path, is_optional=path != place) for path in bot_paths(place)
    ]


def _parse_text(spec: str) -> list[Requested]:
    if spec == "human":
        return [Requested("human", spec)]
    if spec.startswith("bot:"):
        return _bots(spec.removeprefix("bot:"))
    place, model = _split_off_model(spec)
    path = Path(place)
    if model is not None and not model.strip():
        raise InputError(f"{spec}: put PROVIDER/MODEL after the @")
    try:
        if path.suffix.lower() == ".md" and not path.is_dir():
            return [Requested("warrior", path.stem, path, model)]
        if not (spec and path.is_dir()):
            if path.suffix.lower() == ".py":
                raise InputError(f"{spec}: to run a Python bot, enter it as bot:{spec}")
            if path == Path("warriors"):  # Someone copied an example outside a checkout.
                raise InputError(
                    f"{spec}: there is no such folder; name no entrant, and the shipped ones play"
                )
            problem = "is not a .md file" if path.is_file() else "there is no such folder"
            raise InputError(
                f"{spec or option('entrants')}: {problem}; an entrant is a folder of "
                "warriors, FILE.md, FILE.md@PROVIDER/MODEL, bot:NAME, bot:PATH or human"
            )
    except OSError as error:
        raise unreadable(Path(spec), error) from None
    if not (files := warrior_files(path)):
        if any(path.glob("*.py")):
            raise InputError(f"{spec}: holds no warriors; enter its Python bots as bot:{path}/")
        raise InputError(f"{spec}: holds no warriors; add a .md file whose name starts with no _")
    return [Requested("warrior", file.stem, file, model) for file in files]


def _split_off_model(spec: str) -> tuple[str, str | None]:
    """A folder's name and a model's can both hold an @, so the first that ends a folder counts."""
    if split := _FILE_AT_MODEL.fullmatch(spec):
        return split[1], split[2]
    is_folder = os.path.isdir  # Unlike Path's, it raises no error for a name that is too long.
    for at in () if is_folder(spec) else re.finditer("@", spec):
        if is_folder(spec[: at.start()]):
            return spec[: at.start()], spec[at.end() :]
    return spec, None
