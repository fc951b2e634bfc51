import json

import pytest
from langgraph.pregel import Pregel

from robotwars_agents import Game, play
from robotwars_agents.players.bots.builtin import BotEntrant
from tests.support import records


@pytest.fixture
def graphs(monkeypatch):
    """Each graph that a match runs, with every state that it went through."""
    runs = []

    async def watched(graph, state, config):
        states = [each async for each in graph.astream(state, config, stream_mode="values")]
        runs.append((graph, states))
        return states[-1]

    monkeypatch.setattr(Pregel, "ainvoke", watched)
    return runs


def stay(view):
    return "STAY"


class Countdown(Game):
    """A sequential game in which a player may act twice running."""

    name, rules = "countdown", "Say GO."

    def start(self, players, seed):
        return 5

    def to_act(self, left):
        return ["a" if left % 3 else "b"]

    def observe(self, left, player):
        return left

    def legal_actions(self, left):
        return ["GO"]

    def step(self, left, actions):
        return left - 1

    def ranks(self, left):
        return None if left else {"a": 1, "b": 1}


def test_there_is_a_named_node_per_warrior_and_one_engine(graphs):
    play({"ann": stay, "bob": stay, "idle": "bot:idle"}, max_turns=1)
    drawn = graphs[0][0].get_graph()
    assert set(drawn.nodes) == {"__start__", "engine", "ann", "bob", "__end__"}
    edges = {(edge.source, edge.target) for edge in drawn.edges}
    assert {("engine", "ann"), ("ann", "engine"), ("engine", "bob"), ("bob", "engine")} <= edges


def test_ids_that_langgraph_reserves_get_nodes_too():
    result = play(dict.fromkeys(["engine", "__end__", "a:b", "a|b", "moves"], stay), max_turns=1)
    assert [player.decisions for player in result.players.values()] == [1] * 5


def test_the_state_is_json_that_does_not_grow_and_a_node_gets_only_its_own_view(graphs):
    names = []
    play({"ann": lambda view: names.append(view.name) or "STAY", "bob": stay}, max_turns=90)
    [(_, history)] = graphs
    assert json.loads(json.dumps(history)) == history
    assert len(json.dumps(history[-3])) == len(json.dumps(history[-101]))
    assert names == ["ann"] * 90


@pytest.mark.parametrize("in_nodes", [True, False])
def test_bots_play_the_same_match_with_the_graph_as_without(monkeypatch, graphs, in_nodes):
    bots = ["bot:hunter", "bot:random", "bot:settler", "bot:ghost"]
    play(bots, seed=3, max_turns=60, out="loop")
    monkeypatch.setattr(BotEntrant, "needs_graph", True)
    monkeypatch.setattr(BotEntrant, "is_instant", not in_nodes)
    play(bots, seed=3, max_turns=60, out="graph")
    assert records.lines("loop")[1:] == records.lines("graph")[1:]
    assert len(records.lines("loop", "step")) > 5 and len(graphs) == 1


def test_a_sequential_game_asks_only_who_must_act():
    asked = []

    def player(name):
        return lambda left: asked.append((name, left)) or "GO"

    assert play({"a": player("a"), "b": player("b")}, game=Countdown).status == "finished"
    assert asked == list(zip("aabaa", range(5, 0, -1), strict=True))
