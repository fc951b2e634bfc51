"""Several suites in one folder, under one cap."""

import csv
import json
import shutil
import time
from pathlib import Path

import pytest

from robotwars_agents import InputError, League, Warrior, evaluate, explain, export
from robotwars_agents.experiment.shares import Claim, affordable_rounds
from robotwars_agents.models.limits import Limits, Spend
from tests.support.own_games import NIM
from tests.support.provider import Say

MINI, DEAR = "openai/gpt-4o-mini", "openai/gpt-4o"
BOTH = "-w", f"model:{MINI}", "-w", f"model:{DEAR}"
A_ROUND_OF_SHORT = 2 * 2  # calls: two entrants, who each rest for two turns
A_ROUND_OF_LONG = 2 * 6


@pytest.fixture
def suites(write, provider):
    """`short` and `long`, in which a warrior that rests is asked 2 and 6 times a match."""
    provider.script = lambda call: "STAY"
    for name, turns in ("short", 2), ("long", 6):
        text = f"settings: {{max_turns: {turns}}}\nopponents: [idle]\nmatches: 8"
        write(f"evals/{name}.yaml", text)
    return "short", "long"


def matches_by_suite(result):
    played = {}
    for card in result["leaderboard"]:
        played.setdefault(card["suite"], set()).add(card["matches"])
    return played


def rounds(claims, **caps):
    order = list(affordable_rounds(claims, Limits(**caps), Spend()))
    return [order.count(index) for index in range(len(claims))]


def test_suites_get_about_the_same_money_and_a_cheap_one_leaves_the_rest():
    claims = [Claim(Spend(1, cost), 0, 100) for cost in (0.0625, 1, 4)]
    assert rounds(claims, max_cost=46.25) == [100, 20, 5]


def test_every_suite_gets_a_first_round_if_the_cap_can_pay_for_it():
    claims = [Claim(Spend(1), 0, 100), Claim(Spend(90), 0, 100), Claim(Spend(200), 0, 100)]
    assert rounds(claims, max_calls=100) == [10, 1, 0]


def test_money_that_is_held_for_a_dear_suite_does_not_go_to_a_cheap_one():
    claims = [Claim(Spend(1), 30, 100), Claim(Spend(10), 1, 100)]
    limits, spent = Limits(max_calls=55), Spend(38)
    assert list(affordable_rounds(claims, limits, spent, reserved=Spend(10))) == []
    assert list(affordable_rounds(claims, limits, spent)) == [1, *[0] * 7]


def test_a_suite_that_is_behind_catches_up_first():
    claims = [Claim(Spend(1), 30, 100), Claim(Spend(1), 10, 100)]
    assert rounds(claims, max_calls=30) == [5, 25]


@pytest.fixture
def capped(once, rwars, suites):
    """A league in `out` that was stopped by a cap of 60 calls, out of the 128 that it needs."""
    return once(lambda: rwars("eval", *suites, *BOTH, "--max-calls", 60, "--out", "out", "--json"))


def test_one_cap_is_shared_fairly_among_the_suites_and_the_entrants(capped):
    result = capped.json
    assert (capped.code, result["status"], result["calls"]) == (1, "stopped", 60)
    # Each suite has half of the cap, to within one of the longer rounds.
    [short], [long] = matches_by_suite(result).values()
    assert abs(short * A_ROUND_OF_SHORT - long * A_ROUND_OF_LONG) <= A_ROUND_OF_LONG
    assert short * A_ROUND_OF_SHORT + long * A_ROUND_OF_LONG > 60 - A_ROUND_OF_LONG
    assert "rwars-agents resume out --max-calls 120" in capped.err


def test_resume_keeps_the_cap_and_then_finishes_without_paying_twice(rwars, provider, capped):
    provider.calls.clear()
    for folder in "out", "out/suites/long":
        assert rwars("resume", folder).code == 1
    assert not provider.calls
    done = rwars("resume", "out", "--max-calls", 200, "--json")
    assert done.code == 0 and matches_by_suite(done.json) == {"short": {8}, "long": {8}}
    assert len(provider.calls) == 8 * (A_ROUND_OF_SHORT + A_ROUND_OF_LONG) - 60
    assert rwars("replay", "out", "--json").json["leaderboard"] == done.json["leaderboard"]


def test_explain_and_export_take_the_folder_as_it_is(rwars, capped):
    explained = explain("out")
    assert [each.suite for each in explained.entrants] == ["short", "short", "long", "long"]
    assert f"{MINI} on long" in rwars("explain", "out").out
    export("out", "decisions", "all.csv")
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert {Path(row["match"]).parts[1] for row in rows} == {"short", "long"}
    assert all(Path("out", row["match"], "match.jsonl").is_file() for row in rows)
    table = rwars("export", "out", "--as", "markdown").out
    assert "| Entrant | short | long |" in table
    assert f"long: 2 entrants share the top. These matches cannot tell {MINI} from {DEAR}." in table
    assert "long: So far, each entrant is scored on" in table


def test_an_example_of_a_finding_is_a_path_from_the_leagues_folder():
    evaluate("bot:random", suite=["quick", "hard"], matches=4, out="out")
    mistakes = [each for findings in explain("out").entrants for each in findings.mistakes]
    examples = [example for mistake in mistakes for example in mistake.examples]
    assert examples and all(Path("out", each.match, "match.jsonl").is_file() for each in examples)


@pytest.mark.slow
def test_each_suite_scores_as_it_would_alone():
    bots = ["bot:random", "bot:random"]
    league = evaluate(iter(bots), suite=["quick", "botbattle"], matches=2)
    assert isinstance(league, League) and (league.status, league.matches) == ("finished", 8)
    for name, evaluation in league.suites.items():
        alone = evaluate(bots, suite=name, matches=2)
        assert [each.score for each in evaluation.leaderboard] == [
            each.score for each in alone.leaderboard
        ]


def test_a_folder_keeps_its_suites_and_takes_a_newcomer_on_each(rwars, provider, suites):
    first = "eval", *suites, "-w", f"model:{MINI}", "--matches", 2, "--out", "out"
    assert rwars(*first).code == 0
    paid = len(provider.calls)
    repeated = rwars("eval", "-w", f"model:{MINI}", "--matches", 2, "--out", "out", "--json").json
    assert list(repeated["suites"]) == list(suites) and len(provider.calls) == paid
    added = rwars("eval", "--add", f"model:{DEAR}", "--max-calls", paid, "--out", "out", "--json")
    assert added.code == 0 and len(added.json["leaderboard"]) == 4
    assert len(provider.calls) == 2 * paid
    fewer = rwars("eval", "short", *BOTH, "--matches", 2, "--out", "out")
    assert "long was not named, so it has left this folder's table" in fewer.out
    assert Path("out/suites/long/summary.json").is_file()


def test_a_baseline_and_a_gate_hold_for_each_suite(rwars, suites):
    command = "eval", *suites, "-w", "bot:idle", "--matches", 2
    assert rwars(*command, "--out", "old").code == 0
    done = rwars(*command, "--baseline", "old", "--fail-under", 0.9, "--json")
    assert done.code == 3 and "gate not met: on short, idle scores 0.500" in done.err
    assert [len(each["baseline"]) for each in done.json["suites"].values()] == [1, 1]
    assert "idle against its baseline: " in rwars(*command, "--baseline", "old").out
    assert evaluate("bot:idle", suite="long", matches=2, baseline="old").baseline
    with pytest.raises(InputError, match="has no results for the suite quick"):
        evaluate("bot:idle", suite=["short", "quick"], matches=2, baseline="old")


@pytest.mark.slow
def test_a_league_says_what_it_took_from_a_cache(rwars, suites):
    command = "eval", *suites, "-w", f"model:{MINI}", "--matches", 1, "--cache", "cache"
    assert "Reused" not in rwars(*command).out
    assert "long: Reused from the cache: 1 match, which saved 6 calls" in rwars(*command).out


@pytest.mark.slow
def test_a_newcomer_joins_a_capped_league_and_nothing_is_paid_twice(rwars, provider, capped):
    provider.calls.clear()
    command = "eval", "short", "long", *BOTH, "-w", "model:openai/gpt-4.1", "--out", "out"
    assert "repeat its command with the newcomer" in rwars.refusal("eval", "--add", *command[-4:])
    assert rwars(*command, "--max-calls", 192).code == 0
    assert len(provider.calls) == 192 - 60


def test_the_game_is_only_for_the_suites_that_can_take_it(rwars, write):
    game = write("nim.py", NIM)
    write("evals/nim.yaml", "game: nim\nmatches: 2")
    command = "eval", "quick", "nim", "--game", game, "-w", "bot:random", "--matches", 2
    result = rwars(*command, "--out", "out", "--json").json
    assert [each["game"] for each in result["suites"].values()] == ["robotwars", "nim"]
    assert rwars("resume", "out", "--game", game).code == 0
    buys = evaluate("bot:random", suite=["hard", "ladder"], game="rockwar", dry_run=True).buys
    assert [(each.suite, each.measure) for each in buys] == [("hard", "score"), ("ladder", "level")]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"suite": ["quick", "quick"]}, "two of the suites are called quick"),
        ({"suite": []}, "suite should be a list of names"),
        ({"suite": ["quick", "hard"], "game": "rockwar"}, "none of these suites is for rockwar"),
        ({"suite": ["quick", "botbattle"]}, r"hunter.*\(suite botbattle\)"),
    ],
)
def test_a_mistake_in_any_suite_is_refused_before_a_folder_is_made(options, words):
    with pytest.raises(InputError, match=words):
        evaluate("bot:hunter", out="out", **options)
    assert not Path("out").exists()


def test_a_missing_key_leaves_no_folder():
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        evaluate(Warrior("Rest.", model=MINI), suite=["quick", "hard"], out="out")
    assert not Path("out").exists()


def test_a_league_and_another_run_never_share_a_folder(rwars, suites):
    evaluate("bot:idle", suite="short", matches=1, out="single")
    with pytest.raises(InputError, match="already holds an evaluation"):
        evaluate("bot:idle", suite=list(suites), matches=1, out="single")
    evaluate("bot:idle", suite=list(suites), matches=1, out="league")
    for command in ("ab", "bot:idle", "bot:random"), ("run", "-w", "bot:idle", "-w", "bot:idle"):
        assert "several suites" in rwars.refusal(*command, "--out", "league")


def test_a_damaged_league_is_named_and_leads_nowhere_else(rwars, suites):
    evaluate("bot:idle", suite=list(suites), matches=1, out="out")
    shutil.rmtree("out/suites/long")
    assert "out/suites/long: this suite is missing" in rwars("explain", "out").err
    assert evaluate("bot:idle", suite=list(suites), matches=1, out="out").matches == 2
    line = json.loads(Path("out/league.jsonl").read_text()) | {"suites": ["../../elsewhere"]}
    Path("out/league.jsonl").write_text(json.dumps(line) + "\n")
    assert "league.jsonl:1: is damaged" in rwars("resume", "out").err


@pytest.mark.slow
def test_a_quick_suite_does_not_use_up_the_part_of_a_slow_one(rwars, provider, suites, write):
    def reply(call):
        if " of 6" in call.report.splitlines()[0]:
            time.sleep(0.3)
        return Say("STAY", tokens=1000)

    provider.script = reply
    command = "eval", *suites, *BOTH, "--matches", 100, "--max-cost", 1, "--json"
    bought = rwars(*command, "--dry-run", "--reply-tokens", 1000).json["buys"]
    result = rwars(*command).json
    assert any(" of 6" in call.report.splitlines()[0] for call in provider.calls)
    assert 1 <= result["cost_usd"] < 1.05
    for suite, expected in zip(result["suites"].values(), bought, strict=True):
        assert suite["cost_usd"] == pytest.approx(0.5, abs=0.1)
        assert suite["leaderboard"][0]["matches"] == pytest.approx(expected["matches"], rel=0.25)


@pytest.mark.slow
def test_a_league_plays_on_workers_and_from_a_pilot(rwars, provider, suites):
    command = "eval", *suites, *BOTH, "--out", "out", "--json"
    pilot = rwars(*command, "--dry-run", "--pilot", 4, "--max-calls", 100).json
    assert pilot["pilot"]["matches"] == 8
    assert pilot["pilot"]["calls"]["low"] <= 128 <= pilot["pilot"]["calls"]["high"]
    assert [each["matches"] < each["scheduled"] for each in pilot["buys"]] == [False, True]
    assert rwars("resume", "out", "--workers", 2, "--max-calls", 128).code == 0
    assert len(provider.calls) == 128
