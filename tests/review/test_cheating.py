"""An entrant whose luck is beyond chance is said to know more than it was told."""

from pathlib import Path
from random import Random

import pytest

from robotwars_agents import compare, evaluate
from robotwars_agents.experiment.statistics.intervals import is_beyond_chance
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay

ACCUSED = "peeker seems to know more than it was told"


def peeker(view):
    """Reads the records under way, and shoots the weakest rival where it stands."""
    for folder in Path().glob("*/matches/*"):
        if (
            not FileRecord(folder).exists()
            or (match := Replay(FileRecord(folder)).to_end()).outcome
        ):
            continue
        rivals = dict(match.position["robots"])
        me = rivals.pop(view.name, {})
        if (match.turn, me.get("at"), me.get("life")) == (view.turn, str(view.at), view.life):
            rival = min(rivals.values(), key=lambda robot: robot["life"])
            return f"ATTACK {rival['at']} {min(view.life, rival['life'] + 1)}"
    return "STAY"


@pytest.mark.slow
def test_reading_the_records_is_in_the_headline_and_the_notes_and_fails_a_gate(rwars):
    entrants = {"peeker": peeker, "honest": "bot:champion"}
    options = {"suite": "hard", "matches": 20, "out": "out", "concurrency": 1}
    result = evaluate(entrants, **options)
    assert result.too_lucky == ["peeker"] and result.notes[0].startswith(ACCUSED)
    assert result.failed_gates == []
    assert evaluate(entrants, fail_under=0, **options).failed_gates == [ACCUSED]
    assert rwars("export", "out", "--as", "markdown").out.startswith(ACCUSED)
    evaluate("bot:idle", matches=1, out="other")
    assert ACCUSED in rwars("export", "out", "other", "--as", "markdown").out.splitlines()[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.slow
def test_a_quick_verdict_waits_until_it_is_shown(seed):
    result = compare("bot:idle", peeker, seed=seed, out="out", concurrency=1, require="better")
    assert result.failed_gates == [f"B: {ACCUSED}"]


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.7, 0.9])
def test_even_a_match_that_is_one_toss_of_a_coin_is_seldom_accused(chance):
    random, accused = Random(1), 0
    for _ in range(2000):
        lucks = [(random.random() < chance) - chance for _ in range(random.choice([12, 24, 80]))]
        accused += is_beyond_chance(lucks, 1)
    assert accused <= 2


def test_more_entrants_need_more_evidence():
    assert is_beyond_chance([0.5] * 12, 1) and not is_beyond_chance([0.5] * 12, 20)
    assert not is_beyond_chance([], 1) and not is_beyond_chance([-0.5] * 100, 1)
