"""Luck-free scores."""

import csv
import json
import re
from pathlib import Path
from statistics import fmean, stdev, variance

import pytest

from benchmarks import verdicts
from benchmarks.playing import play_with_luck
from robotwars_agents import compare, evaluate
from robotwars_agents.games.robotwars.expert.expert import RobotWarsExpert
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.robotwars.state import Settings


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
@pytest.mark.parametrize("options", [{"life": 101}, {"game": "botbattle", "suite": None}])
def test_there_is_no_luck_without_a_luck_model(options):
    [card] = evaluate("bot:random", **({"suite": "hard", "matches": 4} | options)).leaderboard
    assert card.luck == 0 and card.score == card.raw_score


def test_a_comparison_plays_hard():
    result = compare("bot:idle", "bot:champion", seed=1, max_pairs=30)
    assert result.verdict == "b" and result.luck != 0
    assert result.difference == pytest.approx(result.raw_difference - result.luck)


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


def test_luck_is_taken_out_away_from_hard_and_a_tournament_says_that_it_is_raw(rwars):
    [card] = evaluate("bot:hunter", against="bot:champion", width=7, life=25, matches=3).leaderboard
    assert card.luck != 0
    entrants = "-w", "bot:idle", "-w", "bot:ghost"
    out = rwars("eval", "tournament", *entrants, "--matches", 2, "--max-turns", 5).out
    assert "These scores are raw" in out and "Raw score against" in out


@pytest.mark.slow
def test_luck_stays_unbiased_while_its_worlds_dwindle():
    game = RobotWars(Settings(width=4, height=4, life=8, max_turns=40))
    bot = game.builtin_bots["champion"]
    luck = [play_with_luck(game, bot, ["ghost", "ambusher"], s, moves=400).luck for s in range(900)]
    assert stdev(luck) > 0.1 and abs(fmean(luck)) < 3 * stdev(luck) / len(luck) ** 0.5


def test_a_cached_match_from_an_earlier_expert_is_reused_and_the_result_says_so(monkeypatch):
    options = {"suite": "hard", "cache": "cache"}
    with monkeypatch.context() as earlier:
        earlier.setattr(RobotWarsExpert, "name", "robotwars-1")
        evaluate("bot:hunter", matches=2, **options)
    result = evaluate("bot:hunter", matches=3, **options)
    assert result.reused.matches == 2 and "from an earlier release" in result.notes[0]


def test_a_folder_from_an_earlier_expert_keeps_its_luck_and_measures_the_rest(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(RobotWarsExpert, "name", "robotwars-1")
        evaluate("bot:hunter", suite="hard", matches=2, out="out")
    before = lucks("out")
    evaluate("bot:hunter", suite="hard", matches=3, out="out")
    assert lucks("out")[:4] == before and any(map(float, lucks("out")[4:]))


def test_a_baseline_is_compared_without_luck_only_if_it_has_some():
    options = {"suite": "hard", "matches": 12}
    evaluate("bot:hunter", out="base", **options)
    [same] = evaluate("bot:hunter", baseline="base", **options).baseline
    assert same.difference == pytest.approx(0)

    # As an earlier release stored it.
    table, summary = Path("base/results.csv"), Path("base/summary.json")
    rows = table.read_text(encoding="utf-8").splitlines()
    table.write_text("\n".join(row.rsplit(",", 3)[0] for row in rows), encoding="utf-8")
    stored = json.loads(summary.read_text())
    stored["leaderboard"][0]["score"] = stored["leaderboard"][0]["raw_score"]
    summary.write_text(json.dumps(stored))
    [raw] = evaluate("bot:hunter", baseline="base", **options).baseline
    assert raw.difference == raw.raw_difference == 0 and raw.interval != same.interval


def test_the_change_in_luck_has_one_sign(rwars):
    out = rwars("ab", "bot:hunter", "bot:ghost", "--seed", 1, "--max-pairs", 4).out
    assert re.search(r"^ Luck( +[+-]\d\.\d\d){3}$", out, re.M)
