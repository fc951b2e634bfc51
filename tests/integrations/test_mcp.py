"""The real command, through the SDK's own client."""

import asyncio
import json
import re
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support import records
from tests.support.command import COMMAND, SOON, holding, until
from tests.support.own_games import NIM
from tests.support.provider import Say, completion

pytestmark = pytest.mark.slow


@pytest.fixture
def session(rwars, provider):
    """Runs `talk(call, client)` against a new server."""

    def run(talk, *flags, mode="auto"):
        arguments = ["mcp", "--model", "openai/gpt-4o-mini", "--out", "out", *map(str, flags)]
        server = StdioServerParameters(command=str(COMMAND), args=arguments, env=rwars.env)

        async def connected():
            async with Client(server, mode=mode, read_timeout_seconds=SOON) as client:

                async def call(tool, on_progress=None, **given):
                    result = await client.call_tool(tool, given, progress_callback=on_progress)
                    return "ERROR " * result.is_error + result.content[0].text

                await talk(call, client)

        asyncio.run(connected())

    return run


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_plays_a_match_from_its_own_view_and_then_reads_why_it_lost(session, mode):
    async def talk(call, client):
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert {name: list(schema["properties"]) for name, schema in tools.items()} == {
            "start_match": ["opponents", "seat"],
            "act": ["match_id", "action"],
            "try_personality": ["personality", "opponents"],
            "compare_personalities": ["a", "b", "opponents"],
            "explain": ["run_id"],
        }
        said = await call("start_match", opponents=["sniper"])
        setup = records.lines("out/match-1")[0]
        x, y = setup["start"]["robots"]["sniper"]["at"].split(",")
        assert said.startswith("Match id: match-1") and 'You are "you"' in said
        assert f"column {x}, row {y}" not in said and str(setup["seed"]) not in said
        assert "would give its secrets away" in await call("explain", run_id="match-1")
        assert "Nothing was played: DEFEND 0" in await call(
            "act", match_id="match-1", action="DEFEND 0"
        )
        assert (await call("act", match_id="match-1")).endswith("Call act with your action.")
        while "Call act" in (said := await call("act", match_id="match-1", action="STAY")):
            pass
        assert "Winner: sniper" in said
        assert "How it lost" in await call("explain", run_id="match-1")

    session(talk, "--seed", 123456, "--max-calls", 0, mode=mode)


def test_trials_and_comparisons_share_one_budget_and_report_progress(session, provider):
    reports = []

    def script(call):
        hold(lambda: len(reports) > 1)  # A trial that ended within a second would report once.
        return "ATTACK -1,-1 999" if "Rash" in call.system else "STAY"

    provider.script = script

    async def talk(call, client):
        async def note(progress, total, message):
            reports.append(progress)

        said = await call("try_personality", note, personality="Rash.", opponents=["idle"])
        assert said.startswith("Score 0.00") and "gave an invalid reply" in said
        assert f"Run id: trial-1. Spent in all: {len(provider.calls)} calls of 400" in said
        assert len(reports) > 1 and reports == sorted(set(reports))
        said = await call("compare_personalities", a="Rash.", b="Calm.", opponents=["idle"])
        assert said.startswith("Verdict: B (second) is better.")
        assert "A: first: Won 0" in await call("explain", run_id="comparison-1")
        while not (said := await call("try_personality", personality="Calm.")).startswith("ERROR"):
            assert len(provider.calls) <= 400, "the trials go on past the cap"
        assert "the cap of 400 calls is reached" in said and len(provider.calls) == 400

    with holding("the trial had not reported its progress twice") as hold:
        session(talk, "--max-calls", 400, "--matches", 2, "--life", 2, "--max-turns", 4)


def test_no_tool_takes_a_path_or_a_model(session, provider, write):
    write("secret.md", "the secret"), write("out/old/match.jsonl", "{}\n")

    async def talk(call, client):
        for tool, given, problem in [
            ("try_personality", {"personality": "---\nmodel: openai/o3\n---\nx"}, "cannot name a"),
            ("compare_personalities", {"a": "x", "b": '{% include "secret.md" %}'}, "only a file"),
            ("try_personality", {"personality": "x", "opponents": ["secret.md"]}, "no opponent"),
            ("start_match", {"opponents": ["bot:./bot.py"]}, "no opponent"),
            ("explain", {"run_id": "old"}, "no run"),
            ("explain", {"run_id": str(Path("out/old").absolute())}, "no run"),
            ("act", {"match_id": "../out", "action": "STAY"}, "no match"),
        ]:
            assert re.match(f"ERROR .*{problem}", await call(tool, **given))

    session(talk)
    assert provider.calls == []


def test_a_cancelled_call_stops_spending_and_what_was_in_flight_is_counted(session, provider):
    released = threading.Event()
    provider.script = lambda call: released.wait(SOON) and "STAY"

    async def talk(call, client):
        trial = asyncio.create_task(call("try_personality", personality="x", opponents=["idle"]))
        await asyncio.to_thread(until, lambda: provider.calls, "the trial has made no call")
        trial.cancel()
        await asyncio.wait([trial])
        await call("explain", run_id="none")  # Once this is answered, the server has heard.
        released.set()
        await asyncio.to_thread(
            until, Path("out/trial-1/summary.json").exists, "the cancelled trial has not ended"
        )
        summary = json.loads(Path("out/trial-1/summary.json").read_text())
        assert (summary["reason"], summary["calls"]) == ("the client cancelled it", 1)
        provider.script = lambda call: "DEFEND 0"
        said = await call("try_personality", personality="x", opponents=["idle"])
        assert f"Run id: trial-1. Spent in all: {len(provider.calls)} calls" in said
        assert [each.turn for each in provider.calls].count(1) == 1  # It carried on.

    session(talk, "--matches", 1)


def test_a_long_trial_is_answered_with_an_id_and_goes_on(session, provider):
    released = threading.Event()
    provider.script = lambda call: released.wait(2 * SOON) and "STAY"

    async def talk(call, client):
        said = await call("try_personality", personality="x", opponents=["idle"])
        assert said.startswith("Still running.") and "Run id: trial-1." in said
        released.set()
        assert (await call("explain", run_id="trial-1")).startswith("Score 0.50")
        assert len(provider.calls) == 3
        assert "Won 0" in await call("explain", run_id="trial-1")

    session(talk, "--matches", 1, "--max-turns", 3)


def test_arguments_and_paths_are_taken_as_clients_send_them(session, rwars, home):
    rwars.env["HOME"] = str(home / "me")

    async def talk(call, client):
        assert len(client.instructions) < 2048
        said = await call("try_personality", personality="x", oponents=["idle"])
        assert "has no argument 'oponents'; it takes personality, opponents" in said
        assert "Call act" in await call("start_match", seat=None, opponents=None)
        assert "Call act" in await call("act", match_id="match-1", action=None)

    session(talk, "--out", "~/runs", "--game", "rockwar", "--against", "bot:random")
    assert (home / "me/runs/match-1").is_dir() and not Path("~").exists()


def test_a_missing_key_is_told_to_the_agent(session, rwars):
    del rwars.env["OPENAI_API_KEY"], rwars.env["OPENAI_API_BASE"]

    async def talk(call, client):
        assert "OPENAI_API_KEY" in await call("try_personality", personality="x")

    session(talk)


def test_it_serves_a_game_of_your_own_and_leaves_an_open_match_resumable(session, rwars, write):
    async def talk(call, client):
        assert "take 1\ntake 2" in await call("start_match", seat=2)
        assert "Call act" in await call("act", match_id="match-1", action="take 1")

    session(talk, "--game", write("nim.py", NIM))
    assert records.lines("out/match-1")[-1] == {
        "type": "stopped",
        "reason": "the server was closed",
        "kind": "failure",
        "remedy": "",
    }
    assert rwars("resume", "out/match-1", "--game", "nim.py", stdin=b"take 1\n" * 9).code == 0


def test_with_no_cap_it_stops_at_five_dollars_and_a_restart_renews_nothing(session, provider):
    provider.script = lambda call: completion("STAY", {"cost": 2}, finish_reason="stop")

    async def talk(call, client):
        assert "the cap of $5 is reached" in await call("try_personality", personality="Rest.")

    for _ in range(2):
        session(talk, "--concurrency", 1)
        assert len(provider.calls) == 3


def test_two_servers_on_one_folder_never_choose_the_same_id(rwars, provider):
    arguments = ["mcp", "--model", "openai/m", "--out", "out"]
    server = StdioServerParameters(command=str(COMMAND), args=arguments, env=rwars.env)

    async def both():
        one, two = (Client(server, read_timeout_seconds=SOON) for _ in range(2))
        async with one, two:
            calls = (client.call_tool("start_match", {}) for client in [one, two] * 4)
            return [result.content[0].text.split()[2] for result in await asyncio.gather(*calls)]

    assert sorted(asyncio.run(both())) == [f"match-{number}" for number in range(1, 9)]


def test_two_servers_at_once_share_one_cap(rwars, provider):
    provider.script = lambda call: Say("STAY", thinks=0.5)
    arguments = [
        "mcp",
        "--model",
        "openai/m",
        "--out",
        "out",
        "--max-calls",
        "12",
        "--concurrency",
        "1",
    ]
    server = StdioServerParameters(command=str(COMMAND), args=arguments, env=rwars.env)

    async def both():
        one, two = (Client(server, read_timeout_seconds=SOON) for _ in range(2))
        async with one, two:
            trial = "try_personality", {"personality": "Rest."}
            await asyncio.gather(one.call_tool(*trial), two.call_tool(*trial))

    asyncio.run(both())
    assert 12 <= len(provider.calls) < 18
