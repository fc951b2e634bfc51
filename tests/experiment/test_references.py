"""Reports say what some known bots score against the same opponents."""

from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.references import gauntlets, measure
from robotwars_agents import compare, evaluate
from robotwars_agents.experiment.scoring.references import shipped_references

BOTS = ["random", "champion", "expert"]


def stored(game, **settings):
    [found] = [
        each
        for each in shipped_references()
        if each.game == game and settings.items() <= each.settings.items()
    ]
    return found.scores


def test_the_line_ups_that_were_played_are_the_ones_that_count(rwars):
    scores = stored("robotwars", width=5)
    played = [scores[line_up] for line_up in ("champion 1", "ambusher 1", "champion 1")]
    means = {bot: fmean(each[bot] for each in played) for bot in BOTS}
    report = evaluate("bot:idle", suite="hard", matches=3, out="out")
    assert report.references == pytest.approx(means, abs=1e-3)
    marks = [f"bot:{bot} scores {score:.2f}" for bot, score in report.references.items()]
    said = "{}, {} and {}.".format(*marks)
    assert said in rwars("replay", "out").out


@pytest.mark.slow
def test_every_shipped_gauntlet_and_a_plain_comparison_have_them():
    for suite in "quick", "standard", "botbattle", "rockwar":
        report = evaluate("bot:random", suite=suite, matches=1)
        assert list(report.references) == (BOTS if report.game == "robotwars" else ["random"])
    assert len(compare("bot:hunter", "bot:hunter", max_pairs=1, seed=1).references) == 3


@pytest.mark.parametrize("change", [{"life": 11}, {"against": ["bot:champion", "bot:idle"]}])
def test_other_settings_or_opponents_get_none(change):
    assert evaluate("bot:idle", suite="hard", matches=2, **change).references == {}


def test_a_bot_of_the_users_with_the_same_name_gets_none():
    Path("champion.py").write_text("def act(view):\n    return 'STAY'\n")
    assert evaluate("bot:idle", suite="hard", matches=1, against="bot:champion.py").references == {}


@pytest.mark.slow
@pytest.mark.parametrize("index", range(len(gauntlets())))
def test_the_stored_figures_are_still_true(index):
    now, then = measure(gauntlets()[index], share=0.05), shipped_references()[index]
    assert (now.settings, now.scores.keys()) == (then.settings, then.scores.keys())
    for bot in next(iter(then.scores.values())):
        means = [fmean(scores[bot] for scores in each.scores.values()) for each in (now, then)]
        assert means[0] == pytest.approx(means[1], abs=0.12)
