"""Personalities in a hosted graph's input, and the records that it can leave."""

from pathlib import Path
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from robotwars_agents import InputError, Warrior, match_graph
from tests.support import records
from tests.support.players import Scripted

THREAD = {"configurable": {"thread_id": "1"}}


def duel(model, rival="bot:idle", **options):
    return match_graph(
        {"mine": Warrior("Old.", model=model), "rival": rival}, max_turns=3, **options
    )


def personalities(model):
    return [messages[0].text.rpartition("\n")[2] for messages in model.seen]


def test_an_upstream_node_writes_a_personality_and_view_opens_the_record(rwars):
    class State(TypedDict, total=False):
        personalities: dict
        result: dict

    host, model = StateGraph(State), Scripted(seen=[])
    host.add_node("write", lambda state: {"personalities": {"mine": "Be {{ 'new' }}."}})
    host.add_node("match", duel(model, records="kept"))
    result = host.add_edge(START, "write").add_edge("write", "match").compile().invoke({})["result"]
    assert personalities(model) == ["Be new."] * 3
    assert records.lines(result["out"])[0]["players"][0]["system"].endswith("Be new.")
    assert rwars("replay", result["out"], "--json").json == result
    assert rwars("view", result["out"], "--html", "page.html").code == 0


def test_each_match_of_a_batch_has_its_own_and_the_next_has_none():
    model = Scripted(seen=[])
    results = duel(model, records="kept").batch([{"personalities": {"mine": t}} for t in "AB"])
    assert sorted(personalities(model)) == list("AAABBB")
    assert len({each["result"]["out"] for each in results}) == 2
    graph = duel(model, checkpointer=InMemorySaver())
    graph.invoke({"personalities": {"mine": "A"}}, THREAD), graph.invoke({}, THREAD)
    assert personalities(model)[-4:] == ["A", "Old.", "Old.", "Old."]


def test_the_personality_and_the_record_outlast_pauses(rwars):
    graph = duel(model := Scripted(seen=[]), "human", records="kept", checkpointer=InMemorySaver())
    state = graph.invoke({"personalities": {"mine": "New."}}, THREAD)
    while "__interrupt__" in state:
        state = graph.invoke(Command(resume="STAY"), THREAD)
    assert personalities(model) == ["New."] * 3
    assert rwars("replay", state["result"]["out"], "--json").json == state["result"]


def test_a_fork_leaves_the_record_alone_and_says_so():
    graph = duel(Scripted(), records="kept", checkpointer=InMemorySaver())
    record = Path(graph.invoke({}, THREAD)["result"]["out"], "match.jsonl")
    before, history = record.read_bytes(), graph.get_state_history(THREAD)
    turn_1 = next(s for s in history if s.values.get("steps") == 1 and "mine" in s.next)
    result = graph.invoke(None, turn_1.config)["result"]
    assert (result["turns"], result["out"], record.read_bytes()) == (3, None, before)
    assert result["notes"][0].startswith("There is no record")


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"rival": "x"}, "there is no warrior 'rival'; the warriors are: mine"),
        ({"mine": "---\nmodel: openai/gpt-4o\n---\nx"}, "cannot name a model"),
        ({"mine": "---\nmax_tokens: 9999\n---\nx"}, "cannot set max_tokens"),
        ({"mine": '{% include "x.md" %}'}, "only a file can include"),
        ({"mine": ""}, "has no personality"),
        ("x", "should be a dict"),
    ],
)
def test_a_bad_personality_is_refused_before_any_call(given, problem):
    with pytest.raises(InputError, match=problem):
        duel(model := Scripted(seen=[]), records="kept").invoke({"personalities": given})
    assert model.seen == [] and not Path("kept").exists()
