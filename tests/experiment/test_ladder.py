"""The ladder: its intervals, its choice of rungs, and that it resumes exactly."""

import csv
import json
from math import exp
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks.ladder import climb
from benchmarks.rockwar import RULES
from robotwars_agents import InputError, Match, compare, evaluate, improve
from robotwars_agents.experiment.statistics.ladder import Result, place
from robotwars_agents.games.experts.ladder import usual_ladder
from robotwars_agents.report.wording.ladder import level_in_words
from tests.support import coaching
from tests.support.own_games import SOLVER, listed_actions, nim_with

ROCK_WAR = RULES["ladder"].expert.ladder
GAME = "--game", "nim.py"
MODEL = "eval", "ladder", *GAME, "-w", "model:openai/m", "--matches", 12, "--json"


def logistic(steepness, floor=0.0, seat=0.0):
    def chances(lead, is_first):
        both = [1 / (1 + exp(-steepness * lead - side * seat)) for side in (1, -1)]
        return floor + (1 - 2 * floor) * both[is_first]

    return chances


# How an entrant's chances depend on its lead in levels. None is quite the curve that is fitted.
CURVES = {
    "erratic": logistic(1.0, floor=0.05),
    "steady": logistic(2.5),
    "at the mercy of its seat": logistic(1.6, seat=1.5),
    "straight": lambda lead, is_first: min(1, max(0, 0.5 + 0.28 * lead)),
}


@pytest.mark.slow
@pytest.mark.parametrize("ladder", [ROCK_WAR, usual_ladder(0)], ids=["measured", "unmeasured"])
@pytest.mark.parametrize("curve", CURVES)
def test_the_interval_covers_for_entrants_that_are_unlike_the_levels(ladder, curve):
    random, covered = Random(1), 0
    for _ in range(1000):
        level = random.uniform(0.5, 8.5)

        def score(rung, is_first, level=level):
            return float(random.random() < CURVES[curve](level - rung, is_first))

        low, high = climb(score, ladder).interval
        covered += low <= level <= high
    assert covered >= 0.92 * 1000


def test_rungs_that_are_all_alike_give_no_false_precision():
    draws = [Result(rung, 0.5) for rung in (3, 4, 5, 6)] * 10
    assert place(draws, usual_ladder(0)).interval == (0, 9)


def table(folder):
    with Path(folder, "results.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["role"] == "entrant"]
    return [[row[key] for key in ("player", "seed", "seat", "opponent", "score")] for row in rows]


@pytest.fixture
def nim(write, provider):
    """Its heap is large, so that one slip is fatal, and the model plays it perfectly."""
    provider.script = lambda call: listed_actions(call.report)[json.loads(left(call)) % 3 == 2]
    return write("nim.py", nim_with(SOLVER).replace("7 + seed % 3", "13 + seed % 2"))


def left(call):
    return call.report.partition('"left": ')[2].split("}")[0]


@pytest.mark.slow
def test_each_entrant_climbs_to_its_own_rungs_from_both_seats(rwars, nim):
    done = rwars(*MODEL, "-w", "bot:random", "--matches", 24, "--out", "out")
    model, bot = done.json["leaderboard"]
    assert (done.json["format"], model["id"]) == ("ladder", "openai/m")
    # The upper rungs play Nim as well as the model does, so its level cannot be told.
    scores = {rung: each["score"] for rung, each in model["rungs"].items()}
    assert scores == {"3": 0.75, "5": 0.5, "6": 0.5, "7": 0.5}
    assert (model["level_interval"], model["move_cost"]) == ([0, 9], 0)
    assert list(bot["rungs"]) == ["1", "2", "3", "6"] and bot["level"] < 2.5
    own = [row for row in table("out") if row[0] == "openai/m"]
    for first, second in zip(own[::2], own[1::2], strict=True):
        assert (first[1], first[3]) == (second[1], second[3]) and first[2] != second[2]
    assert "Raw score against  level-1" in rwars("replay", "out", *GAME).out


@pytest.mark.parametrize(
    ("interval", "level", "said"),
    [
        ((8.2, 9), 8.9, "x is above level 8, after"),
        ((0, 0.9), 0.1, "x is below level 1, after"),
        ((7.1, 9), 8.4, "x is at level 8 or above (95% interval 7.1 and up)"),
        ((0, 9), 4.5, "The level of x is not known after 24"),
        ((0, 2.5), 1.25, "x is at level 1.2 (95% interval up to 2.5)"),
    ],
)
def test_it_says_no_more_than_it_knows_past_either_end(interval, level, said):
    card = SimpleNamespace(id="x", level=level, level_interval=interval, matches=24)
    assert level_in_words(card).startswith(said)


def test_a_clean_sweep_is_past_the_end():
    assert climb(lambda *match: 1.0, ROCK_WAR).interval[0] > 8
    assert climb(lambda *match: 0.0, ROCK_WAR).interval[1] < 1


@pytest.mark.slow
def test_it_resumes_exactly_and_pays_for_nothing_twice(rwars, nim, provider):
    whole = rwars(*MODEL, "--out", "whole", "--concurrency", 1).json
    calls = len(provider.calls)
    assert rwars(*MODEL, "--out", "out", "--max-calls", calls // 2).json["status"] == "stopped"
    resumed = rwars("resume", "out", *GAME, "--max-calls", 999, "--json").json
    assert table("out") == table("whole") and len(provider.calls) == 2 * calls
    assert resumed["leaderboard"][0]["level"] == whole["leaderboard"][0]["level"]
    added = rwars("eval", "--add", "-w", "bot:random", *GAME, "--out", "out", "--json").json
    assert added["matches"] == 24 and len(provider.calls) == 2 * calls


@pytest.mark.slow
def test_a_cache_serves_a_whole_climb(rwars, nim, provider):
    first = rwars(*MODEL, "--cache", "cache").json
    assert rwars(*MODEL, "--cache", "cache", "--dry-run").json["calls"] == 0
    again = rwars(*MODEL, "--cache", "cache").json
    assert (again["reused"]["matches"], len(provider.calls)) == (12, first["calls"])


def test_both_sides_of_a_comparison_meet_the_same_rungs(nim):
    result = compare("bot:random", "model:openai/m", suite="ladder", game=nim, seed=1, out="out")
    assert result.verdict == "b" and result.a.level < result.b.level
    rows = table("out")[: 2 * result.pairs]
    assert [row[1:4] for row in rows[::2]] == [row[1:4] for row in rows[1::2]]


@pytest.mark.slow
def test_improve_finds_its_level_and_is_told_the_losing_moves(write, nim):
    told = []

    def player(system, report):
        stones = json.loads(report.partition('"left": ')[2].split("}")[0])
        return listed_actions(report)["threes" in system and stones % 3 == 2]

    def coach(report):
        told.append(report)
        return coaching.tagged("Leave threes." if "The better move was take 2" in report else "Hm.")

    model = coaching.stand_in(coach, player)
    options = {"suite": "ladder", "game": nim, "max_calls": 100_000, "seed": 1, "out": "out"}
    options["agent_version"] = "1"
    result = improve(write("w.md", "Win."), model=model, **options)
    assert result.verdict == "b" and "The moves that lost its matches" in told[0]
    assert {row[3] for row in table("out/confirmation")} <= {f"level-{n}" for n in range(1, 5)}
    assert improve("w.md", model=model, **options).calls == result.calls


def test_a_dry_run_allows_for_its_stages(write, nim):
    def estimate(matches):
        options = {"suite": "ladder", "game": nim, "matches": matches, "dry_run": True}
        return evaluate("model:openai/gpt-4o-mini", **options).likely

    assert estimate(24).hours == pytest.approx(2 * estimate(12).hours, rel=0.01)
    options = {"suite": "ladder", "game": nim, "model": "openai/gpt-4o-mini", "dry_run": True}
    assert improve(write("w.md", "Win."), **options).likely.calls > estimate(8).calls


def test_a_match_of_the_text_environment_draws_a_rung(nim):
    assert Match(["me"], suite="ladder", game=nim, seed=1).to_act == ["me"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "RobotWars has no ladder; choose botbattle or rockwar"),
        ({"game": "rockwar", "against": "bot:greedy"}, "meets the levels nearest to its own"),
        ({"game": "rockwar", "fail_under": 0.5}, "a score can meet no gate"),
        ({"game": "rockwar", "baseline": "old"}, "no gate or baseline"),
    ],
)
def test_what_a_ladder_cannot_do_is_refused(options, named):
    with pytest.raises(InputError, match=named):
        evaluate("bot:random", suite="ladder", **options)
