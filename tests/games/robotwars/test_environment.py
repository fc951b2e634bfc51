import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from robotwars_agents import InputError, parallel_env, play
from tests.support import records

pytestmark = pytest.mark.filterwarnings("error")

STAY = [0] * 5


@pytest.mark.parametrize("options", [{}, {"players": 5, "width": 3, "height": 4, "max_turns": 9}])
def test_pettingzoos_own_tests_pass(options):
    parallel_api_test(parallel_env(**options))
    parallel_seed_test(lambda: parallel_env(**options))


def test_observations_stay_in_their_space_and_rewards_are_the_scores():
    env = parallel_env(4, width=4, height=3, life=8, max_turns=12)
    for seed in range(40):
        env.reset(seed=seed)
        total = 0
        for number, agent in enumerate(env.agents):
            env.action_space(agent).seed(4 * seed + number)
        while env.agents:
            seen, rewards, *_ = env.step({a: env.action_space(a).sample() for a in env.agents})
            assert all(env.observation_space(agent).contains(seen[agent]) for agent in seen)
            total += sum(rewards.values())
        assert total == pytest.approx(2)


def test_it_is_the_same_game_and_shows_no_rival():
    play({"robot_0": "bot:idle", "robot_1": "bot:idle"}, seed=5, max_turns=1, out="out")
    start = records.lines("out")[0]["start"]["robots"]
    env = parallel_env()
    seen, _ = env.reset(seed=5)
    for agent, robot in start.items():
        x, y = map(int, robot["at"].split(","))
        assert np.argwhere(seen[agent]["board"]).tolist() == [[0, y, x]]

    x, y = map(int, start["robot_1"]["at"].split(","))
    seen, *_ = env.step({"robot_0": [2, 0, x, y, 4], "robot_1": STAY})
    assert seen["robot_0"]["board"][4, y, x] == seen["robot_0"]["robot"][4] == 1
    assert seen["robot_1"]["robot"][[0, 5]].tolist() == pytest.approx([0.51, 0.5])
    _, rewards, ended, cut, _ = env.step({"robot_0": [2, 0, x, y, 9], "robot_1": STAY})
    assert rewards == {"robot_0": 1, "robot_1": 0} and all(ended.values()) and not any(cut.values())


def test_the_turn_limit_truncates():
    env = parallel_env(max_turns=1)
    env.reset()
    _, rewards, ended, cut, _ = env.step(dict.fromkeys(env.agents, STAY))
    assert [list(each.values()) for each in (rewards, ended, cut)] == [
        [0.5] * 2,
        [False] * 2,
        [True] * 2,
    ]


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="players"):
        parallel_env(1)
    env = parallel_env()
    env.reset()
    with pytest.raises(ValueError, match="robot_1 needs an action"):
        env.step({"robot_0": STAY, "robot_1": [9] * 5})


def test_bots_can_be_the_opponents():
    env = parallel_env(against=["bot:sniper"], max_turns=50)
    parallel_api_test(env, num_cycles=100)
    seen, _ = env.reset(seed=7)
    assert list(seen) == env.possible_agents == ["robot_0"] and seen["robot_0"]["robot"][3] == 1
    while env.agents:
        _, rewards, ended, *_ = env.step({"robot_0": STAY})
    assert (rewards, ended) == ({"robot_0": 0}, {"robot_0": True})
    with pytest.raises(InputError, match="no such bot"):
        parallel_env(against="bot:nobody")
