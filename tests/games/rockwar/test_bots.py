import csv

import pytest

from robotwars_agents import evaluate
from tests.support import records
from tests.support.playthroughs import playthrough


def duels(bot, rival, matches, **settings):
    return evaluate(
        f"bot:{bot}", game="rockwar", against=f"bot:{rival}", matches=matches, **settings
    )


@pytest.mark.slow
def test_random_play_lands_near_the_originals_figures():
    balance = duels("random", "random", 400).balance
    assert 75 < balance.turns < 90 and 215 < balance.decisions < 260
    assert 0.82 < balance.endings["wipeout"] / 400 < 0.92
    assert 0.42 < balance.seats["A"].score < 0.58


@pytest.mark.slow
def test_greedy_beats_random_and_lookahead_beats_greedy():
    assert duels("greedy", "random", 200).leaderboard[0].wins >= 180
    assert duels("lookahead", "greedy", 30).leaderboard[0].interval[0] > 0.5


@pytest.mark.slow
def test_an_evaluation_swaps_seats_and_reports_on_the_game(rwars):
    arguments = (
        "eval",
        "--game",
        "rockwar",
        "-w",
        "bot:greedy",
        "--against",
        "bot:random",
        "--out",
        "o",
    )
    done = rwars(*arguments, "--matches", 4, "--set", "max_turns=6", "--set", "tiebreak=off")
    assert "Seat A scores 0.500" in done.out and "Endings: limit draw 100.0%" in done.out
    assert "A match takes 6.0 turns" in done.out
    with open("o/results.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        seats = [row["seat"] for row in csv.DictReader(file) if row["role"] == "entrant"]
    assert seats == ["player-1", "player-2"] * 2


@pytest.mark.slow
def test_two_people_can_make_every_kind_of_choice(rwars):
    kinds = {
        "PLACE",
        "LEAD",
        "SPAWN",
        "MOVE",
        "EVOLVE",
        "ATTACK",
        "AND",
        "STAND",
        "RETREAT",
        "PASS",
        "react",
    }
    for seed in range(100):
        steps = playthrough("rockwar", seed)
        typed = [state["recent"][-1][3:] for *_, state, _ in steps]
        reactions = [t for t, step in zip(typed, steps, strict=True) if step[1]["phase"] == "react"]
        if kinds <= {*" ".join(typed).split(), *["react"] * any("CAST" in t for t in reactions)}:
            break
    else:
        pytest.fail("no playthrough has every kind of choice")
    people = "-w", "human", "-w", "human", "--out", "o"
    done = rwars("run", "--game", "rockwar", *people, stdin="\n".join(typed).lower().encode())
    made = [d["action"] for step in records.lines("o", "step") for d in step["decisions"].values()]
    assert (done.code, made) == (0, typed) and "is attacked with force" in done.out
