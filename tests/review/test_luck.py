"""Luck-free scores, the cost of moves, and leaks."""

import csv
import io
import json
import re
import tarfile
from pathlib import Path
from statistics import fmean, stdev, variance

import pytest

from benchmarks import leaks, verdicts
from robotwars_agents import compare, evaluate, explain, match_tool
from tests.support import coaching, habits
from tests.support.shared import CASES

STRONG_MODEL = CASES.with_name("strong-model.tar.xz")


def lucks(folder):
    with Path(folder, "results.csv").open(encoding="utf-8-sig") as table:
        return [row["luck_removed"] for row in csv.DictReader(table)]


def test_a_score_is_its_raw_score_less_its_luck_on_every_run(rwars):
    command = "eval", "hard", "-w", "bot:hunter", "--matches", 8, "--out"
    assert "luck" in rwars(*command, "one").out
    [card] = rwars(*command, "two", "--json").json["leaderboard"]
    assert card["luck"] != 0 and card["score"] == pytest.approx(card["raw_score"] - card["luck"])
    assert lucks("one") == lucks("two")
    assert rwars("replay", "one", "--json").json["leaderboard"] == [card]


@pytest.mark.slow
def test_workers_measure_the_same_luck():
    for workers in 1, 2:
        evaluate("bot:hunter", suite="hard", matches=8, workers=workers, out=f"{workers}")
    assert lucks("1") == lucks("2") and len(set(lucks("1"))) > 4


def test_a_match_that_lost_its_last_line_gets_the_same_luck_again(rwars):
    [card] = evaluate("bot:hunter", suite="hard", matches=3, out="out").leaderboard
    for record in Path("out").glob("matches/*/match.jsonl"):
        record.write_text("".join(record.read_text().splitlines(keepends=True)[:-1]))
    assert rwars("resume", "out", "--json").json["leaderboard"][0]["score"] == card.score


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"life": 11}, {"game": "botbattle", "suite": None}])
def test_there_is_no_luck_without_a_luck_model(options):
    [card] = evaluate("bot:random", **({"suite": "hard", "matches": 4} | options)).leaderboard
    assert card.luck == 0 and card.score == card.raw_score


def test_a_comparison_plays_hard_and_names_the_leaks_behind_its_gap():
    result = compare("bot:idle", "bot:champion", seed=1, max_pairs=30)
    assert result.verdict == "b" and result.luck != 0
    assert result.difference == pytest.approx(result.raw_difference - result.luck)
    assert any(change.of == "leak" and change.a > change.b for change in result.changes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "least_gain"), [(("champion", 0), 2), (("idle", 0), 0.9), (("random", 0), 0.9)]
)
def test_luck_is_unbiased_and_adds_no_noise(player, least_gain):
    pool = verdicts.pool_of(player, 240)
    luck, raw = [match.luck for match in pool], [match.score for match in pool]
    assert abs(fmean(luck)) < 3 * stdev(luck) / len(luck) ** 0.5
    assert variance(raw) > least_gain * variance(verdicts.luck_free(pool))
    assert verdicts.coverage(verdicts.centred(pool), 80, 1000) >= 0.93
    assert verdicts.false_winners(verdicts.centred(pool), 300) < 0.06
    for size in 12, 40, 160:
        assert verdicts.accusations(verdicts.centred(pool), size, 5000) < 5


def test_a_planted_leak_is_found_and_the_champion_has_none():
    first = leaks.leaks("wasting the opening", matches=32)[0]
    assert first.what == "In the first three turns, it steps away" and first.better == "Resting"
    assert 0.12 < first.cost < 0.26  # Mending it gains 0.19.
    assert leaks.leaks("none", matches=80) == []


@pytest.mark.slow
def test_a_fixed_aim_is_named_and_each_decision_is_exported_with_its_cost(rwars):
    Path("w.md").write_text(habits.personality("aim"))
    model = coaching.stand_in(habits.mend, habits.obey)
    [found] = evaluate("w.md", suite="hard", model=model, matches=12, out="out").findings
    assert (found.habits[0].name, found.habits[0].what) == ("When it shoots", "it aims at 2,2")
    table = rwars("export", "out", "--as", "decisions").out.lstrip("\ufeff")
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["entrant"] == "w"]
    own = [row for row in rows if row["match"] == rows[0]["match"]]
    change = sum(float(row["move_luck"]) - float(row["move_cost"]) for row in own)
    assert float(own[0]["chances"]) + change == pytest.approx(float(own[0]["score"]), abs=0.005)


@pytest.mark.skipif(not STRONG_MODEL.exists(), reason="the strong model's matches are absent")
def test_matches_stored_without_luck_keep_their_score_and_are_reviewed(rwars):
    with tarfile.open(STRONG_MODEL) as archive:
        archive.extractall(filter="data")
    [card] = rwars("replay", "strong-model", "--json").json["leaderboard"]
    assert (round(card["score"], 2), card["luck"]) == (0.55, 0)
    [found] = explain("strong-model").entrants
    assert found.leaks and found.costliest_moves[0].examples[0].action == "DEFEND 13"


def test_a_baseline_is_compared_without_luck_only_if_it_has_some():
    options = {"suite": "hard", "matches": 12}
    evaluate("bot:hunter", out="base", **options)
    [same] = evaluate("bot:hunter", baseline="base", **options).baseline
    assert same.difference == pytest.approx(0)

    # As an earlier release stored it.
    table, summary = Path("base/results.csv"), Path("base/summary.json")
    rows = table.read_text(encoding="utf-8").splitlines()
    table.write_text("\n".join(row.rsplit(",", 2)[0] for row in rows), encoding="utf-8")
    stored = json.loads(summary.read_text())
    stored["leaderboard"][0]["score"] = stored["leaderboard"][0]["raw_score"]
    summary.write_text(json.dumps(stored))
    [raw] = evaluate("bot:hunter", baseline="base", **options).baseline
    assert raw.difference == raw.raw_difference == 0 and raw.interval != same.interval


def test_the_tool_tells_an_agent_its_leaks():
    tool = match_tool(model=coaching.stand_in(habits.mend, habits.obey), suite="hard", matches=8)
    said = tool.invoke({"personality": habits.personality("opening")})
    assert "In the first three turns, it steps away" in said


def test_the_change_in_luck_has_one_sign(rwars):
    out = rwars("ab", "bot:hunter", "bot:ghost", "--seed", 1, "--max-pairs", 4).out
    assert re.search(r"^ Luck( +[+-]\d\.\d\d){3}$", out, re.M)
