"""The cache, adding an entrant, pilots, and pairs that are begun past a verdict."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from robotwars_agents import InputError, compare, evaluate
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.experiment.statistics.sequential import BettingTest
from tests.support import records

MODEL = "openai/gpt-4o-mini"
SHORT = {"against": "bot:idle", "max_turns": 2, "model": MODEL, "seed": 1}
FLAGS = "--against", "bot:idle", "--max-turns", 2, "--model", MODEL, "--seed", 1, "--json"


@pytest.fixture(autouse=True)
def versions(write, provider):
    provider.script = lambda call: "STAY"
    for name in "v1", "v2", "v3":
        write(f"{name}.md", f"You are {name}.")


def asked(provider, name):
    return sum(name in call.system for call in provider.calls)


def test_a_cache_pays_for_a_side_once_and_each_folder_stays_whole(rwars, provider):
    compare("v1.md", "v2.md", max_pairs=3, cache="cache", **SHORT)
    second = compare("v3.md", "v1.md", max_pairs=3, cache="cache", out="out", max_calls=6, **SHORT)
    assert (asked(provider, "v1"), second.status, second.calls) == (6, "finished", 6)
    assert (second.reused.matches, second.reused.calls) == (3, 6) and second.reused.cost_usd > 0
    shutil.rmtree("cache")
    assert "Reused from the cache: 3 matches, which saved 6 calls" in rwars("replay", "out").out
    setups = [records.lines(folder, "setup")[0] for folder in Path("out/matches").iterdir()]
    assert {p["entrant"] for s in setups for p in s["players"]} == {"A: v3", "B: v1", "idle"}


def test_a_damaged_cache_is_played_again(provider):
    evaluate("v1.md", matches=1, cache="cache", **SHORT)
    [path] = Path("cache").glob("*/match.jsonl")
    path.write_text(path.read_text().replace('"action":"STAY"', '"action":"DEFEND 1"'))
    assert [evaluate("v1.md", matches=1, cache="cache", **SHORT).calls for _ in "12"] == [2, 0]


@pytest.mark.slow
def test_two_processes_at_once_share_each_match(rwars, provider):
    more = "--matches", 20, "--cache", "cache", *FLAGS
    running = [rwars.start("eval", "-w", "v1.md", "--out", out, *more) for out in "ab"]
    results = [each.wait().json for each in running]
    assert len(provider.calls) == 40 == sum(result["calls"] for result in results)
    assert [result["matches"] for result in results] == [20, 20]


def test_a_newcomer_is_added_under_a_cap_of_its_own(rwars, provider):
    evaluate(["v1.md", "v2.md"], matches=3, out="out", **SHORT)
    before = Path("out/summary.json").read_text()
    add = "eval", "--add", "-w", f"v3.md@{MODEL}", "--out", "out", "--json"
    stopped = rwars(*add, "--max-calls", 3)
    assert stopped.stop() and asked(provider, "v3") == 3
    assert Path("out/summary.json").read_text() == before and "last finished result" in stopped.err
    result = rwars(*add, "--max-calls", 6).json
    assert {card["id"]: card["matches"] for card in result["leaderboard"]} == {
        "v1": 3,
        "v2": 3,
        "v3": 3,
    }
    assert len(provider.calls) == 18 and json.loads(Path("out/summary.json").read_text()) == result


@pytest.mark.parametrize(
    ("entrant", "options", "said"),
    [
        ("bot:idle", {"out": "elsewhere"}, "an evaluation's folder"),
        ("bot:idle", {"life": 5}, "keeps the folder's life"),
        ({"ghost": "bot:sniper"}, {}, "another entrant there has that name"),
        ({"other": "bot:ghost"}, {}, "is already in this evaluation, as ghost"),
    ],
)
def test_what_cannot_be_added_is_refused(entrant, options, said):
    evaluate("bot:ghost", matches=1, out="out")
    with pytest.raises(InputError, match=said):
        evaluate(entrant, add=True, **{"out": "out"} | options)


def test_a_pilot_forecasts_the_run_that_then_reuses_it(rwars, provider):
    command = "eval", "-w", "v1.md", "--matches", 12, "--out", "out", *FLAGS
    done = rwars(*command, "--dry-run", "--pilot", 4)
    pilot = done.json["pilot"]
    assert (done.code, pilot["matches"], len(provider.calls), done.json["matches"]) == (0, 4, 8, 8)
    real = rwars(*command).json
    assert len(provider.calls) == real["calls"] == 24 <= pilot["calls"]["high"]
    assert pilot["cost_usd"]["low"] < real["cost_usd"] < pilot["cost_usd"]["high"]
    assert "add --dry-run" in rwars(*command, "--pilot", 4).refusal()


@pytest.mark.slow
def test_a_comparisons_pilot_allows_for_an_early_verdict():
    pilot = compare("v1.md", "v2.md", dry_run=True, pilot=6, **SHORT).pilot
    assert 3 < pilot.pairs.low < pilot.pairs.high <= 300
    assert 6 * 2 < pilot.calls.low < pilot.calls.high <= 1.5 * 300 * 4


@pytest.mark.parametrize("gap", [0, 0.3, 1])
def test_pairs_in_flight_grow_and_under_a_fifth_are_wasted(gap):
    compare("bot:idle", "bot:idle", max_pairs=1, max_turns=1, out="out")
    schedule, random = Schedule(stored_experiment(Path("out"))), Random(1)
    test, begun, most = BettingTest(0.1), 0, 0
    while test.verdict == "inconclusive":
        most = max(most, ahead := schedule.rounds_ahead(128, test.pairs, test))
        begun = max(begun, test.pairs + ahead)
        test.add(1 if random.random() < gap else random.choice([-0.5, 0, 0.5]))
    assert begun - test.pairs < begun / 5 and (gap or most > 32)


ADD = {"add": True, "out": "out", "model": MODEL}


@pytest.fixture
def rules(write):
    """The rules of an evaluation in `out`, which has a timeout of its own too."""
    rules = write("rules.md", "Stay.")
    evaluate("v1.md", matches=1, out="out", timeout=7, rules=rules, **SHORT)
    return rules


def test_an_addition_must_read_the_same_rules(rules):
    with pytest.raises(InputError, match="were given other rules"):
        evaluate("v2.md", **ADD)


def test_an_unfinished_addition_gives_way_and_the_limits_are_kept(rules):
    assert evaluate("v2.md", max_calls=1, rules=rules, **ADD).status == "stopped"
    report = evaluate("v3.md", max_calls=2, rules=rules, **ADD)
    assert [card.id for card in report.leaderboard] == ["v1", "v3"] and report.status == "finished"
    assert stored_experiment(Path("out")).limits.timeout == 7


def test_one_more_model_joins_a_sweep():
    evaluate("v1.md", matches=1, out="out", **SHORT | {"model": [MODEL, "openai/gpt-4o"]})
    sweep = evaluate("v1.md", add=True, out="out", model="openai/gpt-4.1-nano").sweep
    assert sweep.best == "v1@openai/gpt-4.1-nano" and len(sweep.effects) == 2
    assert len(evaluate("bot:idle", add=True, out="out").leaderboard) == 4
