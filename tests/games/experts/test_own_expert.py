"""A user's game gets an expert from `move_values` or `imagine`, and never from an old helper."""

import os
from pathlib import Path

import pytest

from robotwars_agents import InputError, Match, evaluate, explain, play
from tests.support.own_games import IMAGINE, NIM, SOLVER, nim_with
from tests.support.shared import ROOT

GAME = "--game", "nim.py"
BOTS = "-w", "bot:random", "-w", "bot:random"


def always_one(view):
    return "take 1"


either = pytest.mark.parametrize("members", [IMAGINE, SOLVER], ids=["imagine", "move_values"])


@either
def test_either_gives_an_expert(write, members):
    game = write("nim.py", nim_with(members))
    assert play(["bot:expert", always_one], game=game, seed=0).winner == "expert"


@either
def test_either_gives_a_review(write, members):
    game = write("nim.py", nim_with(members))
    play({"slow": always_one, "sharp": "bot:expert"}, game=game, seed=1, out="out")
    slow, sharp = explain("out", game=game).entrants
    [losing] = slow.losing_moves
    assert (losing.examples[0].turn, losing.chances, losing.better) == (1, (1, 0), "take 2")
    assert losing.is_certain and losing.line[0] == ("sharp", "take 1")
    assert [(each.kind, each.count) for each in slow.mistakes] == [("missed_win", 1)]
    assert slow.patterns[0].how == "a proved blunder, early in a match"
    assert slow.patterns[0].examples == losing.examples
    assert not (sharp.mistakes or sharp.leaks or sharp.costliest_moves)


def test_a_match_that_was_lost_from_the_start_is_not_blamed_on_the_player(write):
    game = write("nim.py", nim_with(SOLVER))
    play({"first": "bot:expert", "second": "bot:expert"}, game=game, seed=2, out="out")
    [pattern] = explain("out", game=game).entrants[0].patterns
    assert pattern.how == "no error that the expert can find"


def test_the_search_runs_in_other_processes_and_is_given_only_the_observation(write):
    spy = "def imagine(self, seen, random):\n    import os\n"
    spy += f"    print(os.getpid(), seen, file=open({str(Path('seen').absolute())!r}, 'a'))\n"
    game = write("nim.py", nim_with(spy + IMAGINE.partition("\n")[2]))
    play(["bot:random", "bot:random"], game=game)
    Path("seen").unlink()  # Loading the game has tried it here, once and for all.
    play(["bot:expert", "bot:expert"], game=game, seed=0)
    searches = [line.split(" ", 1) for line in Path("seen").read_text().splitlines()]
    assert os.getpid() not in [int(process) for process, _ in searches]
    assert {seen for _, seen in searches} == {f"{{'left': {n}}}" for n in range(1, 8)}


HELPERS = {
    "move_values should take (self, observation)": "def move_values(self, state, player): pass",
    "move_values should return a dict": "def move_values(self, seen): return [1, 2]",
    "left out 'take 2'": "def move_values(self, seen): return {'take 1': 1}",
    "from 0 to 1, not 3": "def move_values(self, seen): return {'take 1': 1, 'take 2': 3}",
    "move_values raised KeyError": "def move_values(self, state): return state['moves']",
    "imagine should take (self, observation, random)": "def imagine(self, state): pass",
    "imagine should take": "imagine = True",
    "has the same observation": IMAGINE.replace('seen["left"]', "5"),
    "a state from imagine raised KeyError": "def imagine(self, seen, random): return seen",
    "estimate should take (self, state, player)": IMAGINE + "def estimate(self, state): pass",
    "estimate should give chances from 0 to 1": IMAGINE + "def estimate(self, s, p): return -4",
    "has a bot called expert": SOLVER + "bots = {'expert': lambda seen, legal, random: legal[0]}",
}


@pytest.mark.parametrize("named", HELPERS)
def test_a_helper_with_such_a_name_is_named_and_not_used(rwars, write, named):
    write("nim.py", nim_with(HELPERS[named]))
    done = rwars("eval", *GAME, "-w", "bot:random", "--matches", 2, "--json")
    [warning] = done.lines("warning: ")
    assert named in warning and "rename it" in warning
    assert (done.code, done.json["leaderboard"][0]["move_cost"]) == (0, None)
    assert named in done.json["findings"][0]["notes"][0]
    with pytest.raises(InputError, match="rename it"):
        evaluate("bot:random", suite="ladder", game="nim.py")


def test_a_helper_called_estimate_is_left_alone_in_a_game_with_no_imagine(rwars, write):
    write("nim.py", nim_with("def estimate(self): raise NotImplementedError"))
    assert rwars("run", *GAME, *BOTS).lines("warning: ") == []


LATER = {
    "has the same observation": IMAGINE.replace('seen["left"]', 'max(3, seen["left"])'),
    "imagine is not repeatable": IMAGINE.replace("0}", '0, "x": __import__("random").random()}'),
    "drew nothing from `random`": IMAGINE
    + "def start(self, players, seed):\n    return super().start(players, seed) | {'trap': 1}\n"
    "def ranks(self, state):\n    left = state['left'] > 2 * state.get('trap', 0)\n"
    "    return super().ranks(state | {'left': left})",
    "move_values is not repeatable": SOLVER.replace(
        "% 3 == 0", '* 0 + __import__("random").random()'
    ),
    "move_values should take": "def move_values(self): pass",
}


@pytest.mark.parametrize("named", LATER)
def test_check_tries_them_all_through_a_match(rwars, write, named):
    done = rwars("check", "--game", write("nim.py", nim_with(LATER[named])))
    assert done.code == 2 and named in done.err.splitlines()[0]


def test_an_expert_that_fails_in_play_stops_the_match_and_in_a_review_spares_the_scores(
    rwars, write
):
    write("nim.py", nim_with(SOLVER.replace("% 3 == 0", '% 3 // (seen["left"] > 4) / 2')))
    stopped = rwars("run", *GAME, "-w", "bot:expert", "-w", "bot:expert", "--json")
    assert stopped.json["status"] == "stopped" and "raised ZeroDivisionError" in stopped.err
    done = rwars("eval", *GAME, "-w", "bot:random", "--matches", 2, "--json")
    assert (done.code, done.json["matches"]) == (0, 2)
    assert "The scores stand, but the review failed" in done.json["notes"][-1]


def test_an_expert_that_kills_its_process_stops_the_match_and_the_next_one_plays(write):
    dying = SOLVER.replace(
        "    return", '    seen["left"] == 3 and __import__("os")._exit(1)\n    return'
    )
    stopped = play(["bot:expert"] * 2, game=write("nim.py", nim_with(dying)), seed=0)
    assert (
        stopped.status == "stopped" and "process failed: it ended with the code 1" in stopped.reason
    )
    assert play(["bot:expert"] * 2, game=write("other.py", nim_with(SOLVER)), seed=0).winner


def test_a_game_with_no_expert_is_never_said_to_have_been_searched_for_mistakes(rwars, write):
    write("nim.py", NIM), rwars("run", *GAME, *BOTS, "--out", "out")
    said = rwars("explain", "out", *GAME).out
    assert "No mistake can be proved" not in said and "give it move_values or imagine" in said
    assert "move_values or imagine" in rwars.refusal("run", *GAME, "-w", "bot:level-3", *BOTS[:2])


def test_each_decision_earns_its_change_in_chances(write):
    game = write("nim.py", nim_with(SOLVER))
    match, rewards = Match({"a": None, "b": None}, game=game, seed=0), []
    for action in "take 1", "take 1", "take 1", "take 1", "take 1", "take 2":
        match.step({match.to_act[0]: action})
        rewards.append(list(match.rewards.values()))
    # From 7, the first is winning until its second move, and the other from then on.
    assert rewards == [[1, 0], [0, 0], [-1, 0], [0, 1], [0, 0], [0, 0]]
    assert match.scores == {"a": 0, "b": 1}


@pytest.mark.slow
def test_stockfish_is_the_expert_of_the_chess_example(rwars):
    game, moves = ("--game", ROOT / "examples" / "chess_game.py"), "f3\ne5\ng4\nQh4\n"
    people = "-w", "human", "-w", "human"
    played = rwars("run", *game, *people, "--out", "out", "--json", stdin=moves.encode())
    assert (played.json["turns"], played.lines("warning: ")) == (4, [])
    white, black = rwars("explain", "out", *game, "--json").json["entrants"]
    [losing] = white["losing_moves"]
    assert (losing["examples"][0]["action"], losing["is_certain"]) == ("g4", True)
    assert [move for _, move in losing["line"]] == ["Qh4#"] and not black["mistakes"]
    bots = "-w", "bot:random", "-w", "bot:expert", "--seed", 1, "--set", "depth=4"
    result = rwars("run", *game, *bots, "--json").json
    assert result["winner"] == "expert" and result["turns"] < 100
