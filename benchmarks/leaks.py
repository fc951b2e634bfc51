"""Checks the prices of leaks, by planting habits in the champion and then taking them out again.

Usage: python -m benchmarks.leaks
"""

from collections.abc import Callable
from multiprocessing import Pool
from statistics import fmean

from benchmarks.hard import GAME, SUITE
from benchmarks.playing import play
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.robotwars.champion.kinds import kind_of
from robotwars_agents.games.robotwars.champion.knowledge import most_life
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.leaks import Leak, leaks_of
from robotwars_agents.review.review import Example, JudgedMove, Review

_PLAYED, _REVIEWED, _REPORTS = 8000, 160, 40
_LINE_UPS = [[GAME.builtin_bots[name] for name in line_up] for line_up in SUITE.opponents]

# From a situation and the kind of the champion's action, to a tactic or an action in its place.
Habit = Callable[[Situation, str], Tactic | str | None]


def _is_behind(now: Situation) -> bool:
    return now.seen["turn"] > 3 and now.seen["life"] < most_life(now.rival)


HABITS: dict[str, Habit] = {
    "none": lambda now, kind: None,
    "a fixed aim": lambda now, kind: (
        kind.startswith("shoot") and now.seen["at"] != "2,2" and f"ATTACK 2,2 {now.seen['life']}"
    ),
    "never leaving a claim": lambda now, kind: (
        kind.startswith("step") and now.seen["at"] in now.seen["owned"] and "STAY"
    ),
    "firing when behind": lambda now, kind: _is_behind(now) and Tactic.SHOOT_SIGHTING,
    "wasting the opening": lambda now, kind: now.seen["turn"] <= 3 and Tactic.STEP_AWAY,
    "defending at a fresh claim": lambda now, kind: (
        now.seen["turn"] > 3 and now.rival["age"] == 0 and Tactic.DEFEND
    ),
}


def with_habit(name: str, review: Review | None = None) -> Bot:
    """For one match. With a `review`, it also judges each of its moves."""
    analyst = GAME.expert.analyst()

    def decide(seen, known, chance):
        action, known = GAME.builtin_bots["champion"].decide(seen, known, chance)
        now = Situation(seen, known)
        if isinstance(instead := HABITS[name](now, kind_of(now, action)), str):
            action = instead
        elif instead and now.open_tactics[instead]:
            action = now.action(instead, chance)
        if review is not None:
            example = Example(".", seen["turn"], seen["turn"], seen["name"], action)
            review.moves.append(JudgedMove.of(Judgement.of(analyst.analyse(seen, action)), example))
        return action, known

    return Bot(decide)


def score(name: str) -> float:
    bot = with_habit(name)
    return fmean(play(GAME, bot, _LINE_UPS[s % len(_LINE_UPS)], s).score for s in range(_PLAYED))


def leaks(name: str, report: int = 0, matches: int = _REVIEWED) -> list[Leak]:
    """Those that one evaluation would list."""
    reviews = {seed: Review() for seed in range(report * matches, (report + 1) * matches)}
    for seed, review in reviews.items():
        play(GAME, with_habit(name, review), _LINE_UPS[seed % len(_LINE_UPS)], seed)
    return leaks_of(list(reviews.values()), GAME.expert)


def main() -> None:
    with Pool(2) as pool:
        scores = dict(zip(HABITS, pool.map(score, HABITS, 1), strict=True))
        for name, found in zip(HABITS, pool.map(leaks, HABITS, 1), strict=True):
            said, gained = sum(leak.cost for leak in found), scores["none"] - scores[name]
            print(f"{name:28} Its leaks sum to {said:.2f}, and mending it gains {gained:.2f}.")
        for matches in 32, _REVIEWED:
            reports = pool.starmap(leaks, [("none", each, matches) for each in range(_REPORTS)])
            print(f"The champion has a leak in {sum(map(bool, reports))} of {_REPORTS}", end=" ")
            print(f"evaluations of {matches} matches.")


if __name__ == "__main__":
    main()
