"""A host's LangChain callbacks see each of our model calls as a chat model's run."""

import asyncio
from typing import TypedDict
from unittest.mock import patch

import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler, get_usage_metadata_callback
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.graph import START, StateGraph

from robotwars_agents import match_graph, match_tool, play
from robotwars_agents.models.calls import host_callbacks
from tests.support.players import Scripted
from tests.support.provider import Say, error

DUEL = {"ann": "model:openai/gpt-4o-mini", "bob": "model:openai/gpt-4o-mini"}


class State(TypedDict, total=False):
    seed: int
    result: dict


@pytest.fixture(autouse=True)
def resting(provider):
    provider.script = lambda call: Say("STAY", reasoning="Hm.", model="snapshot")


def parent_of(node):
    return StateGraph(State).add_node("game", node).add_edge(START, "game").compile()


def tokens(handler):
    return {model: each["total_tokens"] for model, each in handler.usage_metadata.items()}


def model_runs(run):
    """Each run of a model under this one, with the name of its parent."""
    for child in run.child_runs:
        if child.run_type in ("llm", "chat_model"):
            yield run.name, child
        yield from model_runs(child)


@pytest.mark.parametrize("how", ["invoke", "ainvoke", "play", "tool"])
def test_a_usage_handler_counts_every_call(provider, how):
    handler, parent = UsageMetadataCallbackHandler(), parent_of(match_graph(DUEL, max_turns=5))
    config = {"callbacks": [handler]}
    if how == "invoke":
        parent.invoke({}, config)
    elif how == "ainvoke":
        asyncio.run(parent.ainvoke({}, config))
    elif how == "play":
        RunnableLambda(lambda _: play(DUEL, max_turns=5)).invoke(None, config)
    else:
        tool = match_tool(model="openai/gpt-4o-mini", matches=2, max_turns=5, against="bot:idle")
        tool.invoke({"personality": "Rest."}, config)
    assert len(provider.calls) == 10 and tokens(handler) == {"snapshot": 1100}


def test_the_context_manager_counts_a_plain_play():
    with get_usage_metadata_callback() as handler:
        play(DUEL, max_turns=1)
    assert tokens(handler) == {"snapshot": 220}


def test_messages_are_streamed_from_each_warriors_node():
    graph = match_graph(DUEL, max_turns=2)
    nested = parent_of(graph).stream({}, stream_mode="messages", subgraphs=True)
    for streamed in graph.stream({}, stream_mode="messages"), (part for _, part in nested):
        said = sorted((facts["langgraph_node"], message.text) for message, facts in streamed)
        assert said == [("ann", "STAY")] * 2 + [("bob", "STAY")] * 2


def test_a_tracer_gets_each_attempt_under_its_node_with_messages_and_no_key(provider):
    failures = iter([error(500, f"down for {provider.key}", retry_after="0")])
    provider.script = lambda call: next(failures, Say("STAY", reasoning="Hm."))
    tracer, entrants = RunCollectorCallbackHandler(), {"ann": DUEL["ann"], "idle": "bot:idle"}
    parent_of(match_graph(entrants, max_turns=1)).invoke({}, {"callbacks": [tracer]})
    (node, failed), (same_node, answered) = model_runs(*tracer.traced_runs)
    assert node == same_node == "ann"
    assert "down for" in failed.error and provider.key not in failed.error
    assert provider.calls[0].report in answered.inputs["prompts"][0]
    facts = answered.extra["metadata"]
    assert (facts["ls_provider"], facts["ls_model_name"]) == ("openai", "gpt-4o-mini")
    message = answered.outputs["generations"][0][0]["message"]["kwargs"]
    assert message["additional_kwargs"] == {"reasoning_content": "Hm."}
    assert message["usage_metadata"]["input_tokens"] == 100
    assert message["response_metadata"]["cost_usd"] > 0


def test_a_langchain_players_call_is_seen_once():
    tracer = RunCollectorCallbackHandler()
    match_graph([Scripted(), "bot:idle"], max_turns=2).invoke({}, {"callbacks": [tracer]})
    assert len(list(model_runs(*tracer.traced_runs))) == 2


def test_no_run_is_made_when_nobody_listens(provider):
    with patch.object(host_callbacks, "_start", side_effect=AssertionError):
        assert match_graph(DUEL, max_turns=1).invoke({})["result"]["status"] == "finished"
        assert play(DUEL, max_turns=1).status == "finished"
