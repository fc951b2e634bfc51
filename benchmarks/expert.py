"""Measures RobotWars' expert, its chances, and the luck that its values take out.

Usage: python -m benchmarks.expert strength | seats | calibration | luck | exploit
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each process has one core.

import time
from collections import defaultdict
from multiprocessing import Pool
from random import Random
from statistics import fmean, median, stdev, variance

import numpy as np
import typer

from benchmarks.hard import GAME, SUITE, gauntlet
from benchmarks.playing import play, play_with_luck
from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.statistics.intervals import LuckWeight, luck_free_interval
from robotwars_agents.games.protocol import Bot, share_outranked
from robotwars_agents.games.robotwars.champion.policy import SCALE
from robotwars_agents.games.robotwars.expert.networks import POLICY_FILE
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.robotwars.state import Settings
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.luck import THOROUGH
from training.robotwars import league, tables
from training.robotwars.examples import draw_rivals
from training.robotwars.learning import Learner, new_critic

app = typer.Typer(add_completion=False)
_BOTH = "expert", "champion"
_FRESH_SEEDS = 10**9


def _mean(values: list[float]) -> str:
    return f"{fmean(values):.3f} ± {1.96 * stdev(values) / len(values) ** 0.5:.3f}"


def scores_against(settings: Settings, name: str, rivals: list[str], matches: int) -> list[float]:
    game = RobotWars(settings)
    bots = [game.builtin_bots[rival] for rival in rivals]
    return [play(game, game.builtin_bots[name], bots, seed).score for seed in range(matches)]


@app.command()
def strength() -> None:
    """The expert beside the champion: on `hard`, in duels, and in default crowds."""
    default = Settings()
    cases = [("hard's settings", GAME.settings, [name], 1500) for name in GAME.baselines]
    cases += [("the default", default, [name], 100) for name in GAME.baselines]
    cases += [("the default", default, [name] * 4, 40) for name in tables.SIMPLE_BOTS]
    with Pool(2) as pool:
        halves = pool.starmap(gauntlet, [(name, 0, 8000) for name in _BOTH])
        print("On hard:", *(_mean([each.score for each in half]) for half in halves), sep="  ")
        for where, settings, rivals, matches in cases:
            both = pool.starmap(scores_against, [(settings, n, rivals, matches) for n in _BOTH])
            print(f"{len(rivals)} {rivals[0]}, {where}:", *map(_mean, both), sep="  ", flush=True)


def scores_by_seat(name: str, matches: int) -> list[list[float]]:
    """Four of one bot play each other."""
    names, scores = neutral_names(4), []
    for seed in range(matches):
        match = Stepper.start(GAME, names, dict.fromkeys(names, GAME.builtin_bots[name]), seed)
        while not match.outcome:
            match.step({})
        scores.append([share_outranked(seat, match.outcome.ranks) for seat in names])
    return list(map(list, zip(*scores, strict=True)))


@app.command()
def seats() -> None:
    """A seat that is favoured as a target scores less than the others."""
    with Pool(2) as pool:
        results = pool.starmap(scores_by_seat, [(name, 4000) for name in _BOTH])
    for name, by_seat in zip(_BOTH, results, strict=True):
        print(name, *map(_mean, by_seat), sep="  ")


def forecast(seed: int) -> tuple[list[str], float, float]:
    """The expert plays anywhere in range. This gives its chances at one decision, and its score."""
    random = Random(seed)
    settings, styles = tables.any_table(random)
    game, chances = RobotWars(settings), []
    analyst = game.expert.analyst()

    def decide(seen, memory, chance):
        action, memory = game.builtin_bots["expert"].decide(seen, memory, chance)
        chances.append(Judgement.of(analyst.analyse(seen, action)).before)
        return action, memory

    rivals = [bot for _, bot in draw_rivals(game, styles, random)]
    result = play(game, Bot(decide), rivals, seed).score
    area, players = settings.width * settings.height, 1 + len(styles)
    groups = [
        "anywhere",
        "up to 36 squares" if area <= 36 else "37 to 80 squares" if area <= 80 else "more squares",
        "life up to 20" if settings.life <= 20 else "life above 20",
        "up to 30 turns" if settings.max_turns <= 30 else "more turns",
        "2 players" if players == 2 else "3 or 4 players" if players < 5 else "5 to 8 players",
    ]
    # The turn is drawn without regard to the match's length, which would give its result away.
    turn = random.randrange(min(settings.max_turns, random.choice([10, 30, 100])))
    return (groups, chances[turn], result) if turn < len(chances) else ([], 0, result)


@app.command()
def calibration(matches: int = 6000) -> None:
    """For each fifth of the chances, their mean and the mean score that followed."""
    found = defaultdict(lambda: defaultdict(list))
    with Pool(2) as pool:
        seeds = range(_FRESH_SEEDS, _FRESH_SEEDS + matches)
        for groups, chances, result in pool.map(forecast, seeds, 50):
            for group in groups:
                found[group][min(4, int(5 * chances))].append((chances, result))
    for group, fifths in sorted(found.items()):
        means = [(*np.mean(pairs, axis=0), len(pairs)) for _, pairs in sorted(fifths.items())]
        error = sum(abs(said - got) * n for said, got, n in means) / sum(n for *_, n in means)
        shown = (f"{said:.2f} -> {got:.2f} ({n})" for said, got, n in means)
        print(f"{group}: off by {error:.3f}", *shown, sep="  ")


def luck_on(suite: str, name: str, matches: int) -> str:
    loaded, weight, raw, free = load_suite(suite), LuckWeight(), [], []
    game, seconds = RobotWars(Settings(**loaded.settings)), []
    for seed in range(matches):
        line_up, began = loaded.opponents[seed % len(loaded.opponents)], time.process_time()
        played = play_with_luck(game, game.builtin_bots[name], line_up, seed, THOROUGH)
        seconds.append(time.process_time() - began)
        raw.append(played.score)
        free.append(played.score - weight.weigh(played.luck, played.score))
    runs = [luck_free_interval(np.array(free[at : at + 32])) for at in range(0, matches - 31, 32)]
    return (
        f"{name} on {suite}: variance {variance(raw):.3f} raw and {variance(free):.3f} luck-free, "
        f"± {median(high - low for low, high in runs) / 2:.3f} from 32 matches, "
        f"{fmean(seconds):.2f} s a match and {np.quantile(seconds, 0.99):.2f} s for the slowest 1%"
    )


@app.command()
def luck() -> None:
    """How much narrower a score is without its luck, and what that takes."""
    cases = [(SUITE.name, "champion", 1280)]
    cases += [(suite, bot, 320) for suite in ("quick", "standard") for bot in ("hunter", "sniper")]
    with Pool(2) as pool:
        print(*pool.starmap(luck_on, cases, 1), sep="\n")


@app.command()
def exploit(rounds: int = 150) -> None:
    """Trains the champion's network against `hard`'s bots, and then afresh against the expert."""
    with np.load(str(POLICY_FILE)) as stored:
        expert = [(layer / SCALE).astype(np.float32) for layer in stored.values()]
    for draw in tables.hard_suite, tables.hard_members:
        learner = Learner(league.champions_policy(7), new_critic(np.random.default_rng(7)), 7)
        arguments = learner, [expert], [draw] * league.EXPLOITERS_MATCHES
        league.improve(*arguments, 10, lambda _: -1, 7)
        league.improve(*arguments, rounds, lambda n: n / rounds, 8)
        print(league.improve(*arguments, 10, lambda _: 1, 9), flush=True)


if __name__ == "__main__":
    app()
