"""Payoffs, shared wins and numeric figures in a user's game."""

import csv
import json
import re
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from robotwars_agents import Match, compare, evaluate, explain, play
from tests.support import records
from tests.support.own_games import nim_with
from tests.support.shared import DATA, holds

# The first player takes a share. The second would rank higher by refusing, and be paid nothing.
SPLIT = """from robotwars_agents import Game


class Split(Game):
    name = "split"
    rules = "One takes some of ten, and the other agrees or refuses."
    max_players = 2
    bots = {
        "fair": lambda seen, actions, random: "agree" if seen["moves"] else "take 5",
        "greedy": lambda seen, actions, random: "agree" if seen["moves"] else "take 8",
        "spiteful": lambda seen, actions, random: "refuse" if seen["moves"] else "take 5",
    }
    figures = {
        "taken": lambda seen, action: None if seen["moves"] else int(action[-1]),
        "agrees": lambda seen, action: action == "agree" if seen["moves"] else None,
    }

    def start(self, players, seed):
        return {"players": players, "moves": []}

    def to_act(self, state):
        return [state["players"][len(state["moves"])]]

    def observe(self, state, player):
        return state

    def legal_actions(self, seen):
        return ["refuse", "agree"] if seen["moves"] else ["take 5", "take 8"]

    def step(self, state, actions):
        return state | {"moves": [*state["moves"], *actions.values()]}

    def ranks(self, state):
        if len(state["moves"]) < 2:
            return None
        scores = self.scores(state)
        return {p: 1 if scores[p] == max(scores.values()) else 2 for p in scores}

    def scores(self, state):
        taken, answer = state["moves"]
        shares = (int(taken[-1]) / 10, (10 - int(taken[-1])) / 10) if answer == "agree" else (0, 0)
        return dict(zip(state["players"], shares))

    def imagine(self, seen, random):
        return seen
"""
GREEDY = "eval", "--game", "split.py", "-w", "bot:greedy", "--against", "bot:fair", "--matches", 4
ALL_WIN = """def ranks(self, state):
    return None if state["left"] else dict.fromkeys(state["players"], 1)
"""


@pytest.fixture
def split(write):
    return write("split.py", SPLIT)


def scores(result):
    return [each.score for each in result.players.values()]


@pytest.fixture
def deal(once, rwars, split):
    def make():
        return rwars("run", "--game", split, "-w", "bot:fair", "-w", "bot:greedy", "--out", "out")

    return once(make)


def test_a_deal_is_shown_as_payoffs_and_not_called_a_draw(deal):
    assert "Payoffs: fair 0.50, greedy 0.50." in deal.out and "draw" not in deal.out
    assert re.search(r"Player +Payoff", deal.out)
    assert records.lines("out")[-1]["payoffs"] == {"fair": 0.5, "greedy": 0.5}


def test_a_breakdown_pays_nothing(split):
    assert scores(play(["bot:fair", "bot:spiteful"], game=split)) == [0, 0]


def test_examples_are_told_of_the_payoff_and_scored_by_it(deal, rwars, split):
    chats = rwars("export", "out", "--as", "chat", "--game", split).out.splitlines()
    assert [json.loads(chat)["score"] for chat in chats] == [0.5, 0.5]
    assert "Your score is your own payoff" in chats[0] and "outrank" not in chats[0]


@pytest.fixture
def gated(once, rwars, split):
    def make():
        return rwars(*GREEDY, "--fail-under", 0.7, "--out", "out")

    return once(make)


def test_a_gate_uses_the_payoff(gated):
    assert gated.code == 3 and "scores 0.650, under 0.7" in gated.err


def test_a_report_speaks_of_payoffs_and_not_of_ranks(gated):
    assert re.search(r"Entrant +Payoff", gated.out) and "Score" not in gated.out
    assert "mean payoff" in gated.out and "outrank" not in gated.out


def test_a_figure_is_shown_as_a_mean_or_as_a_share(gated):
    assert re.search(r"taken +8\.00\n", gated.out) and re.search(r"agrees +100%\n", gated.out)


def test_means_matchups_and_rows_use_the_payoff(gated):
    [card] = json.loads(Path("out/summary.json").read_text())["leaderboard"]
    assert card["score"] == card["matchups"]["fair"]["score"] == pytest.approx(0.65)
    rows = csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines())
    assert Counter(row["score"] for row in rows) == {"0.8": 2, "0.2": 2, "0.5": 4}


def test_an_explanation_opens_with_the_mean_payoff(gated, split):
    [greedy, *_] = explain("out", game=split).entrants
    assert greedy.sentence.startswith("Mean payoff 0.65. Won 2,")


def test_a_baseline_is_compared_by_payoff(gated, rwars):
    assert rwars(*GREEDY, "--baseline", "out", "--json").json["baseline"][0]["difference"] == 0


def test_the_verdict_goes_to_the_better_paid_and_not_the_better_ranked(split):
    result = compare("bot:spiteful", "bot:fair", game=split, against="bot:greedy", seed=1)
    assert result.verdict == "b" and result.b.score - result.a.score < 0.2


def test_the_search_plays_for_the_payoff_and_the_rewards_add_up_to_it(split):
    assert scores(play(["bot:greedy", "bot:expert"], game=split)) == [0.8, 0.2]
    match = Match(["bot:greedy", "me"], game=split)
    match.step({"me": "agree"})
    assert match.scores["me"] == match.rewards["me"] == 0.2


def test_a_forfeit_is_scored_by_ranks_and_the_result_says_so(split):
    result = play({"a": "bot:fair", "b": lambda view: "nonsense"}, game=split)
    assert (scores(result), result.ending) == ([1, 0], "forfeit")
    notes = evaluate("bot:fair", game=split, against=lambda view: "nonsense", matches=2).notes
    assert any(note.startswith("A forfeit ended 2 matches before") for note in notes)
    play({"a": "bot:fair", "b": lambda view: "nonsense"}, game=split, out="out")
    assert [each.sentence for each in explain("out").entrants] == [
        "Won 1, lost 0.",
        "Won 0, lost 1.",
    ]


def test_a_run_that_stops_before_any_payoff_says_why(rwars, split):
    stopped = rwars("eval", "--game", split, "-w", "cmd:false", "--retry-for", 0, "--out", "out")
    assert "false" in stopped.stop()
    assert rwars("explain", "out", "--game", split).code == 0


def test_a_tournament_has_no_ratings_and_plays_each_seed_from_every_seat(split, write):
    write("t.yaml", "game: split\nformat: tournament\nmatches: 4")
    bots = ["bot:fair", "bot:greedy", "bot:spiteful"]
    result = evaluate(bots, game=split, suite="t.yaml", out="out")
    assert [(card.id, card.rating) for card in result.leaderboard[:1]] == [("greedy", None)]
    rows = list(csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines()))
    assert set(Counter((row["seed"], row["player"]) for row in rows).values()) == {2}
    assert len({(row["seed"], row["player"], row["seat"]) for row in rows}) == len(rows) == 12


def test_several_players_win_together(rwars, write):
    ranks = "{p: 1 + (p == state['players'][0]) for p in state['players']}"
    game = write(
        "g.py", nim_with(f"def ranks(self, state):\n    return None if state['left'] else {ranks}")
    )
    done = rwars("run", "--game", game, *["-w", "bot:random"] * 3, "--out", "out")
    assert "random-2 and random-3 win together" in done.out
    result = rwars("replay", "out", "--game", game, "--json").json
    assert holds(
        result, {"winner": None, "winners": ["random-2", "random-3"], "ending": "shared_win"}
    )
    explained = rwars("explain", "out", "--game", game).out
    assert explained.count("Won 1 (1 together with others), drew 0") == 2
    assert "beaten by players who won together" in explained


@pytest.mark.parametrize(
    ("payoff", "ending", "winners"),
    [(None, "draw", 0), (0.5, "equal_ranks", 0), (1, "shared_win", 2)],
)
def test_players_who_all_rank_equal_have_won_only_with_the_full_payoff(
    write, payoff, ending, winners
):
    paid = f"def scores(self, state):\n    return dict.fromkeys(state['players'], {payoff})"
    result = play(
        ["bot:random"] * 2, game=write("g.py", nim_with(ALL_WIN + (paid if payoff else "")))
    )
    assert (result.ending, len(result.winners)) == (ending, winners)


@pytest.mark.parametrize(
    ("helper", "problem"),
    [
        ("def scores(self):\n    return 1", "scores should take (self, state)"),
        ("scores = {'a': 1}", "scores should take (self, state)"),
        ("def scores(self, state):\n    return dict.fromkeys(state['players'], 7)", "from 0 to 1"),
        ("def scores(self, state):\n    return [0, 1]", "from 0 to 1"),
        ("def audience(self):\n    return 1", "audience should take (self, state, player)"),
        ("def audience(self, state, player):\n    return 'crowd'", "a list of player ids"),
        ("def talk(self):\n    return 1", "talk should be a number"),
        ("talk = True", "talk should be a number"),
    ],
)
def test_an_older_helper_of_another_shape_is_named_and_not_used(rwars, write, helper, problem):
    game = write("g.py", nim_with(helper))
    done = rwars("run", "--game", game, "-w", "bot:random", "-w", "bot:random", "--json")
    assert sorted(each["score"] for each in done.json["players"].values()) == [0, 1]
    [warning] = done.lines("warning: ")
    assert problem in warning and "rename it" in warning
    assert problem in rwars.refusal("check", "--game", game)


def test_talk_under_a_broken_audience_stops_the_match_and_reaches_nobody(write, provider):
    provider.script = lambda call: "Say: psst\nAction: take 1"
    game = write("g.py", nim_with("talk = 9\ndef audience(self):\n    return []"))
    result = play(game=game, model="openai/m")
    assert "audience should take" in result.reason and len(provider.calls) == 1


def test_a_payoff_that_is_out_of_range_later_stops_the_match(write):
    paid = "def scores(self, s):\n    return {p: 2 * (p == 'random') for p in s['players']}"
    result = play(["bot:random"] * 2, game=write("g.py", nim_with(paid)))
    assert result.status == "stopped" and "a payoff from 0 to 1" in result.reason


def test_a_released_folder_keeps_its_scores_though_its_helper_is_called_scores(rwars, home):
    with tarfile.open(DATA / "own-game-0.2.0.tar.xz") as archive:
        archive.extractall(home, filter="data")
    [then] = json.loads(Path("finished.json").read_text())["leaderboard"]
    command = "eval", "--game", "race.py", "-w", "bot:random", "--matches", 6, "--json"
    replayed = rwars("replay", "finished", "--game", "race.py", "--json").json
    for result in replayed, rwars(*command, "--out", "finished").json:
        [now] = result["leaderboard"]
        assert (now["score"], now["interval"]) == (then["score"], then["interval"])
        assert "shared_win" in result["balance"]["endings"]
    gated = rwars(*command, "--baseline", "finished").json
    assert gated["baseline"][0]["difference"] == 0 and "scores go by rank" in str(gated["notes"])
    [card] = rwars(*command).json["leaderboard"]
    assert 0.1 <= card["score"] <= 0.2 < then["score"] and card["invalid_rate"] == 0
