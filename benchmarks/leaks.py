"""Checks what leaks promise. Each entrant is reviewed, and then follows the advice to the letter.

Usage: python -m benchmarks.leaks [--matches N] [FOLDER...]
The folders hold one model's matches of `hard`, and add a copy of its play to the entrants.
"""

import random
import re
from collections.abc import Callable
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Annotated

import typer

from benchmarks.hard import GAME, SUITE
from benchmarks.playing import play, play_with_luck
from benchmarks.verdicts import luck_free
from robotwars_agents.experiment.reviewing import score_and_review
from robotwars_agents.experiment.scoring.rounds import reviews_in
from robotwars_agents.experiment.statistics.intervals import LuckWeight
from robotwars_agents.experiment.statistics.sequential import MixtureTest
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.expert.facts import view_of
from robotwars_agents.games.robotwars.expert.kinds import (
    KINDS,
    PHRASES,
    kind_of,
    lead_of,
    situation_phrase,
)
from robotwars_agents.games.robotwars.tactics import step
from robotwars_agents.review.findings import Findings, findings_of
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.kept import unwatched
from robotwars_agents.review.kept_trials import KeptTrials
from robotwars_agents.review.leaks import Leak
from robotwars_agents.review.review import Example, JudgedMove, Review, Rival
from robotwars_agents.review.trials import decisions_in

_REVIEWED, _FOLLOWED = 64, 3000  # matches
_PAIRS_PLAYED, _COMPARISONS, _MOST_PAIRS = 400, 200, 5000
_FIRST_SEED, _FRESH_SEEDS = 8000, 10**9
_COPIED = ", known only by its moves"  # as a model is
_LEADS = {
    "": (-1, 0, 1),
    "ahead in life": (1,),
    "at least level in life": (0, 1),
    "not sure to be ahead in life": (-1, 0),
    "it may be behind in life": (-1,),
}

# From a situation and a bot's action there, to a tactic or an action in its place, if any.
Change = Callable[[Situation, str, Chance], Tactic | str | None]

HABITS: dict[str, Change] = {
    "a fixed aim": lambda now, action, _: (
        action.startswith("ATTACK") and now.seen["at"] != "2,2" and f"ATTACK 2,2 {now.seen['life']}"
    ),
    "too few points": lambda now, action, _: (
        action.startswith("ATTACK") and f"{action.rpartition(' ')[0]} {min(3, now.seen['life'])}"
    ),
    "never leaving a claim": lambda now, action, _: (
        action.startswith("MOVE") and now.seen["at"] in now.seen["owned"] and "STAY"
    ),
    "firing when behind": lambda now, *_: (
        now.seen["turn"] > 3 and lead_of(now) < 0 and Tactic.SHOOT_SIGHTING
    ),
    "wasting the opening": lambda now, *_: now.seen["turn"] <= 3 and Tactic.STEP_AWAY,
}


def changed(bot: Bot, change: Change) -> Bot:
    def decide(seen, memories, chance):
        memory, before = memories or (None, None)
        action, memory = bot.decide(seen, memory, chance)
        view = view_of(seen, before)
        instead = change(view.situation, action, chance)
        if isinstance(instead, str):
            action = instead
        elif isinstance(instead, Tactic) and view.situation.open_tactics[instead]:
            action = view.situation.action(instead, chance)
        return action, (memory, view)

    return Bot(decide)


def as_printed(leak: Leak) -> Change:
    """It reads only the leak's words, and shares no code with the trials."""
    situation, _, lead = leak.when.partition(", when ")
    favourite = re.fullmatch(r"(?:aims at|goes) (\S+)", leak.does)
    kinds = [kind for kind in KINDS if PHRASES[kind][0] == leak.does]
    kinds += ["weak aimed shot"] if kinds == ["weak shot"] else []

    def applies(now: Situation, action: str) -> bool:
        if lead_of(now) not in _LEADS[lead]:
            return False
        if favourite:
            return action.split()[1:2] == [favourite[1]]
        is_due = situation in ("At any time", situation_phrase(now))
        return is_due and kind_of(now, action) in kinds

    def change(now: Situation, action: str, chance: Chance) -> Tactic | str | None:
        if not applies(now, action):
            return None
        if leak.better == "Using all its life as points":
            return f"{action.rpartition(' ')[0]} {now.seen['life']}"
        if leak.better == "Stepping to a free square at random":
            return str(step(now.seen, chance) or action)
        return next(tactic for tactic in Tactic if PHRASES[KINDS[tactic]][1] == leak.better)

    return change


def entrant(name: str, folders: list[Path]) -> Bot:
    if name in HABITS:
        return changed(GAME.builtin_bots["champion"], HABITS[name])
    if name in GAME.builtin_bots:
        return GAME.builtin_bots[name]
    scorings = (score_and_review(shown_experiment(each), each, unwatched) for each in folders)
    reviews = [review for scoring in scorings for review in reviews_in(scoring.scored)]
    copy = GAME.expert.adviser.copy_of(decisions_in(reviews))

    def decide(seen, before, chance):
        view = view_of(seen, before)
        return copy(view, chance), view

    return Bot(decide)


def findings(bot: Bot, matches: int = _REVIEWED, shipped: str | None = None) -> Findings:
    """Those of one evaluation. Unless it is a `shipped` bot, the trials know it by its moves."""
    reviews, weight, lucks = [], LuckWeight(), []
    for seed in range(_FIRST_SEED, _FIRST_SEED + matches):
        line_up = SUITE.opponents[seed % len(SUITE.opponents)]
        review = Review(
            is_judged=True, bot=shipped, rivals=[Rival(name, name, []) for name in line_up]
        )
        played = play_with_luck(GAME, _judged(bot, review), line_up, seed)
        review.score = played.score
        reviews.append(review)
        lucks.append(weight.weigh(played.luck, played.score))
    trials = KeptTrials(GAME)
    trials.play({"it": reviews}, unwatched)
    return findings_of("it", GAME, reviews, trials.of("it", reviews), fmean(lucks))


def _judged(bot: Bot, review: Review) -> Bot:
    analyst = GAME.expert.analyst()

    def decide(seen, memory, chance):
        action, memory = bot.decide(seen, memory, chance)
        analysis = analyst.analyse(seen, action or None)
        example = Example(".", seen["turn"], seen["turn"], seen["name"], action)
        review.moves.append(JudgedMove.of(Judgement.of(analysis), example, facts=analysis.facts))
        review.choices += analysis.choices
        return action, memory

    return Bot(decide)


def scores(bot: Bot, matches: int) -> list[float]:
    line_ups = [[GAME.builtin_bots[name] for name in line_up] for line_up in SUITE.opponents]
    return [
        play(GAME, bot, line_ups[number % len(line_ups)], _FRESH_SEEDS + number).score
        for number in range(matches)
    ]


def real_gain(bot: Bot, leak: Leak, before: list[float]) -> tuple[float, float]:
    """The mean gain over the seeds of `before`, and its margin of error."""
    after = scores(changed(bot, as_printed(leak)), len(before))
    gains = [new - old for old, new in zip(before, after, strict=True)]
    return fmean(gains), 1.96 * stdev(gains) / len(gains) ** 0.5


def pairs_taken(bot: Bot, leak: Leak) -> float:
    """The median number of pairs that `ab` takes to name a winner, drawn from played pairs."""
    before, after = _luck_free_scores(bot), _luck_free_scores(changed(bot, as_printed(leak)))
    differences = [new - old for old, new in zip(before, after, strict=True)]
    chance, taken = random.Random(0), []
    for _ in range(_COMPARISONS):
        test = MixtureTest(margin=0)
        while test.verdict == "inconclusive" and test.pairs < _MOST_PAIRS:
            test.add(chance.choice(differences))
        taken.append(test.pairs)
    return median(taken)


def _luck_free_scores(bot: Bot) -> list[float]:
    matches = []
    for number in range(_PAIRS_PLAYED):
        line_up = SUITE.opponents[number % len(SUITE.opponents)]
        matches.append(play_with_luck(GAME, bot, line_up, _FRESH_SEEDS + number))
    return luck_free(matches)


def check(name: str, folders: list[Path], matches: int) -> None:
    bot = entrant(name.removesuffix(_COPIED), folders)
    before = scores(bot, _FOLLOWED)
    lines = [f"{name} scores {fmean(before):.3f}."]
    leaks = findings(bot, matches, shipped=name if name in GAME.builtin_bots else None).leaks
    for leak in leaks:
        gain, margin = real_gain(bot, leak, before)
        is_near = abs(gain - leak.cost) <= max(0.04, leak.cost / 3)
        verdict = "LOSES" if gain < 0 else "ok" if is_near else "MISSED"
        lines.append(f"  {verdict}: {gain:.3f} ± {margin:.3f} for {leak.cost:.3f}. {leak.sentence}")
    if leaks:
        taken = pairs_taken(bot, leaks[0])
        lines.append(f"  The first took {taken:.0f} pairs, for {leaks[0].pairs}.")
    print("\n".join(lines), flush=True)


def main(
    folders: Annotated[list[Path] | None, typer.Argument()] = None, matches: int = _REVIEWED
) -> None:
    simple = [name for name, bot in GAME.baselines.items() if bot.is_default]
    names = [*(["the model's copy"] if folders else []), *simple, *HABITS, "champion"]
    names += [name + _COPIED for name in simple]
    with Pool(2) as pool:
        pool.starmap(check, [(name, folders or [], matches) for name in names], 1)


if __name__ == "__main__":
    typer.run(main)
