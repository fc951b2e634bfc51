"""The training of RobotWars' and Rock War's experts, for a few rounds."""

import pickle
import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest

from robotwars_agents.games.robotwars.champion.policy import Network
from robotwars_agents.games.robotwars.expert.networks import OUTLOOK_BANDS, VALUE_SCALE
from tests.support.shared import ROOT
from training.robotwars.examples import play_many
from training.rockwar.games import trial
from training.rockwar.learning import Learner

pytestmark = pytest.mark.slow


def train(*arguments):
    command = [sys.executable, "-m", "training", *map(str, arguments)]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)


def weights(path):
    with np.load(path) as stored:
        return [layer.tolist() for layer in stored.values()]


def test_robotwars_training_changes_the_policy_the_same_way_for_a_seed(home):
    for name in "ab":
        files = "--out", home / f"{name}.npz", "--checkpoint", home / f"{name}.pickle"
        train("policy", "--generations", 2, "--rounds", 2, *files)
    state = pickle.loads((home / "a.pickle").read_bytes())
    champion, exploiter = state.league
    assert (state.policy[0] != champion[0]).any() and (exploiter[0] != champion[0]).any()
    assert weights(home / "a.npz") == weights(home / "b.npz")


def test_a_little_training_of_the_values_already_foresees_the_score(home):
    train("values", "--matches", 2000, "--epochs", 4, "--out", home)
    outlook = Network(
        [np.array(each) for each in weights(home / "outlook.npz")], OUTLOOK_BANDS, VALUE_SCALE
    )
    fresh = play_many(range(200))
    foreseen = 1 - fresh.at_stake * (1 - outlook.shares(fresh.features)[:, 0])
    assert np.corrcoef(foreseen, fresh.score)[0, 1] > 0.4


def train_rockwar(name, stages, games):
    files = "--out", name.with_suffix(".npz"), "--checkpoint", name.with_suffix(".pickle")
    train("rockwar", "--stages", stages, "--games", games, *files)
    return pickle.loads(name.with_suffix(".pickle").read_bytes()).learner.stored()


def test_rock_wars_training_goes_on_from_a_checkpoint_and_learns(home):
    whole = train_rockwar(home / "whole", 2, 6)
    train_rockwar(home / "parts", 1, 6)
    parts = train_rockwar(home / "parts", 2, 6)
    assert all((whole[name] == parts[name]).all() for name in whole)
    assert fmean(trial(whole, Learner(1).stored(), openings=30, seed=0)) > 0.65
