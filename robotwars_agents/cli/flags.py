"""From parsed flags to what the match package takes."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robotwars_agents.cli.output import warn
from robotwars_agents.errors import InputError
from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.evaluation.suite import Suite
from robotwars_agents.games import load_game
from robotwars_agents.match.record import EVALUATION_FILE, RECORD_FILE, has_lines
from robotwars_agents.match.setup import Plan
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.specs import with_bots

if TYPE_CHECKING:
    from robotwars_agents.cli.audience import Show

Flags = Mapping[str, Any]


def plan(entrants: list[str] | None, flags: Flags, suite: Suite | None = None) -> Plan:
    settings: dict[str, object] = {}
    given_by: dict[str, str] = {}
    for flag, key, value in _settings(flags):
        if key in settings and str(settings[key]) != str(value):
            raise InputError(f"{given_by[key]} and {flag} both set {key}; keep one")
        settings[key], given_by[key] = value, flag
    game, underneath = (suite.game, suite.settings) if suite else (None, {})
    return Plan(
        game=load_game(flags["game"] or game, underneath | settings, given_by),
        listed=ModelsFile(flags["models"] and Path(flags["models"]), warn),
        entrants=with_bots(entrants or None, flags.get("bots") or ()),
        model=flags["model"],
        rules=flags["rules"] and Path(flags["rules"]),
        seed=flags["seed"],
        reask=flags.get("reask") or 0,
        timeout=Limits().but(limits(flags)).timeout,
    )


def limits(flags: Flags) -> dict[str, object]:
    return {name: flags[name] for name in Limits.model_fields if flags.get(name) is not None}


def show(flags: Flags) -> "Show":
    from robotwars_agents.cli.audience import Show

    return Show(
        flags["json"],
        flags["delay"],
        not flags["no_animate"],
        flags["browser"],
        flags["announcer"],
        flags.get("model"),
    )


def staff(flags: Flags) -> tuple[int | None, str | None]:
    return flags["workers"], flags["cluster"]


def planner(entrants: list[str] | None, flags: Flags, suite: Suite | None = None) -> Planner:
    return Planner(
        plan(entrants, flags, suite), Limits().but(limits(flags)), flags["against"], warn
    )


def record_folder(path: Path) -> Path:
    return path.parent if path.name in (RECORD_FILE, EVALUATION_FILE) else path


def holds_evaluation(folder: Path) -> bool:
    return has_lines(folder / EVALUATION_FILE)


def _settings(flags: Flags) -> Iterator[tuple[str, str, object]]:
    for key in ("width", "height", "life", "max_turns"):
        if flags[key] is not None:
            yield f"--{key.replace('_', '-')}", key, flags[key]
    if flags["size"] is not None:
        size = re.fullmatch(r"\s*([0-9]+)\s*[xX\u00d7]\s*([0-9]+)\s*", flags["size"])
        if not size:
            raise InputError(f"--size should be WIDTHxHEIGHT, such as 12x8, not {flags['size']!r}")
        yield from (("--size", "width", size[1]), ("--size", "height", size[2]))
    for pair in flags["set_"] or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set should be KEY=VALUE, such as life=50, not {pair!r}")
        yield "--set", key.strip().replace("-", "_"), value.strip()
