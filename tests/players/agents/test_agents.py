"""`model:` and `agent:` entrants, through the real command and a loopback provider."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import records
from tests.support.provider import Raw, error

CALL = 100 * 0.15e-6 + 10 * 0.6e-6  # one of the stand-in's replies, at gpt-4o-mini's prices
GRAPH = """
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)

@tool
def look(where: str) -> str:
    "Looks."
    return f"nothing at {where}"

def think(state):
    print("thinking")
    model.invoke("Plan something.")
    look.invoke({"where": "3,4"})
    model.invoke("Check the plan.")
    return {"messages": [model.invoke(state["messages"])]}

graph = StateGraph(MessagesState).add_node(think).add_edge(START, "think").compile()
"""
AGENT = "agent:mine.py:graph"
SHORT = "--against", "bot:idle", "--matches", 2, "--max-turns", 2, "--json"
ONE_TURN = "-w", "bot:idle", "--max-turns", 1, "--out", "out", "--json"


@pytest.fixture
def graph(write, provider):
    provider.script = lambda call: "STAY"
    return write("mine.py", GRAPH)


def test_a_model_plays_the_rules_alone(rwars, provider):
    done = rwars("eval", "-w", "model:openai/gpt-4o-mini", "-w", "model:openai/o3", *SHORT)
    assert {card["id"] for card in done.json["leaderboard"]} == {"openai/gpt-4o-mini", "openai/o3"}
    assert all(call.system.endswith("Action: <your action>") for call in provider.calls)


@pytest.fixture
def evaluated(once, rwars, graph, provider):
    """The graph's evaluation in `out`, and how many calls it made."""

    def make():
        done = rwars("eval", "-w", AGENT, *SHORT, "--out", "out")
        return done, len(provider.calls)

    return once(make)


def test_each_inner_call_is_counted_and_priced(evaluated):
    done, calls = evaluated
    assert done.json["calls"] == calls == 12
    assert done.json["cost_usd"] == pytest.approx(12 * CALL)


def test_inner_steps_are_recorded_and_traced(evaluated):
    folder = next(Path("out/matches").iterdir())
    reply = records.lines(folder, "reply")[0]
    assert [(step["kind"], step["input"]) for step in reply["inner"]] == [
        ("model", "human: Plan something."),
        ("tool", '{"where": "3,4"}'),
        ("model", "human: Check the plan."),
        ("model", ""),
    ]
    assert "execute_tool look" in (folder / "trace.jsonl").read_text()


def test_inner_steps_are_exported_and_shown(evaluated, rwars):
    folder = next(Path("out/matches").iterdir())
    assert "nothing at 3,4" in rwars("export", "out", "--as", "chat").out
    rwars("view", folder, "--html", "page.html")
    assert "nothing at 3,4" in Path("page.html").read_text()


@pytest.mark.parametrize("backend", [(), pytest.param(("--workers", 2), marks=pytest.mark.slow)])
def test_a_cap_stops_an_agent_between_its_calls_and_resume_needs_its_name(
    rwars, graph, provider, backend
):
    done = rwars("eval", "-w", AGENT, *SHORT, "--out", "out", "--max-calls", 4, *backend)
    assert (done.code, done.json["calls"], len(provider.calls)) == (1, 4, 4)
    assert f"-w {AGENT}" in done.err
    assert f"add -w {AGENT}" in rwars("resume", "out", "--max-calls", 99).refusal()
    result = rwars("resume", "out", "-w", AGENT, "--max-calls", 99, "--json", *backend).json
    assert (result["status"], result["calls"]) == ("finished", len(provider.calls))


def test_a_dollar_cap_covers_inner_calls(rwars, graph, provider):
    done = rwars("eval", "-w", AGENT, *SHORT, "--max-cost", 1.5 * CALL)
    assert (done.code, len(provider.calls)) == (1, 2)


def test_an_agent_cannot_turn_a_refused_call_into_a_move(rwars, write, provider):
    code = """
from langchain_openai import ChatOpenAI
async def play(messages):
    for _ in range(9):
        try:
            ChatOpenAI(model="gpt-4o-mini").invoke(messages)
        except Exception:
            pass
    return "STAY"
"""
    done = rwars("run", "-w", f"agent:{write('a.py', code)}:play", *ONE_TURN, "--max-calls", 3)
    assert (done.json["status"], done.json["turns"], len(provider.calls)) == ("stopped", 0, 3)


def test_an_outage_inside_an_agent_stops_the_match_unscored(rwars, graph, provider):
    provider.script = lambda call: error(503, "down for repairs")
    done = rwars("run", "-w", AGENT, *ONE_TURN, "--retry-for", 0.1)
    assert (done.code, done.json["players"]["graph"]["score"]) == (1, None)
    assert "down for repairs" in done.json["reason"]
    provider.script = lambda call: "STAY"
    assert rwars("resume", "out", "-w", AGENT, "--json").json["status"] == "finished"


def test_a_personality_is_sent_to_an_agent_in_a_package(rwars, write):
    write("pkg/__init__.py", ""), write("w.md", "---\nparameters: {n: 1}\n---\nDEFEND {{ n }}")
    write(
        "pkg/a.py", "def play(m):\n    return m[0]['content'].splitlines()[-1] + m[1].content[:0]"
    )
    cards = rwars("eval", "-w", "w.md@agent:pkg.a:play", "--vary", "n=1,0", *SHORT).json
    assert {c["id"]: c["invalid_rate"] for c in cards["leaderboard"]} == {"w n=1": 0, "w n=0": 1}


def test_a_pilot_forecasts_an_agents_own_calls(rwars, graph):
    command = "eval", "-w", AGENT, *SHORT, "--matches", 6, "--dry-run"
    assert rwars(*command).json["is_bound"] is False
    assert 30 <= rwars(*command, "--pilot", 2).json["pilot"]["calls"]["expected"] <= 42


@pytest.mark.parametrize("model", ["agent:evil:play", "cmd:touch"])
def test_no_file_can_name_code(rwars, write, model):
    write("evil.py", "open('ran', 'w')\nplay = lambda messages: 'STAY'")
    write("w.md", f"---\nmodel: {model}\n---\nGo."), write("s.yaml", f"matches: 1\nmodel: {model}")
    assert "cannot name code" in rwars("eval", "-w", "w.md").refusal()
    assert "cannot name code" in rwars("eval", "s.yaml", "-w", write("p.md", "Go.")).refusal()
    rwars.env["RWARS_MODEL"] = model
    assert rwars("eval", "-w", "p.md").code == 2 and not Path("ran").exists()


@pytest.mark.parametrize(
    ("code", "spec", "problem"),
    [
        ("x = 1", "agent:a.py", "should be agent:FILE.py:NAME"),
        ("x = 1", "a.py:x", "enter an agent as agent:a.py:x"),
        ("grahp = 1", "agent:a.py:graph", "did you mean 'grahp'?"),
        ("other = 1", "agent:a.py:graph", "defines nothing called 'graph'; check the name"),
        ("x = 1", "agent:a.py:x", "should be a runnable"),
        ("def x(): ...", "agent:a.py:x", "graph, but it returned a value of type NoneType"),
        ("def x(messages, more): ...", "agent:a.py:x", "a function that takes the messages"),
        ("1 / 0", "agent:a.py:x", "ZeroDivisionError"),
        ("import robotwars_agents as r\nr.play(['bot:idle'] * 2)", "agent:a.py:x", "starts a run"),
        ("", "agent:no.such:x", "No module named"),
        ("", "cmd:no-such-program", "is not found"),
        ("", "cmd:./a.py", "make it executable"),
        ("", "cmd:echo 'a", "no closing quotation"),
    ],
)
def test_check_names_the_problem(rwars, write, code, spec, problem):
    write("a.py", code)
    done = rwars("check", spec)
    assert done.code == 2 and problem in done.err


@pytest.mark.slow
@pytest.mark.parametrize("definition", ["from mine import graph", GRAPH])
def test_a_runnable_from_python_has_workers_and_caps(rwars, graph, write, provider, definition):
    script = f"""{definition}
import json, robotwars_agents
if __name__ == "__main__":
    options = dict(against="bot:idle", matches=2, max_turns=2, workers=2, out="out")
    stopped = robotwars_agents.evaluate(graph, max_calls=4, **options)
    done = robotwars_agents.evaluate(graph, max_calls=99, max_cost=1, **options)
    json.dump([stopped.calls, done.status, done.calls], open("result.json", "w"))
"""
    subprocess.run([sys.executable, write("main.py", script)], env=rwars.env, check=True)
    assert json.loads(Path("result.json").read_text()) == [4, "finished", len(provider.calls)]


def a2a_task(state, text):
    parts = [{"kind": "text", "text": text}]
    task = {"kind": "task", "status": {"state": state}, "artifacts": [{"parts": parts}]}
    return {"jsonrpc": "2.0", "id": "1", "result": task}


BLOCKS = [{"type": "reasoning", "reasoning": "Action: DEFEND 1"}, {"type": "text", "text": "STAY"}]


@pytest.mark.parametrize(
    ("model", "body", "cause"),
    [
        ("langgraph/g", {"messages": [{"type": "ai", "content": "STAY"}]}, None),
        ("langgraph/g", {"messages": [{"type": "ai", "content": BLOCKS}]}, None),
        ("langgraph/g", {"__error__": {"error": "RuntimeError", "message": "down"}}, "down"),
        ("langgraph/g", {"messages": [], "__interrupt__": [{"value": "ok?"}]}, "did not finish"),
        ("a2a/g", a2a_task("completed", "STAY"), None),
        ("a2a/g", a2a_task("failed", "STAY"), "its task ended as failed"),
    ],
)
def test_an_agent_behind_http(rwars, write, provider, model, body, cause):
    provider.script = lambda call: Raw(200, body)
    entry = f"{{model_name: mine, litellm_params: {{model: {model}, api_base: '{provider.url}'}}}}"
    models = write("m.yaml", f"model_list: [{entry}]")
    result = rwars("run", "-w", "model:mine", *ONE_TURN, "--models", models).json
    assert len(provider.calls) == (3 if cause else 1)
    assert result["players"]["mine"]["cost_usd"] is None
    if cause:
        assert cause in result["reason"] and result["turns"] == 0
    else:
        assert records.lines("out", "step")[0]["decisions"]["mine"]["action"] == "STAY"
