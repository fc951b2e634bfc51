"""`Match` as an environment for training."""

from copy import deepcopy
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from robotwars_agents import InputError, Match, Warrior, compare, match_graph, play
from tests.support import records
from tests.support.own_games import NIM

MOVES = ["STAY", "Action: MOVE north", "ATTACK 2,2 3", "Hmm.", "DEFEND 0", "PASS", "up", "take 1"]


def policy(system, prompt):
    """It hangs on every byte of the prompts, keeps notes, and is often invalid."""
    digest = sha256((system + prompt).encode()).digest()
    return f"Notes: {digest[1]}\n{MOVES[digest[0] % len(MOVES)]}"


def is_legal(match, reply):
    try:
        deepcopy(match).step({"me": reply})
    except InputError:
        return False
    return True


def played(match):
    """Its prompts, and its rewards without the penalties for invalid replies."""
    prompts, rewards = [], []
    while not match.ranks:
        prompts.append([message["content"] for message in match.messages("me")])
        reply = policy(*prompts[-1])
        is_invalid = not is_legal(match, reply)
        match.answer({"me": reply})
        rewards.append(match.rewards["me"] + is_invalid)
    return prompts, rewards


@pytest.mark.slow
@pytest.mark.parametrize("game", ["robotwars", "botbattle", "rockwar", "nim.py"])
def test_one_policy_gets_the_same_prompts_and_results_as_in_a_comparison(write, provider, game):
    write("nim.py", NIM), write("nim.yaml", "game: nim\nmatches: 1")
    options = {"suite": {"robotwars": "hard", "nim.py": "nim.yaml"}.get(game, game), "game": game}
    options |= {"max_turns": 6} if game in ("botbattle", "rockwar") else {}
    keys = {"notes": 20} | ({"memory": 2} if game == "nim.py" else {})
    provider.script = lambda call: policy(call.system, call.report)
    compare(
        Warrior("Win.", model="openai/m", **keys),
        "bot:random",
        max_pairs=5,
        seed=1,
        out="out",
        **options,
    )
    folders = [each for each in Path("out/matches").iterdir() if records.lines(each, "reply")]
    assert len(folders) == 5
    for folder in folders:
        setup, *_, end = records.lines(folder)
        [seat] = (each for each in setup["players"] if each["id"] in setup["scored"])
        match = Match({"me": Warrior("Win.", **keys)}, seed=setup["seed"], **options)
        prompts, rewards = played(match)
        assert prompts == [[seat["system"], r["report"]] for r in records.lines(folder, "reply")]
        assert list(match.ranks.values()) == list(end["ranks"].values())
        assert sum(rewards) == pytest.approx(match.scores["me"] - (end["luck"] or 0), abs=1e-5)
        assert game != "nim.py" or not any(rewards[:-1])


def test_an_unreadable_reply_is_asked_again_and_then_penalised():
    match = Match(["me", "bot:idle"], suite="hard", seed=1)
    match.answer({"me": "I wonder."})
    assert (match.turn, match.rewards) == (1, {"me": -1})
    assert "Your previous reply" in match.messages("me")[1]["content"]
    match.answer({"me": None})
    assert match.ranks or "your reply was invalid" in match.messages("me")[1]["content"]


@pytest.mark.parametrize("options", [{"suite": "hard"}, {"suite": "hard", "reask": 0}, {"life": 9}])
@pytest.mark.parametrize("nonsense", ["I like turtles", "", "<think>Hm", "DEFEND 0"])
def test_an_invalid_reply_earns_less_than_any_legal_move(options, nonsense):
    match = Match(["me", "bot:champion"], seed=4, **options)

    def earned(reply):
        twin = deepcopy(match)
        twin.answer({"me": reply})
        return twin.rewards["me"]

    for _ in range(2):  # The first reward also holds the value of the opening.
        assert earned(nonsense) < min(map(earned, match.legal_actions("me")[::25]))
        match.step({"me": "STAY"})


def test_a_numpy_integer_is_a_seed():
    seed, bots = np.int64(4), ["bot:random", "bot:hunter"]
    assert Match(["me"], suite="hard", seed=seed).state == Match(["me"], suite="hard", seed=4).state
    assert play(bots, seed=np.uint32(4), out="out").players == play(bots, seed=4).players
    assert match_graph(bots).invoke({"seed": seed})["result"]["seed"] == 4
    assert compare(*bots, seed=seed, max_pairs=1, out="ab").seed == 4
    with pytest.raises(InputError, match="whole number"):
        Match(["me"], suite="hard", seed=np.float64(4.5))


def test_a_blunder_earns_less_than_a_sound_move():
    match = Match(["me", "bot:champion"], suite="hard", seed=4)
    match.step({"me": "STAY"})
    sound, view = deepcopy(match), match.observe("me")
    sound.answer({"me": "STAY"})
    match.answer({"me": f"ATTACK {view.at} {view.life}"})
    assert match.rewards["me"] < -0.2 < sound.rewards["me"]


def test_with_two_players_only_the_one_that_is_asked_again_must_act():
    match = Match(["a", "b"], max_turns=1)
    match.answer({"a": "STAY", "b": "Hmm."})
    assert match.to_act == ["b"] and match.rewards == {"a": 0, "b": -1}
    with pytest.raises(InputError, match=r"each player to act \(b\)"):
        match.answer({"a": "STAY", "b": "STAY"})
    match.answer({"b": "STAY"})
    assert match.rewards == match.scores == {"a": 0.5, "b": 0.5}
