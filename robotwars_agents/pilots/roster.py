"""From entrants as people write them (`warriors/`, `a.md@model`, `bot:idle`) to a roster."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from robotwars_agents.errors import InputError, Warn, nearest
from robotwars_agents.files.text import encodable, printable, unreadable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import BotEntrant, Entrant, WarriorEntrant
from robotwars_agents.prompting import prompts
from robotwars_agents.prompting.warrior import Sampling, load_warrior, warrior_files

MAX_ROSTER = 256
MAX_ID_CHARS = 255
DEFAULT_MEMORY = 5

Spec = str | os.PathLike[str]
Specs = Iterable[Spec] | Mapping[str, Spec]

_EMBEDDED_SAMPLING = {"temperature": 0.7, "max_tokens": 32}
_FILE_AT_MODEL = re.compile(r"(.*?\.md)@(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Wanted:
    """One seat, before anything is read. It names a bot or a file."""

    id: str
    bot: str | None = None
    path: Path | None = None
    model: str | None = None


@dataclass(frozen=True)
class Recruiter:
    game: AnyGame
    rules: str
    model: str | None
    listed: ModelsFile
    warn: Warn
    brief: bool = False  # whether every warrior gets the brief report, not just embedded ones

    def recruit(self, specs: Specs) -> tuple[list[Entrant], list[str]]:
        """The entrants that are sound, and every problem with the others."""
        named = specs.items() if isinstance(specs, Mapping) else ((None, spec) for spec in specs)
        wanted: list[Wanted] = []
        problems: list[str] = []
        for name, spec in named:
            try:
                wanted += _seats(spec, name)
            except InputError as error:
                problems += error.problems
            except OSError as error:
                problems += unreadable(Path(spec), error).problems
        if len(wanted) > MAX_ROSTER:
            raise InputError(f"--warriors: {len(wanted)} entrants; enter at most {MAX_ROSTER}")
        entrants = []
        for seat, name in zip(wanted, _numbered([seat.id for seat in wanted]), strict=True):
            try:
                entrants.append(self._warrior(name, seat) if seat.path else self._bot(name, seat))
            except InputError as error:
                problems += error.problems
        return entrants, list(dict.fromkeys(problems))

    def _bot(self, name: str, seat: Wanted) -> Entrant:
        if seat.bot is None or seat.bot not in self.game.bots:
            raise InputError(
                f"bot:{seat.bot}: there is no such bot; choose from {', '.join(self.game.bots)}"
            )
        return BotEntrant(id=name, bot=seat.bot, version=self.game.bots[seat.bot].version)

    def _warrior(self, name: str, seat: Wanted) -> Entrant:
        assert seat.path
        if seat.model and self.model:
            raise InputError(f"{seat.path}@{seat.model}: --model names a model too; keep only one")
        warrior = load_warrior(seat.path, self.warn)
        front, source = warrior.front, printable(str(seat.path))
        figures = [figure.name for figure in self.game.figures]
        for key in front.expect or {}:
            if key not in figures:
                known = nearest(key.lower(), figures)
                self.warn(
                    f"{source}: expect cannot measure {key!r}; the nearest figure is {known!r}"
                )
        choices = [
            (self.model, "--model"),
            (seat.model or front.model, source),
            (os.environ.get("RWARS_MODEL", "").strip(), "RWARS_MODEL"),
            (weights.DEFAULT_MODEL, source),
        ]
        model, model_from = next((model, origin) for model, origin in choices if model)
        model = weights.anchored(model)
        served = self.listed.params(model).model
        embedded = weights.is_embedded(served)
        brief = embedded or self.brief
        default_memory = 0 if brief else DEFAULT_MEMORY
        return WarriorEntrant(
            id=name,
            source=source,
            description=encodable(front.description),
            model=model,
            served=served,
            model_from=model_from,
            sampling=Sampling.model_validate(
                (_EMBEDDED_SAMPLING if embedded else {}) | front.given()
            ),
            memory=default_memory if front.memory is None else front.memory,
            edition="brief" if brief else "full",
            constrained=embedded,
            lead_in=prompts.lead_in() if embedded else "",
            system=prompts.system_prompt(self.rules, warrior.personality),
            expect=front.expect or {},
        )


def _seats(given: Spec, name: str | None) -> list[Wanted]:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{given!r:.60}: an entrant is a string or a path")
    spec = os.fspath(given)
    if name is not None and not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_ID_CHARS):
        raise InputError(f"{name!r:.40}: an id is a string of 1 to {MAX_ID_CHARS} characters")
    if spec.startswith("bot:"):
        return [Wanted(name or spec.removeprefix("bot:"), bot=spec.removeprefix("bot:"))]
    split = _FILE_AT_MODEL.fullmatch(spec)
    path = Path(split[1] if split else spec)
    if split and not split[2].strip():
        raise InputError(f"{spec}: put PROVIDER/MODEL after the @")
    if path.suffix.lower() == ".md" and not path.is_dir():
        return [Wanted(name or path.stem, path=path, model=split[2] if split else None)]
    if not (spec and path.is_dir()):
        problem = "is not a .md file" if path.is_file() else "there is no such folder"
        raise InputError(
            f"{spec or '--warriors'}: {problem}; an entrant is a folder of "
            "warriors, FILE.md, FILE.md@PROVIDER/MODEL or bot:NAME"
        )
    if not (files := warrior_files(path)):
        raise InputError(f"{spec}: holds no warriors; add a .md file whose name starts with no _")
    return [Wanted(name or file.stem, path=file) for file in files]


def _numbered(names: list[str]) -> Iterator[str]:
    """`a`, `a-2`, `a-3`, passing over any that another entrant has by right."""
    names = [printable(name)[:MAX_ID_CHARS] for name in names]
    taken, seen = set(names), Counter[str]()
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            yield name
            continue
        while f"{name}-{seen[name]}" in taken:
            seen[name] += 1
        yield f"{name}-{seen[name]}"
