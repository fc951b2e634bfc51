import asyncio
import json

import pytest

from robotwars_agents import play
from robotwars_agents.games.protocol import Decision, Outcome
from robotwars_agents.games.registry import load_game
from robotwars_agents.match import graph, match
from robotwars_agents.match.graph import build_graph
from tests.support import records


class Driver:
    def __init__(self, game, action):
        self.game, self.action, self.seen = game, action, []

    def goes_on(self, position, players):
        return not self.game.outcome(position)

    async def decide(self, player, step, observation, memory):
        self.seen.append((player, observation, memory))
        return Decision(self.action), (memory or 0) + 1

    def settle(self, step, position, decisions):
        return self.game.settle(position, decisions)[0]


class Countdown:
    """A sequential game in which a player may act twice running."""

    name = "countdown"

    def to_act(self, left):
        return ["a" if left % 3 else "b"]

    def observe(self, left, player):
        return left

    def settle(self, left, decisions):
        assert list(decisions) == self.to_act(left)
        return left - 1, []

    def outcome(self, left):
        return None if left else Outcome(None, "done", {}, "")


def states(driver, players, position):
    async def stream():
        start = {"steps": 0, "position": position, "memories": {}, "moves": {}}
        built, config = build_graph(driver, players), {"recursion_limit": 1000}
        return [state async for state in built.astream(start, config, stream_mode="values")]

    return asyncio.run(stream())


def test_there_is_a_named_node_per_warrior_and_one_engine():
    drawn = build_graph(Driver(load_game(None, {}), "STAY"), ["ann", "bob"]).get_graph()
    assert set(drawn.nodes) == {"__start__", "engine", "ann", "bob", "__end__"}
    edges = {(edge.source, edge.target) for edge in drawn.edges}
    assert {("engine", "ann"), ("ann", "engine"), ("engine", "bob"), ("bob", "engine")} <= edges


def test_ids_that_langgraph_reserves_get_nodes_too():
    players = ["engine", "__end__", "a:b", "a|b", "moves"]
    game = load_game(None, {"max_turns": 1})
    assert len(states(Driver(game, "STAY"), players, game.start(players, 1))[-1]["memories"]) == 5


def test_the_state_is_json_that_does_not_grow_and_a_node_gets_only_its_own_view():
    game = load_game(None, {"max_turns": 90})
    driver, start = Driver(game, "STAY"), game.start(["ann", "bob"], 1)
    history = states(driver, ["ann", "bob"], start)
    assert json.loads(json.dumps(history)) == history
    assert len(json.dumps(history[-3])) == len(json.dumps(history[-101]))
    assert driver.seen[0] == ("ann", game.observe(start, "ann"), None)
    assert driver.seen[-1][2] == 89


@pytest.mark.parametrize("in_nodes", [True, False])
def test_bots_play_the_same_match_with_the_graph_as_without(monkeypatch, in_nodes):
    if in_nodes:
        monkeypatch.setattr(
            graph, "build_graph", lambda driver, players, _: build_graph(driver, players)
        )
    bots = ["bot:hunter", "bot:random", "bot:settler", "bot:ghost"]
    play(bots, seed=3, max_turns=60, out="loop")
    monkeypatch.setattr(match, "play_in_loop", match._play_graph)
    play(bots, seed=3, max_turns=60, out="graph")
    assert records.lines("loop")[1:] == records.lines("graph")[1:]
    assert len(records.lines("loop", "step")) > 5


def test_a_sequential_game_asks_only_who_must_act():
    driver = Driver(Countdown(), "GO")
    assert states(driver, ["a", "b"], 5)[-1]["memories"] == {"a": 4, "b": 1}
    assert [(player, left) for player, left, _ in driver.seen] == list(
        zip("aabaa", range(5, 0, -1), strict=True)
    )
