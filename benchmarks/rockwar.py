"""Measures Rock War's expert and its levels, on two cores.

Usage: python -m benchmarks.rockwar strength|levels|recipes|habits|search [GAMES [standard|ladder]]
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy reads this when it is first imported.

import cProfile
import pstats
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from multiprocessing import Pool
from statistics import fmean, stdev
from typing import NamedTuple

from robotwars_agents import evaluate
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import Level
from robotwars_agents.games.experts.ladder import LEVELS
from robotwars_agents.games.protocol import AnyGame, Bot, share_outranked
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.observation import position_in
from robotwars_agents.games.rockwar.state import ELEMENTS
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.review.leaks import Leak
from training.rockwar.games import commitment

GAME = load_game("rockwar", {})
RULES = {"standard": GAME, "ladder": load_game("rockwar", GAME.ladder_settings)}


def rush(game: AnyGame, element: str, otherwise: str) -> Bot:
    """It takes one obelisk at once, casts with every spare scout, and else plays as that bot."""

    def decide(seen, memory, chance):
        now = position_in(seen, game.settings)

        def progress(choice):
            engine.advance(after := now.fork(), choice)
            return commitment(after, seen["side"], element)

        casts = starting(seen, f"CAST {element} 1 ")
        choices = [cast for cast in casts if len(seen["board"][cast.split()[3]]) > 2]
        most = max(map(progress, seen["legal"]))
        if not choices and most > commitment(now, seen["side"], element):
            choices = [each for each in seen["legal"] if progress(each) == most]
        if not choices:
            return game.builtin_bots[otherwise].decide(seen, memory, chance)
        return best_of(game, seen, choices), None

    return Bot(decide)


def starting(seen: dict, words: str) -> list[str]:
    return [each for each in seen["legal"] if each.startswith(words)]


def best_of(game: AnyGame, seen: dict, choices: list[str]) -> str:
    values = game.expert.values(seen, 0, Chance())
    return max(choices, key=lambda each: values[each].chances)


def bots_in(game: AnyGame) -> dict[str, Bot]:
    rushes = {f"{each} rush": rush(game, each, "lookahead") for each in ELEMENTS}

    def in_as_corner(seen, memory, chance):
        """It rushes the obelisk that its own scouts are at, or else the one where A began."""
        now = position_in(seen, game.settings)
        cells = sorted(seen["board"], key=lambda cell: seen["board"][cell][0] != seen["side"])
        element = next(filter(None, map(now.map.elements.get, cells)), "fire")
        return rushes[f"{element} rush"].decide(seen, memory, chance)

    others = {
        "rush in A's corner": Bot(in_as_corner),
        "the network alone": Bot(game.expert.bot(Level(0, 0.02))),
    }
    return dict(game.builtin_bots) | rushes | others


BOTS = {rules: bots_in(game) for rules, game in RULES.items()}


class Duel(NamedTuple):
    """One game, from the first-named bot's side."""

    score: float
    decisions: int
    seconds: float  # of CPU, for all its decisions
    longest: float  # and for the slowest


def duel(bot: str, rival: str, rules: str, number: int) -> Duel:
    """Games go in pairs on one seed. In the first of each, `bot` is A."""
    seats = {"bot": BOTS[rules][bot], "rival": BOTS[rules][rival]}
    players = sorted(seats, reverse=bool(number % 2))
    match = Stepper.start(RULES[rules], players, seats, number // 2)
    times = []
    while acting := match.to_act:
        started = time.process_time()
        match.step({})
        if acting == ["bot"]:
            times.append(time.process_time() - started)
    return Duel(share_outranked("bot", match.outcome.ranks), len(times), sum(times), max(times))


def report(bot: str, rival: str, rules: str, games: int) -> None:
    with Pool(2) as pool:
        duels = pool.map(partial(duel, bot, rival, rules), range(games), 1)
    scores, decisions = [each.score for each in duels], sum(each.decisions for each in duels)
    error, seconds = 1.96 * stdev(scores) / games**0.5, sum(each.seconds for each in duels)
    print(
        f"{bot} against {rival}, {rules}: {fmean(scores):.3f} ± {error:.3f} over "
        f"{games} games ({fmean(scores[::2]):.2f} as A, {fmean(scores[1::2]):.2f} as B), "
        f"{decisions / games:.0f} decisions a game, {seconds / decisions:.3f} s "
        f"each and {max(each.longest for each in duels):.2f} s at most",
        flush=True,
    )


class Habit(NamedTuple):
    """A poor habit, as the choices that it leaves open, and the leak that should name it."""

    choices: Callable[[dict], list[str]]
    named: str


HABITS = {
    "never reacting": Habit(
        lambda seen: ["PASS"] if seen["phase"] == "react" else [], "When it may react, it passes"
    ),
    "evolving at once in the opening": Habit(
        lambda seen: starting(seen, "EVOLVE") if seen["turn"] <= 6 else [],
        "In the opening, it evolves",
    ),
    "passing after one action in the middle game": Habit(
        lambda seen: ["PASS"] if 6 < seen["turn"] <= 20 and has_acted(seen) else [],
        "In the middle game, it passes",
    ),
}


def has_acted(seen: dict) -> bool:
    return seen["phase"] == "act" and seen["contingents"][seen["current"]]["actions"] > 0


def first_leak(habit: str, matches: int) -> Leak:
    """That of the expert with this habit, in an evaluation against level 7."""
    game = RULES["ladder"]

    def act(view):
        seen = dict(view)
        if choices := HABITS[habit].choices(seen):
            return best_of(game, seen, choices)
        return game.builtin_bots["expert"].decide(seen, None, Chance(seen["turn"]))[0]

    options = {"game": "rockwar", "settings": dict(game.ladder_settings)}
    [found] = evaluate(act, against="bot:level-7", matches=matches, **options).findings
    return found.leaks[0]


def profile_search() -> None:
    """Where the expert's time goes."""
    duel("level-6", "level-6", "ladder", 0)
    profile = cProfile.Profile()
    profile.runcall(duel, "expert", "level-7", "ladder", 0)
    spent = {name: facts[3] for (_, _, name), facts in pstats.Stats(profile).stats.items()}
    parts = {
        "step": "the engine",
        "legal": "listing choices",
        "encode": "features",
        "outputs": "the network",
    }
    for name, part in parts.items():
        print(f"{part}: {spent['advance' if name == 'step' else name] / spent['search']:.0%}")


def main(part: str, games: str = "200", rules: str = "standard") -> None:
    count = int(games)
    if part == "strength":
        report("level-6", "lookahead", rules, count)
        report("expert", "lookahead", rules, count)
    elif part == "levels":
        for lower, higher in pairwise(["random", *LEVELS]):
            report(higher, lower, rules, count)
    elif part == "recipes":
        for recipe in (name for name in BOTS[rules] if name not in GAME.builtin_bots):
            report(recipe, "expert", rules, count)
    elif part == "habits":
        for habit in HABITS:
            print(f"{habit}: {first_leak(habit, count).sentence}", flush=True)
    else:
        profile_search()


if __name__ == "__main__":
    main(*sys.argv[1:])
