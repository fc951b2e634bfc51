import asyncio
import logging
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from robotwars_agents import InputError, match_graph, play
from tests.integrations.test_match_graph import FIGHT, parent_of
from tests.support.players import Scripted, tool_call, turn_of

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error")]

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def saver(caplog):
    """Opens the same file each time, as a new process would."""
    connections = []

    def saver(name="checkpoints.db"):
        connections.append(sqlite3.connect(name, check_same_thread=False))
        return SqliteSaver(connections[-1], serde=JsonPlusSerializer(allowed_msgpack_modules=None))

    yield saver
    for connection in connections:
        connection.close()
    noise = [r for r in caplog.get_records("call") if r.levelno >= logging.WARNING]
    assert [record for record in noise if record.name != "robotwars_agents"] == []


def own(entrants, saver, **options):
    return match_graph(entrants, checkpointer=saver, **options)


def nested(entrants, saver, **options):
    return parent_of(match_graph(entrants, **options), saver)


either = pytest.mark.parametrize("build", [own, nested])


def test_a_run_that_is_broken_off_resumes_to_the_same_result(saver):
    for update in own(FIGHT, saver()).stream({"seed": 3}, THREAD):
        if update.get("engine", {}).get("steps") == 4:
            break
    assert own(FIGHT, saver()).get_state(THREAD).values["steps"] < 6
    result = own(FIGHT, saver()).invoke(None, THREAD)["result"]
    assert result == asdict(play(FIGHT, seed=3)) and result["turns"] > 5


@either
@pytest.mark.parametrize("carry_on", [None, Command(resume=True)])
def test_an_outage_pauses_it_and_no_reply_is_paid_for_twice(saver, build, carry_on):
    def flaky(messages):
        if turn_of(messages) == 3 and "invalid:" in messages[-1].text:
            raise ConnectionError("down")
        return steady(messages)

    def steady(messages):
        return "STAY" if turn_of(messages) != 3 or "invalid:" in messages[-1].text else "hm"

    before, after, other = Scripted(script=flaky), Scripted(script=steady), Scripted()
    options = {"max_turns": 5, "reask": 1}
    paused = build({"a": before, "b": other}, saver(), **options).invoke({"seed": 1}, THREAD)
    [pause] = paused["__interrupt__"]
    stopped = pause.value["result"]
    assert (pause.value["type"], stopped["status"], stopped["turns"]) == ("stopped", "stopped", 2)
    assert "ConnectionError: down" in stopped["reason"]

    done = build({"a": after, "b": other}, saver(), **options).invoke(carry_on, THREAD)
    assert [turn_of(messages) for messages in after.seen] == [3, 4, 5]
    assert len(other.seen) == 5
    whole = play({"a": Scripted(script=steady), "b": Scripted()}, seed=1, **options)
    assert done["result"] == asdict(whole) | {"unanswered": 3} and "__interrupt__" not in done


def test_with_no_checkpointer_a_stop_is_simply_the_result():
    broken = {"a": lambda view: 1 / 0, "b": "bot:idle"}
    done = nested(broken, None).invoke({}, THREAD)
    assert done["result"]["status"] == "stopped" and "__interrupt__" not in done


@pytest.mark.parametrize("through_update", [False, True])
def test_it_forks_from_an_earlier_turn(saver, through_update):
    first = own({"a": Scripted(), "b": "bot:idle"}, saver(), max_turns=8)
    original = first.invoke({"seed": 1}, THREAD)["result"]
    ending = first.get_state(THREAD).config
    history = first.get_state_history(THREAD)
    turn_4 = next(s.config for s in history if s.values.get("steps") == 3 and "a" in s.next)

    model = Scripted(script=lambda _: "ATTACK 99,99 100")
    second = own({"a": model, "b": "bot:idle"}, saver(), max_turns=8)
    fork = second.update_state(turn_4, {}, as_node="engine") if through_update else turn_4
    result = second.invoke(None, fork)["result"]
    assert turn_of(model.seen[0]) == 4 and "Turn 1: STAY" in model.seen[0][-1].text
    assert (original["winner"], result["winner"]) == (None, None)
    assert (original["players"]["a"]["invalid"], result["players"]["a"]["invalid"]) == (0, 4)
    assert result["players"]["a"]["input_tokens"] == 8 * 30
    assert second.get_state(ending).values["result"] == original


def test_another_kind_of_player_can_take_over(saver):
    first = own({"a": "bot:hunter", "b": "human"}, saver(), max_turns=3)
    first.invoke({"seed": 1}, THREAD)
    first.invoke(Command(resume="STAY"), THREAD)
    second = own({"a": Scripted(), "b": "bot:ghost"}, saver(), max_turns=3)
    assert second.invoke(None, THREAD)["result"]["turns"] == 3


def test_a_thread_can_hold_one_match_after_another(saver):
    graph = own(FIGHT, saver(), max_turns=20)
    for seed in 1, 2:
        assert graph.invoke({"seed": seed}, THREAD)["result"] == asdict(
            play(FIGHT, seed=seed, max_turns=20)
        )
    assert graph.invoke({}, THREAD)["result"]["seed"] != 2


def test_a_checkpoint_of_another_match_is_refused(saver):
    own(["human", "bot:idle"], saver()).invoke({}, THREAD)
    with pytest.raises(InputError, match="other players or settings"):
        own(["human", "bot:idle"], saver(), width=3).invoke(Command(resume="STAY"), THREAD)


@pytest.mark.parametrize("turns", [20, 125])
def test_storage_grows_in_step_with_the_turns(saver, turns):
    def stored(turns):
        nested([Scripted(), Scripted()], saver(f"{turns}.db"), max_turns=turns).invoke({}, THREAD)
        with closing(sqlite3.connect(f"{turns}.db")) as db:
            sums = "sum(length(checkpoint)) from checkpoints", "sum(length(value)) from writes"
            return sum(db.execute(f"select {each}").fetchone()[0] for each in sums)

    assert 3.5 < stored(4 * turns) / stored(turns) < 4.3


@either
def test_a_person_is_an_interrupt(saver, build):
    rival = Scripted()

    def send(given):
        return build({"me": "human", "it": rival}, saver(), max_turns=2).invoke(given, THREAD)

    [asked] = send({"seed": 1})["__interrupt__"]
    assert (asked.value["type"], asked.value["player"], asked.value["problem"]) == (
        "question",
        "me",
        None,
    )
    assert asked.value["report"].startswith("Turn 1 of 2") and "STAY" in asked.value["rules"]
    assert asked.value["observation"]["name"] == "me"
    [again] = send(Command(resume="sty"))["__interrupt__"]
    assert again.value["problem"] and again.value["report"] == asked.value["report"]
    [second] = send(Command(resume="defend 5"))["__interrupt__"]
    assert "Turn 1: DEFEND 5" in second.value["report"] and second.value["problem"] is None
    players = send(Command(resume="STAY"))["result"]["players"]
    assert (players["me"]["decisions"], players["me"]["invalid"], players["me"]["cost_usd"]) == (
        2,
        0,
        0,
    )
    assert (len(rival.seen), players["it"]["input_tokens"]) == (2, 60)


def test_two_people_are_answered_by_id_under_an_asynchronous_saver():
    async def host():
        async with AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
            graph = own(["human", "human"], saver, max_turns=1)
            asked = (await graph.ainvoke({}, THREAD))["__interrupt__"]
            assert {each.value["player"] for each in asked} == {"human", "human-2"}
            return await graph.ainvoke(Command(resume={each.id: "STAY" for each in asked}), THREAD)

    assert asyncio.run(host())["result"]["status"] == "finished"


def test_an_agents_own_interrupt_reaches_the_host(saver):
    @tool
    def peek() -> str:
        """Looks."""
        return "nothing"

    model = Scripted(script=lambda m: "STAY" if m[-1].type == "tool" else tool_call("peek"))
    agent = create_agent(model, [peek], middleware=[HumanInTheLoopMiddleware({"peek": True})])
    graph = own({"agent": agent, "idle": "bot:idle"}, saver(), max_turns=1)
    [asked] = graph.invoke({}, THREAD)["__interrupt__"]
    assert asked.value["action_requests"][0]["name"] == "peek"
    done = graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert done["result"]["players"]["agent"]["invalid"] == 0
    assert "interrupt()" in play([agent, "bot:idle"]).reason
    agent.checkpointer = saver("own.db")
    assert "its own checkpointer" in play([agent, "bot:idle"]).reason


@pytest.mark.parametrize("own_saver", [None, InMemorySaver()])
def test_an_agent_with_an_asynchronous_tool_plays_under_a_synchronous_saver(saver, own_saver):
    @tool
    async def peek() -> str:
        """Looks."""
        return "nothing"

    model = Scripted(script=lambda m: "STAY" if m[-1].type == "tool" else tool_call("peek"))
    agent = create_agent(model, [peek], checkpointer=own_saver)
    result = own({"agent": agent, "idle": "bot:idle"}, saver(), max_turns=2).invoke({}, THREAD)[
        "result"
    ]
    assert (result["reason"], result["players"]["agent"]["invalid"]) == (None, 0)
    assert len(model.seen) == (4 if own_saver else 5)
    assert result["players"]["agent"]["input_tokens"] == 30 * len(model.seen)
