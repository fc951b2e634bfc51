"""Runnables and plain functions as players."""

import asyncio
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from robotwars_agents import InputError, Warrior, aplay, compare, evaluate, play
from tests.support import records
from tests.support.command import holding, until
from tests.support.players import USAGE, Scripted, tool_call, turn_of
from tests.support.provider import Say


@tool
def peek() -> str:
    """Looks around."""
    return "nothing"


def agent(**options):
    model = Scripted(script=lambda m: "DEFEND 1" if m[-1].type == "tool" else tool_call("peek"))
    return create_agent(model, [peek], **options)


def one_node(node):
    return StateGraph(MessagesState).add_node("n", node).add_edge(START, "n")


async def defend_later(given):
    await asyncio.sleep(0)
    return "DEFEND 1"


async def defend_node(state):
    return {"messages": [("ai", "DEFEND 1")]}


def defender():
    return Scripted(script=lambda _: "DEFEND 1")


# Each defends, and reads this many tokens a turn.
PLAYERS = {
    "chat model": (defender, 30),
    "parsed": (lambda: defender() | StrOutputParser(), 30),
    "with retry": (lambda: defender().with_retry(), 30),
    "string": (lambda: RunnableLambda(lambda messages: "DEFEND 1"), 0),
    "message": (lambda: RunnableLambda(lambda _: AIMessage("DEFEND 1", usage_metadata=USAGE)), 30),
    "async only": (lambda: RunnableLambda(defend_later), 0),
    "agent": (agent, 60),
    "agent with retry": (lambda: agent().with_retry(), 60),
    "agent with a memory": (lambda: agent(checkpointer=InMemorySaver()), 60),
    "async graph": (lambda: one_node(defend_node).compile(), 0),
    "function": (lambda: lambda view: "DEFEND 1", 0),
    "function of a message": (lambda: lambda view: AIMessage("DEFEND 1"), 0),
    "coroutine": (lambda: defend_later, 0),
}


def awaited(*arguments, **options):
    return asyncio.run(aplay(*arguments, **options))


@pytest.mark.parametrize("playing", [play, awaited])
@pytest.mark.parametrize("kind", PLAYERS)
def test_each_kind_plays_and_its_tokens_are_counted(kind, playing):
    make, tokens = PLAYERS[kind]
    result = playing({"mine": make(), "rival": "bot:idle"}, max_turns=3, out="out")
    assert result.reason is None
    steps = records.lines("out", "step")
    assert [step["decisions"]["mine"]["action"] for step in steps] == ["DEFEND 1"] * 3
    mine, is_code = result.players["mine"], kind.startswith(("function", "coroutine"))
    assert (mine.input_tokens, mine.cost_usd) == (3 * tokens, 0 if is_code else None)


def test_a_real_client_plays_match_after_match(provider):
    provider.script = lambda call: Say("STAY", finish="length" if call.turn == 2 else "stop")
    model = ChatOpenAI(model="m", max_retries=0)
    for _ in range(2):
        mine = play([model, "bot:idle"], max_turns=3).players["ChatOpenAI"]
        assert (mine.decisions, mine.invalid, mine.input_tokens, mine.output_tokens) == (
            3,
            1,
            300,
            30,
        )


@pytest.fixture
def magpie(write):
    return write(
        "magpie.md", "---\ntemperature: 0\nmodel: openai/m\nmemory: 1\n---\nYou are Magpie."
    )


def test_bare_it_gets_the_rules_and_it_can_wear_a_personality(magpie):
    bare, worn, shared = Scripted(), Scripted(), Scripted()
    result = play([bare, (magpie, worn)], max_turns=4)
    play([magpie, "bot:idle"], model=shared, max_turns=4)
    rules = bare.seen[0][0].text
    assert list(result.players) == ["Scripted", "magpie"] and rules.startswith("RobotWars")
    assert worn.seen[0][0].text == shared.seen[0][0].text == f"{rules}\n\nYou are Magpie."
    assert "Turn 1:" in bare.seen[-1][1].text and "Turn 2:" not in worn.seen[-1][1].text


def test_a_personalitys_temperature_is_not_sent_and_the_result_says_so(magpie, caplog):
    result = play([Scripted(), (magpie, Scripted())], max_turns=1)
    assert "it is not given this file's temperature" in caplog.text
    assert result.notes[0].startswith("magpie: temperature was not sent")


def test_a_setting_that_a_runnable_does_not_take_gives_no_verdict():
    model = Scripted()
    cold, hot = (Warrior("Go.", name=f"t{t}", model=model, temperature=t) for t in (0, 1))
    report = compare(cold, hot, max_turns=1)
    assert report.status == "stopped" and "temperature, which was dropped" in report.reason


def test_an_agent_with_a_checkpointer_remembers_its_own_match():
    model = Scripted()
    remembering = create_agent(model, [], checkpointer=InMemorySaver())
    for _ in range(2):
        play([remembering, "bot:idle"], max_turns=2)
    assert [len(messages) for messages in model.seen] == [2, 4, 2, 4]


@pytest.mark.parametrize("is_same_process", [True, False])
def test_the_result_says_if_an_agent_forgot_its_match_at_a_resume(is_same_process):
    model, saver = Scripted(), InMemorySaver()
    for max_calls in 2, 9:
        remembering = create_agent(model, [], checkpointer=saver)
        result = play([remembering, "bot:idle"], max_turns=4, out="out", max_calls=max_calls)
        saver = saver if is_same_process else InMemorySaver()
    assert len(model.seen[-1]) == (8 if is_same_process else 4)
    assert ("forgot a match's earlier turns" in " ".join(result.notes)) is not is_same_process


def in_a_pool(ask):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda _: ask(), range(2)))[-1]


async def in_an_executor(ask):
    return [await asyncio.get_running_loop().run_in_executor(None, ask) for _ in range(2)][-1]


TWO_CALLS = {
    "own callbacks": lambda ask: [ask(config={"callbacks": []}) for _ in range(2)][-1],
    "pool": in_a_pool,
    "executor": lambda ask: asyncio.run(in_an_executor(ask)),
}


@pytest.mark.parametrize("how", TWO_CALLS)
def test_calls_that_are_given_no_config_are_counted_and_capped(how):
    model = Scripted()
    calling = RunnableLambda(lambda messages: TWO_CALLS[how](partial(model.invoke, messages)))
    result = play({"a": calling, "b": "bot:idle"}, max_turns=4, max_calls=5)
    assert (result.status, result.turns, len(model.seen)) == ("stopped", 2, 5)


def test_a_reply_from_langchains_own_cache_is_free(provider):
    provider.script = lambda call: "STAY"
    cached = InMemoryCache()
    model = ChatOpenAI(model="gpt-4o-mini", base_url=provider.url, api_key="k", cache=cached)
    results = [play({"a": model, "b": "bot:idle"}, max_turns=1, seed=1) for _ in range(2)]
    paid, free = (result.players["a"].cost_usd for result in results)
    assert (len(provider.calls), paid > 0, free) == (1, True, 0)


def test_an_agent_that_loops_meets_its_own_recursion_limit():
    endless = one_node(lambda state: {}).add_edge("n", "n").compile()
    limited = RunnableLambda(lambda messages: endless.invoke({"messages": messages}))
    assert "GraphRecursionError" in play([limited, "bot:idle"]).reason


def test_a_function_gets_its_own_copy_of_its_own_view():
    lives = []

    def act(view):
        lives.append((view.life, view["turn"], len(view.owned)))
        view.owned["0,0"], view["life"] = "nobody", 1
        return "STAY" if view.turn < 3 else None

    result = play([act, act], seed=1, max_turns=3)
    assert lives == [(100, 1, 0)] * 2 + [(101, 2, 0)] * 2 + [(102, 3, 0)] * 2
    assert result.players["act-2"].invalid == 1


def raising(error):
    def act(given):
        raise error

    return act


@pytest.mark.parametrize("wrap", [lambda act: act, RunnableLambda], ids=["function", "runnable"])
@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (raising(ValueError("no sk-secret-0123456789")), "ValueError: no [redacted] at "),
        (raising(TimeoutError()), "TimeoutError at "),
        (raising(StopIteration()), "StopIteration"),
        (lambda given: sys.exit(3), "SystemExit(3)"),
    ],
)
def test_an_exception_stops_the_match_unscored(wrap, act, reason, monkeypatch, caplog):
    monkeypatch.setenv("MY_API_KEY", "sk-secret-0123456789")
    result = play({"mine": wrap(act), "rival": "bot:sniper"})
    assert (result.status, result.players["mine"].rank) == ("stopped", None)
    assert reason in result.reason and "Traceback" in caplog.text


def test_a_runnable_that_returns_something_else_is_told_so():
    assert "it returned a set" in play([RunnableLambda(lambda _: set()), "bot:idle"]).reason


@pytest.mark.parametrize("wrap", [lambda act: act, RunnableLambda], ids=["function", "runnable"])
def test_one_that_hangs_meets_the_deadline(wrap):
    with holding("the match still waited for the player") as hold:
        entrants = {"mine": wrap(lambda given: hold()), "rival": "bot:idle"}
        stopped = play(entrants, timeout=0.05)
        lost = play(entrants, timeout=0.05, on_timeout="forfeit")
    assert "raise timeout" in stopped.reason and lost.winner == "rival"


def test_a_late_runnable_is_tried_three_times_and_can_spend_no_more():
    model, ended = Scripted(), []

    def slow(messages):
        hold()
        try:
            return model.invoke(messages)
        finally:
            ended.append(True)

    with holding("the match still waited for the runnable") as hold:
        assert play([RunnableLambda(slow), "bot:idle"], timeout=0.3).status == "stopped"
    until(lambda: len(ended) == 3, "it was not tried three times")
    assert model.seen == []


def test_once_mended_it_carries_on_and_the_record_replays(rwars):
    broken = Scripted(script=lambda messages: "STAY" if turn_of(messages) < 3 else 1 / 0)
    assert play({"a": broken, "b": lambda view: "STAY"}, max_turns=5, out="out").turns == 2
    assert "carry on from Python" in rwars("resume", "out").refusal()
    mended = Scripted()
    entrants = {"a": mended, "b": lambda view: "STAY"}
    assert play(entrants, max_turns=5, out="out").status == "finished"
    assert [turn_of(messages) for messages in mended.seen] == [3, 4, 5]
    assert "Turn 1: STAY" in mended.seen[0][-1].text
    assert rwars("replay", "out", "--json").json["players"]["a"]["input_tokens"] == 150


def test_a_finished_match_is_not_passed_off_as_another_functions():
    play({"a": partial(always, "STAY"), "b": "bot:idle"}, max_turns=1, out="out")
    with pytest.raises(InputError, match="different match"):
        play({"a": partial(always, "DEFEND 1"), "b": "bot:idle"}, max_turns=1, out="out")


def always(reply, view):
    return reply


def test_evaluations_reuse_only_the_same_objects_matches():
    one, two = Scripted(), Scripted()
    run = partial(evaluate, matches=2, out="out", agent_version="1")
    stopped = run({"one": one}, max_calls=3)
    assert (stopped.status, len(one.seen)) == ("stopped", 3)
    done = run({"one": one}, max_calls=float("inf"))
    assert (done.status, done.calls) == ("finished", len(one.seen))
    run({"two": two, "one": one})
    assert len(one.seen) == len(two.seen) == done.calls


def test_objects_can_be_compared():
    off_the_board = RunnableLambda(lambda _: "ATTACK 99,99 20")
    test = compare(
        off_the_board, partial(always, "STAY"), against="bot:idle", life=20, max_turns=20, seed=1
    )
    assert test.verdict == "b"


@pytest.mark.parametrize(
    ("entrant", "options", "problem"),
    [
        (Scripted, {}, "make an instance"),
        (one_node(defend_node), {}, r"compile\(\)"),
        (("bot:idle", Scripted()), {}, "only with a warrior file"),
        ("bot:idle", {"model": 7}, "or a runnable"),
    ],
)
def test_bad_objects_are_refused(entrant, options, problem):
    with pytest.raises(InputError, match=problem):
        play([entrant, "bot:idle"], **options)


def test_an_agent_that_meets_itself_has_a_thread_for_each_seat():
    model = Scripted()
    remembering = create_agent(model, [], checkpointer=InMemorySaver())
    evaluate([remembering], against=[remembering], matches=1, max_turns=3)
    assert sorted(map(len, model.seen)) == [2, 2, 4, 4, 6, 6]
    for messages in model.seen:
        assert len(set(re.findall('You are "(.*?)"', "".join(m.text for m in messages)))) == 1


@pytest.mark.parametrize("concurrency", [1, 4])
def test_functions_play_as_many_matches_at_once_as_concurrency_allows(concurrency):
    together, playing, most = threading.Barrier(concurrency, timeout=20), [], []

    def act(view):
        playing.append(view)
        most.append(len(playing))
        together.wait()
        playing.pop()
        return "STAY"

    result = evaluate(act, against="bot:idle", matches=8, max_turns=1, concurrency=concurrency)
    assert (result.status, max(most)) == ("finished", concurrency)


def test_a_dollar_cap_stops_at_the_first_reply_of_unknown_cost():
    result = play([model := Scripted(seen=[]), "bot:idle"], max_cost=1)
    assert "the cost of its reply is not known" in result.reason and len(model.seen) == 1
