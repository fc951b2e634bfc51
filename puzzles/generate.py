"""Turns scenes into the puzzles of a suite file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from multiprocessing import Pool
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer
import yaml

from puzzles.proof import right_answers
from puzzles.scenes import SETTINGS, SKILLS, Duel, UnsuitableError, need
from robotwars_agents.files.paths import shipped

_SHIPPED = shipped("evals") / "puzzles.yaml"
_HEADER = (
    "# Written by `make puzzles` from seed {seed}. docs/statistics.md says how each is proved.\n"
)


def make_puzzles(seed: int, skill: str, count: int) -> list[dict[str, Any]]:
    """Tries duels until enough reach a new position in which some answer can be proved."""
    random, puzzles, positions = Random(f"{seed} {skill}"), list[dict[str, Any]](), set[str]()
    while len(puzzles) < count:
        with suppress(UnsuitableError):
            why = SKILLS[skill].scene(duel := Duel(random))
            seen = duel.seen
            position = str(
                [seen["at"], seen["life"], sorted(seen["claimed_on"].items()), seen["last"]]
            )
            need(position not in positions)
            positions.add(position)
            need(bool(answers := right_answers(SETTINGS, seen, SKILLS[skill].goal)))
            duel.plays[duel.rival].append("STAY")  # The answer is judged apart from this.
            puzzles.append(
                {
                    "name": f"{skill}-{len(puzzles) + 1}",
                    "skill": skill,
                    "seed": duel.seed,
                    "player": duel.me,
                    "plays": {player: "; ".join(plays) for player, plays in duel.plays.items()},
                    "require": list(_patterns(answers, seen["life"])),
                    "why": why,
                }
            )
    return puzzles


def _patterns(answers: list[str], life: int) -> Iterator[str]:
    """Shortens answers that differ only in their points, as to `DEFEND 7+`."""
    for head, group in groupby(answers, key=lambda answer: answer.rstrip("0123456789")):
        alike = list(group)
        least = life + 1 - len(alike)
        is_a_run = alike == [f"{head}{points}" for points in range(least, life + 1)]
        yield from [f"{head}{least}+"] if is_a_run else alike


def generate(
    seed: int = 1,
    each: Annotated[int, typer.Option(min=1, max=50, help="Puzzles for each skill.")] = 20,
    out: Annotated[Path, typer.Option(help="Where to write the suite.")] = _SHIPPED,
) -> None:
    """Writes a suite in which the skills take turns, so that its first few are a fair sample."""
    with Pool(2) as pool:
        by_skill = pool.starmap(make_puzzles, [(seed, name, each) for name in SKILLS], chunksize=1)
    puzzles = [puzzle for one_of_each in zip(*by_skill, strict=True) for puzzle in one_of_each]
    suite = {
        "description": "Positions with proved answers, one call each",
        "format": "puzzles",
        "settings": SETTINGS.model_dump(),
        "full_prompt": True,
        "puzzles": puzzles,
    }
    text = yaml.safe_dump(suite, sort_keys=False, width=1000, default_flow_style=None)
    out.write_text(_HEADER.format(seed=seed) + text)
    print(f"Wrote {len(puzzles)} puzzles to {out}")
