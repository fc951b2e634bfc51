import asyncio
import json
import signal
import threading
from dataclasses import asdict
from itertools import count
from typing import TypedDict

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph

from robotwars_agents import InputError, match_graph, play
from tests.support.command import holding
from tests.support.players import Scripted

PEACE = ["bot:idle", "bot:settler"]
FIGHT = ["bot:hunter", "bot:random", "bot:ghost"]
TIGHT = {"recursion_limit": 5}


class Host(TypedDict, total=False):
    seed: int
    result: dict
    position: str  # The match has a key of this name too.


def parent_of(graph, checkpointer=None):
    return StateGraph(Host).add_node("match", graph).add_edge(START, "match").compile(checkpointer)


def in_tool(graph):
    @tool
    def match(seed: int) -> dict:
        """Plays."""
        return graph.invoke({"seed": seed})

    return match


async def in_running_loop(graph, given):
    return graph.invoke(given, TIGHT)


WAYS = {
    "invoke": lambda g, given: g.invoke(given, TIGHT),
    "ainvoke": lambda g, given: asyncio.run(g.ainvoke(given, TIGHT)),
    "stream": lambda g, given: list(g.stream(given, TIGHT))[-1]["engine"],
    "batch": lambda g, given: g.batch([given], TIGHT)[0],
    "abatch": lambda g, given: asyncio.run(g.abatch([given]))[0],
    "subgraph": lambda g, given: parent_of(g).invoke(given, TIGHT),
    "awaited subgraph": lambda g, given: asyncio.run(parent_of(g).ainvoke(given, TIGHT)),
    "pipe": lambda g, given: (RunnableLambda(dict) | g | dict).invoke(given),
    "streamed pipe": lambda g, given: next((RunnableLambda(dict) | g | dict).stream(given)),
    "tool": lambda g, given: in_tool(g).invoke(given),
    "running loop": lambda g, given: asyncio.run(in_running_loop(g, given)),
    "with_config": lambda g, given: g.with_config(TIGHT).invoke(given),
    "compiled again": lambda g, given: g.builder.compile().invoke(given, TIGHT),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("turns", [30, pytest.param(500, marks=pytest.mark.slow)])
def test_every_way_of_running_it_gives_what_play_does(way, turns):
    result = WAYS[way](match_graph(["bot:idle"] * 2, max_turns=turns), {"seed": 7})["result"]
    assert result == asdict(play(["bot:idle"] * 2, seed=7, max_turns=turns))
    assert result["turns"] == turns


def test_a_batch_plays_each_seed_on_its_own():
    given = [{"seed": seed} for seed in range(6)]
    graph = match_graph(FIGHT, max_turns=40)
    expected = [{"result": asdict(play(FIGHT, max_turns=40, **each))} for each in given]
    assert graph.batch(given) == asyncio.run(graph.abatch(given)) == expected


def test_the_seed_is_the_inputs_else_the_graphs_else_drawn():
    fixed, free = match_graph(PEACE, seed=3, max_turns=1), match_graph(PEACE, max_turns=1)
    assert [fixed.invoke(given)["result"]["seed"] for given in ({}, {"seed": 0})] == [3, 0]
    assert len({free.invoke({})["result"]["seed"] for _ in range(3)}) == 3
    with pytest.raises(InputError, match="whole number"):
        free.invoke({"seed": "seven"})


def test_its_input_and_output_are_small_and_typed():
    graph = match_graph(PEACE, max_turns=2)
    assert list(graph.get_input_jsonschema()["properties"]) == ["seed", "personalities"]
    output = graph.get_output_jsonschema()
    result = graph.invoke({})["result"]
    assert list(output["properties"]) == ["result"]
    assert list(output["$defs"]["MatchResult"]["properties"]) == list(result)
    assert list(output["$defs"]["PlayerResult"]["properties"]) == list(result["players"]["idle"])


def test_it_leaves_a_hosts_key_of_the_same_name_alone():
    graph = match_graph(PEACE, max_turns=2)
    assert parent_of(graph).invoke({"position": "mine"})["position"] == "mine"


def test_its_drawing_has_a_node_per_warrior():
    drawn = match_graph({"mine": Scripted(), "a:b": "bot:idle", "seed": "bot:idle"}).get_graph()
    assert set(drawn.nodes) == {"__start__", "engine", "mine", "a_b", "seed", "__end__"}
    edges = {(edge.source, edge.target) for edge in drawn.edges}
    there = {("engine", node) for node in ("mine", "a_b", "seed")}
    assert edges == there | {e[::-1] for e in there} | {
        ("__start__", "engine"),
        ("engine", "__end__"),
    }
    assert "mine" in drawn.draw_mermaid()


def test_it_streams_an_event_for_each_decision_and_each_turn():
    mine = Scripted(script=lambda _: "<think>hm</think>DEFEND 0")
    graph = match_graph({"mine": mine, "rival": "bot:idle"}, max_turns=3)
    events = list(graph.stream({"seed": 1}, stream_mode="custom"))
    assert [(e["type"], e["turn"]) for e in events] == [
        (kind, turn) for turn in (1, 2, 3) for kind in ("decision", "decision", "turn")
    ]
    first = next(event for event in events if event.get("player") == "mine")
    assert (first["invalid"], first["reasoning"], first["action"]) == ("illegal", "hm", None)
    assert {event["type"] for event in events[2]["events"]} == {"fumbled", "rested"}
    nested = parent_of(graph).stream({"seed": 1}, stream_mode="custom", subgraphs=True)
    assert sorted(json.dumps(event) for _, event in nested) == sorted(map(json.dumps, events))


@pytest.mark.parametrize("way", ["invoke", "ainvoke"])
def test_a_turns_players_are_asked_together(way):
    everyone = threading.Barrier(12, timeout=60)
    graph = match_graph([lambda view: (everyone.wait(), "STAY")[1]] * 12, max_turns=2)
    assert WAYS[way](graph, {})["result"]["status"] == "finished"


def test_models_are_counted_and_capped_as_in_play(match, provider):
    options = {"max_turns": 4, "reask": 1}
    assert match_graph("team", **options).invoke({"seed": 7})["result"] == asdict(
        play("team", seed=7, **options)
    )
    provider.calls.clear()
    result = match_graph("team", max_calls=5).invoke({})["result"]
    assert (result["reason"], len(provider.calls)) == ("the cap of 5 calls is reached", 5)
    assert sum(player["input_tokens"] for player in result["players"].values()) == 500


@pytest.mark.parametrize("matches", [None, 9])
def test_ctrl_c_does_not_wait_for_a_player(matches):
    asked = count()

    def stubborn(view):
        if next(asked) == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        hold()

    graph = match_graph([stubborn, "bot:idle"], timeout=10**6)
    with holding("Ctrl-C still waited for the player") as hold, pytest.raises(KeyboardInterrupt):
        graph.batch([{}] * matches, {"max_concurrency": 3}) if matches else graph.invoke({})


def test_bad_input_is_refused_as_it_is_built():
    with pytest.raises(InputError, match="writes no record"):
        match_graph(PEACE, out="here")
    with pytest.raises(InputError, match="no such bot"):
        match_graph(["bot:idle", "bot:nobody"])
    with pytest.raises(InputError, match="needs a checkpointer"):
        match_graph(["bot:idle", "human"]).invoke({})
