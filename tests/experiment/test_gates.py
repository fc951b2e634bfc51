"""`--baseline` and `--require`, as a CI job uses them."""

import shutil
from pathlib import Path

import pytest

from robotwars_agents import InputError, compare, evaluate

GAME = {"against": "bot:idle", "life": 10, "max_turns": 8, "width": 13}  # Its scores are raw.


@pytest.fixture
def baseline():
    evaluate({"=mine": "bot:sniper"}, matches=60, out="run", **GAME)
    Path("base").mkdir()
    for name in "summary.json", "results.csv":
        shutil.move(f"run/{name}", "base")
    shutil.rmtree("run")


@pytest.mark.parametrize(
    ("bot", "matches", "require", "said"),
    [
        ("sniper", 60, None, None),
        ("idle", 60, None, "=mine is worse than its baseline (-0.500 after 60 pairs"),
        ("idle", 3, None, None),
        ("idle", 3, "not-worse", "is not shown to be within 0.1 of its baseline"),
        ("sniper", 60, "not-worse", None),
        ("sniper", 60, "better", "is not shown to be better"),
    ],
)
def test_an_entrant_against_its_namesake(baseline, bot, matches, require, said):
    report = evaluate(
        {"=mine": f"bot:{bot}"}, matches=matches, baseline="base", require=require, **GAME
    )
    assert report.baseline[0].pairs == matches
    assert [said in gate for gate in report.failed_gates] == ([True] if said else [])


@pytest.mark.slow
def test_the_command_exits_with_3_and_its_folder_needs_the_baseline_no_more(rwars, write):
    arguments = "eval", "--bots", "mine.py", "--against", "bot:idle", "--life", 5, "--max-turns", 1
    write("mine.py", "def act(view): return 'STAY'")
    rwars(*arguments, "--matches", 14, "--out", "base")
    write("mine.py", "def act(view): return f'ATTACK {view.at} 5'")
    done = rwars(*arguments, "--matches", 14, "--baseline", "base", "--out", "out")
    assert done.code == 3 and "gate not met: mine is worse than its baseline" in done.err
    shutil.rmtree("base")
    assert "mine against its baseline: worse" in rwars("replay", "out").out


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"life": 11}, "its life is 10, but this run's is 11"),
        ({"seed": 2}, "its seed is 1, but this run's is 2"),
        ({"against": "bot:ghost"}, "has other opponents"),
        ({"baseline": "nowhere"}, "cannot be read"),
        ({"out": "base", "baseline": "base/summary.json"}, "would replace the baseline"),
        ({"out": "base"}, "would replace the baseline"),
        ({"baseline": None, "require": "better"}, "require needs baseline"),
        ({"require": "best"}, "require should be 'better' or 'not-worse'"),
    ],
)
def test_a_baseline_under_other_conditions_is_refused(baseline, more, said):
    with pytest.raises(InputError, match=said):
        evaluate({"=mine": "bot:idle"}, **GAME | {"baseline": "base"} | more)


def test_a_name_that_the_baseline_lacks_is_noted_or_refused(baseline):
    entrants, options = {"=mine": "bot:sniper", "new": "bot:idle"}, GAME | {"baseline": "base"}
    assert "new is not in the baseline" in evaluate(entrants, matches=1, **options).notes[0]
    with pytest.raises(InputError, match="new: is not in the baseline"):
        evaluate(entrants, require="not-worse", **options)
    with pytest.raises(InputError, match="has none of these entrants"):
        evaluate("bot:idle", **options)


def test_a_comparison_with_thin_evidence_fails_a_requirement(rwars):
    thin = (
        "ab",
        "bot:sniper",
        "bot:idle",
        "--against",
        "bot:idle",
        "--max-turns",
        8,
        "--max-pairs",
        3,
    )
    assert [rwars(*thin, *more).code for more in ([], ["--require", "not-worse"])] == [0, 3]
    assert not compare("bot:idle", "bot:sniper", require="better", **GAME).failed_gates


def test_a_baseline_whose_two_files_disagree_is_refused(baseline):
    table = Path("base/results.csv")
    table.write_text("\n".join(table.read_text().splitlines()[:5]))
    with pytest.raises(InputError, match="disagree"):
        evaluate({"=mine": "bot:idle"}, baseline="base", **GAME)


def test_a_comparison_plays_on_while_worse_may_be_within_the_margin():
    result = compare("bot:sniper", "bot:idle", require="not-worse", margin=0.6, seed=1, **GAME)
    assert (result.verdict, result.difference, result.failed_gates) == ("a", -0.5, [])
