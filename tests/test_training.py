"""The training of the champion and of Rock War's expert, for a few rounds."""

import json
import pickle
import subprocess
import sys
from statistics import fmean

import pytest

from benchmarks.hard import GAME
from benchmarks.playing import play
from robotwars_agents.games.robotwars.champion import policy
from tests.support.shared import ROOT
from training.rockwar.games import trial
from training.rockwar.learning import Learner

pytestmark = pytest.mark.slow


def train(out, rounds, matches):
    command = [sys.executable, "-m", "training", "policy", "--rounds", rounds, "--matches", matches]
    subprocess.run([*map(str, command), "--out", out], cwd=ROOT, check=True, capture_output=True)
    return out.read_text()


def test_a_seed_gives_the_same_weights(home):
    assert train(home / "a.json", 3, 20) == train(home / "b.json", 3, 20)


def train_rockwar(name, stages, games):
    command = [sys.executable, "-m", "training", "rockwar", "--stages", stages, "--games", games]
    files = "--out", name.with_suffix(".npz"), "--checkpoint", name.with_suffix(".pickle")
    subprocess.run([*map(str, command), *files], cwd=ROOT, check=True, capture_output=True)
    return pickle.loads(name.with_suffix(".pickle").read_bytes()).learner.stored()


def test_rock_wars_training_goes_on_from_a_checkpoint_and_learns(home):
    whole = train_rockwar(home / "whole", 2, 6)
    train_rockwar(home / "parts", 1, 6)
    parts = train_rockwar(home / "parts", 2, 6)
    assert all((whole[name] == parts[name]).all() for name in whole)
    assert fmean(trial(whole, Learner(1).stored(), openings=30, seed=0)) > 0.65


def test_a_little_training_already_beats_none(home, monkeypatch):
    def score(rounds):
        layers = json.loads(train(home / "weights.json", rounds, 100))["layers"]
        monkeypatch.setattr(policy, "trained", lambda: policy.Policy(layers))
        bots = GAME.builtin_bots
        return fmean(play(GAME, bots["champion"], [bots["idle"]], s).score for s in range(200))

    assert score(60) > score(1) + 0.1
