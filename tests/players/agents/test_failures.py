"""What an agent may return, and what follows when it fails."""

import threading
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from robotwars_agents import evaluate, play
from tests.players.agents.test_agents import ONE_TURN, SHORT
from tests.players.agents.test_programs import program
from tests.players.test_objects import one_node
from tests.support import records
from tests.support.command import holding
from tests.support.players import Scripted, tool_call, turn_of
from tests.support.provider import Raw, Say, error


class Move(BaseModel):
    why: str = "Not STAY."
    action: str = "DEFEND 1"


@dataclass
class PlainMove:
    action: str


def returning(value):
    return RunnableLambda(lambda messages: value)


def duel(agent, **options):
    return play({"a": agent, "b": "bot:idle"}, **{"max_turns": 1, "out": "out"} | options)


def actions():
    return [step["decisions"]["a"]["action"] for step in records.lines("out", "step")]


COMMENTED = [
    {"type": "text", "text": "Action: STAY", "phase": "commentary"},
    {"type": "text", "text": "DEFEND 1", "phase": "final_answer"},
]
REPLIES = {
    "mapping": returning({"action": "DEFEND 1", "why": "Not STAY."}),
    "model": returning(Move()),
    "dataclass": returning(PlainMove("DEFEND 1")),
    "commentary": returning(AIMessage(COMMENTED)),
    "structured": create_agent(
        Scripted(script=lambda _: tool_call("Move", action="DEFEND 1")),
        response_format=ToolStrategy(Move),
    ),
    "not last": one_node(lambda _: {"messages": [("ai", "DEFEND 1"), ("user", "Fine.")]}).compile(),
}


@pytest.mark.parametrize("kind", REPLIES)
def test_each_kind_of_reply_is_played(kind):
    duel(REPLIES[kind])
    assert (actions(), len(records.lines("out", "reply"))) == (["DEFEND 1"], 1)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (returning(None), "it gave no text"),
        (returning(" \n"), "it gave no text"),
        (returning({"action": None}), "it gave no text"),
        (returning(tool_call("peek")), "it gave no text"),
        (returning({"move": "STAY"}), "a mapping with move, but an agent returns"),
        (returning({"action": "STAY", "cost_usd": -1}), "cost_usd should be a number"),
        (one_node(lambda state: {}).compile(), "ended with no AI message"),
    ],
)
def test_no_reply_is_a_failure_and_is_not_scored(agent, cause):
    result = duel(agent)
    assert (result.status, result.turns) == ("stopped", 0) and cause in result.reason


def test_an_earlier_turns_structured_response_is_not_played_again():
    class State(MessagesState):
        structured_response: Move

    def node(state):
        is_first = turn_of(state["messages"]) == 1
        return {"structured_response": Move()} if is_first else {"messages": [("ai", "STAY")]}

    graph = StateGraph(State).add_node(node).add_edge(START, "node")
    duel(graph.compile(InMemorySaver()), max_turns=2)
    assert actions() == ["DEFEND 1", "STAY"]


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (error(503, "down for repairs"), range(4, 999), "down for repairs"),
        (error(401, "Incorrect API key"), [2], "Incorrect API key"),
        (Say("STAY", events=slice(2)), [3], "ended before the reply did"),
    ],
)
def test_an_outage_that_the_agent_hides_is_still_a_failure(provider, response, calls, cause):
    provider.script = lambda call: response
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0, streaming=True)
    hiding = ModelRetryMiddleware(max_retries=1, initial_delay=0, retry_on=(Exception,))
    result = duel(create_agent(model, middleware=[hiding]), retry_for=0.02)
    assert (result.status, result.turns) == ("stopped", 0)
    assert cause in result.reason and len(provider.calls) in calls


def test_an_embedding_after_a_hidden_outage_does_not_make_it_a_reply(provider):
    vectors = Raw(200, {"data": [], "usage": {"prompt_tokens": 5, "total_tokens": 5}})
    provider.script = lambda call: vectors if "embeddings" in call.path else error(503, "down")

    def remembering(messages):
        for path, model in ("chat/completions", "gpt-4o"), ("embeddings", "text-embedding-3-small"):
            httpx.post(f"{provider.url}/v1/{path}", json={"model": model})
        return "STAY"

    result = duel(RunnableLambda(remembering), retry_for=0.02)
    assert (result.status, result.turns) == ("stopped", 0) and "down" in result.reason


def test_an_exception_now_and_then_stops_nothing():
    asked = count(1)
    flaky = RunnableLambda(lambda messages: "STAY" if next(asked) % 7 else 1 / 0)
    result = evaluate(flaky, against="bot:idle", matches=4, max_turns=10)
    assert (result.status, result.leaderboard[0].invalid_rate) == ("finished", 0)


def test_many_matches_that_fail_at_once_still_show_the_error(rwars, write):
    spec = program(write, "raise SystemExit('no credit left')")
    done = rwars("eval", "-w", spec, *SHORT, "--matches", 16, "--retry-for", 1)
    assert done.code == 1 and done.json["reason"].endswith("no credit left")


def remembering(tool, saver):
    model = Scripted(
        script=lambda m: "STAY" if m[-1].type == "tool" else tool_call("peek"), seen=[]
    )

    def peek() -> str:
        """Looks around."""
        return tool()

    return create_agent(model, [peek], checkpointer=saver), model


WHOLE_TURN = ["human", "ai", "tool", "ai"]


@pytest.mark.parametrize("failing", [{1}, {2}, {2, 3, 4}], ids=str)
def test_a_checkpointed_thread_goes_back_to_where_the_decision_began(rwars, failing):
    uses = count(1)
    agent, model = remembering(lambda: 1 / 0 if next(uses) in failing else "fog", InMemorySaver())
    if len(failing) == 3:
        assert "ZeroDivisionError" in duel(agent, max_turns=3).reason
    assert duel(agent, max_turns=3).status == "finished"
    assert [each.type for each in model.seen[-1]] == ["system", *WHOLE_TURN * 3][:-1]
    rwars("view", "out", "--html", "page.html")
    assert '"error":"ZeroDivisionError' in Path("page.html").read_text().replace('": "', '":"')


def test_a_late_try_that_wakes_up_leaves_the_thread_alone():
    uses, release, stale = count(1), threading.Event(), []

    def tool():
        use = next(uses)
        if use == 1:
            stale.append(threading.current_thread())
            hold(release.is_set)
        return f"fog {use}"

    def rival(view):
        if view.turn == 2:
            release.set()
            stale[0].join(5)
        return "STAY"

    agent, model = remembering(tool, InMemorySaver())
    with holding("the late try had not been given up") as hold:
        assert play({"a": agent, "b": rival}, max_turns=3, timeout=2).status == "finished"
    assert [each.text for each in model.seen[-1] if each.type == "tool"] == [
        "fog 2",
        "fog 3",
        "fog 4",
    ]


def test_unreadable_first_replies_are_a_fault_of_the_set_up(rwars, write):
    spec = program(write, "print(open('said').read())")
    command = "eval", "-w", spec, *SHORT, "--max-turns", 1, "--matches", 4, "--out", "out"
    command += "--cache", "cache", "--agent-version", 1, "--concurrency", 1
    write("said", "Error 429: too many requests")
    reason = rwars(*command).stop()
    assert "`Error 429: too many requests`" in reason and "`action` or `reply`" in reason
    assert "--reask 0" in reason
    strict = rwars(*command, "--reask", 0, "--out", "strict").json
    assert (strict["status"], strict["leaderboard"][0]["invalid_rate"]) == ("finished", 1)
    write("said", "STAY")
    for more in ("--out", "new"), ():
        [card] = rwars(*command, *more).json["leaderboard"]
        assert (card["invalid_rate"], card["reask_rate"]) == (0, 0)


def test_unreadable_replies_are_scored_once_one_has_been_read():
    agent = Scripted(script=lambda messages: "STAY" if turn_of(messages) == 2 else "Hmm.")
    result = duel(agent, max_turns=6)
    assert (result.status, result.players["a"].invalid) == ("finished", 5)


def test_a_program_that_prints_nothing_has_failed(rwars, write):
    spec = program(write, "import sys\nprint('rate limited', file=sys.stderr)")
    result = rwars("run", "-w", spec, *ONE_TURN).json
    assert "it gave no text" in result["reason"] and result["reason"].endswith("rate limited")
