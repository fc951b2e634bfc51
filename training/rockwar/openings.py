"""Finds the even openings that the setting `opening=drawn` draws from."""

import json
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.rockwar.position import geometry

_GAME = load_game("rockwar", {})
# With each number of positions searched, how far from a half the chances may be.
_SIEVES = (0, 0.12), (300, 0.1), (3000, 0.08)


def find_openings(
    out: Annotated[Path, typer.Option(help="Where to write them.")],
    count: Annotated[int, typer.Option(min=1)] = 120,
    seed: Annotated[int, typer.Option(min=0)] = 1,
) -> None:
    """Finds even openings for Rock War. Records need the shipped ones, so never replace those."""
    rules, random = _GAME.settings, Random(seed)
    cells = list(geometry(rules.width, rules.height, rules.obelisk_size).cells)
    found: set[str] = set()
    while len(found) < count:
        drawn = random.sample(cells, 4)
        a, b = sorted(drawn[:2]), sorted(drawn[2:])
        opening = [a[0], *b, a[1]]
        if _is_even(opening):
            found.add(" ".join(opening))
    out.write_text(json.dumps(sorted(found), indent=0) + "\n", encoding="utf-8")


def _is_even(opening: list[str]) -> bool:
    state = _GAME.start(["A", "B"], 0)
    for cell in opening:
        state = _GAME.step(state, {_GAME.to_act(state)[0]: f"PLACE {cell}"})
    seen = _GAME.observe(state, "A")
    for positions, most in _SIEVES:
        values = _GAME.expert.values(seen, positions, Chance(0))
        if abs(max(value.chances for value in values.values()) - 0.5) > most:
            return False
    return True
