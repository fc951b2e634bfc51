"""The training of RobotWars' and Rock War's experts, for a few rounds."""

import pickle
import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest

from robotwars_agents.games.robotwars.champion.policy import Network
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert.networks import OUTLOOK_BANDS, VALUE_SCALE
from robotwars_agents.games.robotwars.state import Settings
from tests.support.shared import ROOT
from training.robotwars.blending import blend
from training.robotwars.examples import play_many
from training.robotwars.league import champions_policy
from training.robotwars.practice import Practice
from training.robotwars.tables import Table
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
    champion, exploiter, _ = state.league
    assert (state.policy[0] != champion[0]).any() and (exploiter[0] != champion[0]).any()
    assert weights(home / "a.npz") == weights(home / "b.npz")


def first_turn(random):
    return Table(Settings(max_turns=1), ["idle"])


def test_a_blend_opens_as_each_of_its_policies_does_in_equal_shares():
    def always(tactic):
        policy = champions_policy(1)
        policy[-1][-1, tactic] = 30
        return policy

    policies = [always(Tactic.REST), always(Tactic.REST), always(Tactic.SHOOT_ANYWHERE)]
    blended = blend(policies, policies, [first_turn] * 200, 100, seed=1)
    played, _ = Practice([first_turn] * 200, seed=2).play(blended, policies, 10)
    assert (played.tactics == Tactic.REST).mean() == pytest.approx(2 / 3, abs=0.05)
    assert (played.tactics == Tactic.SHOOT_ANYWHERE).mean() == pytest.approx(1 / 3, abs=0.05)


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
