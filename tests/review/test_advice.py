"""RobotWars' review: where it applies, what `run` ends with, and advice that pays."""

import csv
import io
import json
import re
import tarfile
from pathlib import Path
from unittest.mock import patch

import pytest

from benchmarks import leaks
from robotwars_agents import compare, evaluate, explain, match_tool, play
from robotwars_agents.review import kept_trials, trials
from tests.support import coaching, habits
from tests.support.shared import CASES

STRONG_MODEL = CASES.with_name("strong-model.tar.xz")


def test_a_run_ends_with_its_turning_point_and_who_played_best(rwars, write):
    write("wall.py", "def act(view): return 'MOVE west'")
    done = rwars("run", "-w", "bot:wall.py", "-w", "bot:expert", "--life", 10, "--seed", 1)
    *_, turning_point, best, more = done.out.splitlines()
    assert turning_point.startswith("The turning point was") and "wall" in turning_point
    assert re.fullmatch(r"expert played best, giving away \d\.\d% a move, and won\.", best)
    assert more.startswith("To see the better moves: rwars-agents view")


@pytest.mark.parametrize(
    ("more", "why"),
    [
        (["--size", "13x4"], "boards of 4 to 12 squares a side, and life from 5 to 100"),
        (["--life", 4], "this board is 10 by 10 with life 4"),
        (["-w", "bot:idle"] * 7, "up to 8 players, not 9"),
    ],
)
def test_outside_the_experts_range_it_says_why_there_is_no_review(rwars, more, why):
    done = rwars("run", "-w", "bot:idle", "-w", "bot:ghost", "--max-turns", 2, *more, "--out", "a")
    last = done.out.splitlines()[-1]
    assert last.startswith("There is no review, since") and why in last
    assert why in explain("a").entrants[0].notes[0]


@pytest.mark.parametrize(("side", "life", "players"), [(4, 5, 8), (12, 100, 2)])
def test_moves_have_costs_at_the_edges_of_the_range(side, life, players):
    options = {"width": side, "height": side, "life": life, "max_turns": 6}
    play(["bot:random"] * players, seed=1, out="out", **options)
    assert [each.reviewed for each in explain("out").entrants] == [1] * players


def test_leaks_are_a_table_and_their_trials_are_kept(rwars, real_trials, waits):
    waits.most_trial_steps = 5000
    waits.quick_trial_steps = 5000
    rwars("eval", "-w", "bot:sniper", "--matches", 8, "--out", "out")
    done = rwars("explain", "out")
    assert "Reviewing" not in done.err
    table = [re.split(r"\s\s+", line.strip()) for line in done.out.splitlines()]
    first = table.index(["When", "What it does", "Better", "How often", "Gain", "Pairs"]) + 2
    when, does, better, often, gain, pairs = table[first]
    assert (when, does) == ("In the first three turns", "shoots where no clue points")
    assert better == "Resting" and re.fullmatch(r"\d+ of \d+", often)
    assert float(gain) > 0.08 and int(pairs) >= 12


@pytest.mark.slow
def test_trials_on_another_core_are_the_same_as_here(waits):
    for name, worth in ("here", 10**9), ("there", 1):
        waits.trial_steps_worth_a_process = worth
        with patch.object(trials, "_Matches", wraps=trials._Matches) as played_here:
            evaluate(["bot:idle", "bot:ghost"], matches=8, out=name)
        assert played_here.call_count == (2 if name == "here" else 1)
    here, there = (Path(name, kept_trials.TRIALS_FILE).read_text() for name in ("here", "there"))
    assert here == there


@pytest.mark.parametrize(("fast_decision", "steps"), [(1000, 10), (0, 20)])
def test_a_run_waits_for_full_trials_only_if_its_entrant_was_slow(fast_decision, steps, waits):
    waits.fast_decision = fast_decision
    waits.quick_trial_steps = 10
    waits.most_trial_steps = 20
    evaluate("bot:champion", matches=4, out="out")
    kept = Path("out", kept_trials.TRIALS_FILE)
    assert json.loads(kept.read_text())["champion"]["steps"] == steps
    explain("out")
    assert json.loads(kept.read_text())["champion"]["steps"] == 20


@pytest.mark.parametrize("damage", ["", "[]", '{"ghost": 3}'])
def test_damaged_trials_are_played_again(damage):
    evaluate("bot:ghost", matches=2, out="out")
    whole = (kept := Path("out", kept_trials.TRIALS_FILE)).read_text()
    kept.write_text(damage)
    explain("out")
    assert kept.read_text() == whole


@pytest.mark.slow
def test_too_few_points_get_the_nearest_fix_which_gains_what_it_says(real_trials):
    bot = leaks.entrant("too few points", [])
    first = leaks.findings(bot).leaks[0]
    assert first.what.startswith("It shoots with too few points")
    assert first.better == "Using all its life as points"
    gain, _ = leaks.real_gain(bot, first, leaks.scores(bot, 1600))
    assert gain == pytest.approx(first.cost, abs=0.04)


@pytest.mark.slow
def test_advice_that_leads_where_the_entrant_has_never_been_promises_no_more_than_it_gains(
    real_trials,
):
    bot = leaks.entrant("wasting the opening", [])
    first = leaks.findings(bot, matches=32).leaks[0]
    assert (first.what, first.better) == ("In the first three turns, it steps away", "Resting")
    assert 0.08 < first.cost < leaks.real_gain(bot, first, leaks.scores(bot, 1600))[0]


@pytest.mark.slow
def test_gains_fit_between_the_score_and_the_experts(real_trials):
    result = evaluate(["bot:idle", "bot:champion", "bot:expert"], matches=24)
    cards = {card.id: card for card in result.leaderboard}
    for found in result.findings:
        room = max(0, result.references["expert"] - cards[found.id].score)
        assert sum(leak.cost for leak in found.leaks) <= room + 0.001
    idle, _, expert = result.findings
    assert idle.leaks and not expert.leaks and expert.strengths


@pytest.mark.slow
def test_a_tournament_has_leaks_against_copies_of_the_rivals(real_trials):
    entrants = {"wall": lambda view: "MOVE west", "calm": lambda view: "STAY"}
    result = evaluate(entrants, suite="tournament", matches=4, life=20, max_turns=40)
    first = result.findings[0].leaks[0]
    assert first.does.startswith(("walks into a wall", "goes west")) and first.cost > 0.1


@pytest.mark.slow
def test_a_comparison_names_a_leak_that_only_one_side_has(real_trials):
    result = compare("bot:sniper", "bot:champion", seed=1, max_pairs=30)
    first = result.changes[0]
    assert first.of == "leak" and first.a > first.b and "of the gap" not in first.sentence


@pytest.mark.slow
def test_a_fixed_aim_is_named_and_each_decision_is_exported_with_its_cost(rwars, real_trials):
    Path("w.md").write_text(habits.personality("aim"))
    model = coaching.stand_in(habits.mend, habits.obey)
    [found] = evaluate("w.md", suite="hard", model=model, matches=24, out="out").findings
    assert found.leaks[0].what == "When it shoots, it aims at 2,2"
    assert all("costs nothing against these opponents" in each.sentence for each in found.habits)
    table = rwars("export", "out", "--as", "decisions").out.lstrip("\ufeff")
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["entrant"] == "w"]
    own = [row for row in rows if row["match"] == rows[0]["match"]]
    change = sum(float(row["move_luck"]) - float(row["move_cost"]) for row in own)
    assert float(own[0]["chances"]) + change == pytest.approx(float(own[0]["score"]), abs=0.005)


@pytest.mark.slow
def test_the_tool_tells_an_agent_its_leaks(real_trials, waits):
    waits.fast_decision = 0  # It stands in for a reasoning model.
    tool = match_tool(model=coaching.stand_in(habits.mend, habits.obey), suite="hard", matches=8)
    said = tool.invoke({"personality": habits.personality("opening")})
    assert re.search(r"In the first three turns.*, it steps .* would gain", said)


@pytest.mark.skipif(not STRONG_MODEL.exists(), reason="the strong model's matches are absent")
def test_matches_stored_without_luck_keep_their_score_and_are_reviewed(rwars):
    with tarfile.open(STRONG_MODEL) as archive:
        archive.extractall(filter="data")
    [card] = rwars("replay", "strong-model", "--json").json["leaderboard"]
    assert (round(card["score"], 2), card["luck"]) == (0.55, 0)
    [found] = explain("strong-model").entrants
    assert found.reviewed == 32 and found.costliest_moves and found.strengths
