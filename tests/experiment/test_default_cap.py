"""A run on a priced model has a cap of $10 until it is given another."""

import logging
import re
import shlex
from pathlib import Path

import pytest
from langchain_openai import ChatOpenAI

from robotwars_agents import compare, evaluate, match_graph, play
from tests.support import coaching
from tests.support.command import holding
from tests.support.provider import Say

O1 = "openai/o1"
CALL = 100 * 15e-6 + 20_000 * 60e-6  # so nine calls reach the cap
IDLE = "--against", "bot:idle", "--max-turns", 4
COMMANDS = {
    "run": ("run", "-w", "a.md", "-w", "b.md", "--max-turns", 12),
    "eval": ("eval", "-w", "a.md", "-w", "b.md", "--matches", 3, *IDLE),
    "ab": ("ab", "a.md", "b.md", "--max-pairs", 3, *IDLE),
}
USUAL = "--model", O1, "--seed", 1, "--out", "out", "--json"


@pytest.fixture(autouse=True)
def costly(write, provider):
    provider.script = lambda call: Say("STAY", tokens=20_000)
    for name in "abc":
        write(f"{name}.md", f"You are {name}.")


def printed_command(done):
    return shlex.split(done.err.rpartition("rwars-agents ")[2])


@pytest.mark.parametrize("command", COMMANDS)
def test_it_stops_a_command_and_names_a_cap_that_finishes(rwars, provider, command):
    done = rwars(*COMMANDS[command], *USUAL)
    assert "the default cap of $10 is reached" in done.stop() and len(provider.calls) == 9
    again = rwars("resume", "out")
    assert "the default cap" in again.stop() and len(provider.calls) == 9
    assert printed_command(again) == printed_command(done)
    assert rwars(*printed_command(done)).code == 0 and len(provider.calls) == 24
    assert 24 * CALL < float(printed_command(done)[-1]) < 2 * 24 * CALL


@pytest.mark.parametrize(
    "command", [*COMMANDS.values(), ("improve", "a.md", *IDLE)], ids=lambda c: c[0]
)
@pytest.mark.slow
def test_the_likely_cost_and_the_cap_come_before_the_first_call(rwars, provider, command):
    likely = rwars(*command, *USUAL, "--dry-run").json["likely"]["cost_usd"]
    assert not (provider.calls or Path("out").exists())
    said = []
    provider.script = lambda call: said.append(process.said()) or "STAY"
    process = rwars.start(*command, *USUAL)
    process.wait()
    assert f"Likely cost: ${likely:,.2f}. The cap is $10, by default" in said[0]


@pytest.mark.parametrize(
    "start",
    [
        lambda: vars(play(["a.md", "b.md"], model=O1, max_turns=12)),
        lambda: vars(evaluate("a.md", model=O1, against="bot:idle")),
        lambda: vars(compare("a.md", "b.md", model=O1, against="bot:idle")),
        lambda: match_graph(["a.md", "b.md"], model=O1, max_turns=12).invoke({})["result"],
    ],
    ids=["play", "evaluate", "compare", "match_graph"],
)
def test_it_stops_a_python_call(provider, start):
    assert re.match(r"the default cap of \$10 is reached \(max_cost=\d+ is", start()["reason"])
    assert len(provider.calls) == 9


def test_python_has_a_dry_run_of_a_match_and_logs_the_budget(provider, caplog):
    options = {"model": O1, "max_turns": 2}
    estimate = play(["a.md", "b.md"], dry_run=True, reply_tokens=1000, **options)
    assert (estimate.matches, estimate.likely.calls, estimate.calls) == (1, 4, 8)
    assert 4 * 0.06 < estimate.likely.cost_usd < 4 * 0.09 and not provider.calls
    caplog.set_level(logging.INFO, "robotwars_agents")
    play(["a.md", "b.md"], max_cost=50, **options)
    assert re.fullmatch(r"Likely cost: \$1\.\d\d\. The cap is \$50\.", caplog.messages[0])


@pytest.mark.slow
def test_it_holds_on_workers_and_for_an_improvement(rwars, provider, write):
    done = rwars(*COMMANDS["eval"], *USUAL, "--workers", 2)
    assert "the default cap" in done.stop() and len(provider.calls) == 9
    assert rwars(*printed_command(done)).code == 0
    script = coaching.script(coaching.mend)
    provider.script = lambda call: Say(script(call), tokens=100)
    done = rwars("improve", write("w.md", coaching.FLAWED), *IDLE, "--model", O1, "--json")
    assert done.code == 0 and 0 < done.json["cost_usd"] < 10.1


def test_a_cap_on_calls_leaves_it_and_inf_removes_it_for_good(rwars, provider):
    assert "default cap" in rwars(*COMMANDS["run"], *USUAL, "--max-calls", 12).stop()
    assert "12 calls" in rwars("resume", "out", "--max-cost", "inf").stop()
    assert rwars("resume", "out", "--max-calls", 99).code == 0 and len(provider.calls) == 24


def test_each_addition_has_its_own(rwars, provider):
    rwars("eval", "-w", "a.md", "--matches", 2, *IDLE, *USUAL)
    for name in "bc":
        assert rwars("eval", "--add", "-w", f"{name}.md", "--out", "out").code == 0
    assert len(provider.calls) == 24


def test_replies_with_no_usage_count_at_their_likely_cost(rwars, provider):
    provider.script = lambda call: Say("STAY", usage=False)
    done = rwars("run", "-w", "a.md", "-w", "bot:idle", "--max-turns", 50, *USUAL)
    assert "the default cap" in done.stop() and done.json["players"]["a"]["cost_usd"] is None
    assert 38 <= (paid := len(provider.calls)) <= 42  # Each is taken to have 4,000 tokens.
    assert rwars("resume", "out").stop() and len(provider.calls) == paid
    assert rwars(*printed_command(done)).code == 0


def test_a_model_with_no_price_plays_beside_one_that_has(rwars, provider):
    players = "-w", f"a.md@{O1}", "-w", "b.md@openai/mystery"
    done = rwars("run", *players, "--max-turns", 12, "--out", "out")
    assert "No price is known in advance for openai/mystery" in done.err
    assert "the default cap" in done.stop()
    assert printed_command(done)[2:5] == ["--max-cost", "inf", "--max-calls"]
    assert rwars(*printed_command(done)).code == 0


def test_an_agent_finishes_some_matches_before_it_stops(provider):
    agent = ChatOpenAI(model="o1", base_url=f"{provider.url}/v1")
    result = evaluate({"mine": agent}, against="bot:idle", max_turns=4, matches=20)
    assert "the default cap" in result.reason and result.matches > 0


def test_it_does_not_slow_a_model_with_no_price(rwars, provider):
    def script(call):
        hold(lambda: call is provider.calls[0] or len(provider.calls) == 20)
        return "STAY"

    provider.script = script
    flags = "--against", "bot:idle", "--matches", 20, "--max-turns", 1, "--json"
    with holding("the calls after the first were not all made at once") as hold:
        done = rwars("eval", "-w", "a.md@openai/mystery", *flags)
    assert done.json["status"] == "finished" and provider.most_at_once >= 16
