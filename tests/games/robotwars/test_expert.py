"""RobotWars' expert. `python -m benchmarks.expert` measures the same things more closely."""

from statistics import fmean

import pytest

from benchmarks import expert
from benchmarks.hard import gauntlet
from robotwars_agents.games.robotwars.state import Settings

pytestmark = pytest.mark.slow


def test_it_is_well_above_the_champion_on_hard():
    assert fmean(each.score for each in gauntlet("expert", matches=1600)) > 0.6


@pytest.mark.parametrize("rival", ["ghost", "hunter"])
def test_it_is_above_par_in_a_default_crowd(rival):
    assert fmean(expert.scores_against(Settings(), "expert", [rival] * 4, 20)) > 0.6


def test_it_favours_no_seat_as_a_target():
    by_seat = list(map(fmean, expert.scores_by_seat("expert", 1200)))
    assert max(by_seat) - min(by_seat) < 0.045


def test_its_chances_are_calibrated():
    forecasts = [each[1:] for each in map(expert.forecast, range(3000)) if each[0]]
    ordered = sorted(forecasts)
    for half in ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]:
        said, got = map(fmean, zip(*half, strict=True))
        assert said == pytest.approx(got, abs=0.05)
