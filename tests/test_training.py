"""The training of the champion, for a few rounds."""

import json
import subprocess
import sys
from statistics import fmean

import pytest

from benchmarks.hard import GAME
from benchmarks.playing import play
from robotwars_agents.games.robotwars.champion import policy
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow


def train(out, rounds, matches):
    command = [sys.executable, "-m", "training", "policy", "--rounds", rounds, "--matches", matches]
    subprocess.run([*map(str, command), "--out", out], cwd=ROOT, check=True, capture_output=True)
    return out.read_text()


def test_a_seed_gives_the_same_weights(home):
    assert train(home / "a.json", 3, 20) == train(home / "b.json", 3, 20)


def test_a_little_training_already_beats_none(home, monkeypatch):
    def score(rounds):
        layers = json.loads(train(home / "weights.json", rounds, 100))["layers"]
        monkeypatch.setattr(policy, "trained", lambda: policy.Policy(layers))
        bots = GAME.builtin_bots
        return fmean(play(GAME, bots["champion"], [bots["idle"]], s).score for s in range(200))

    assert score(60) > score(1) + 0.1
