"""`model:`, `agent:` and `cmd:` entrants, through the real command and a loopback provider."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import records
from tests.support.command import until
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


def program(write, code):
    return f"cmd:{sys.executable} {write('play.py', code)}"


def test_a_model_plays_the_rules_alone(rwars, provider):
    done = rwars("eval", "-w", "model:openai/gpt-4o-mini", "-w", "model:openai/o3", *SHORT)
    assert {card["id"] for card in done.json["leaderboard"]} == {"openai/gpt-4o-mini", "openai/o3"}
    assert all(call.system.endswith("Action: <your action>") for call in provider.calls)


def test_each_inner_call_is_counted_priced_and_shown(rwars, graph, provider):
    done = rwars("eval", "-w", AGENT, *SHORT, "--out", "out")
    assert done.json["calls"] == len(provider.calls) == 12
    assert done.json["cost_usd"] == pytest.approx(12 * CALL)
    folder = next(Path("out/matches").iterdir())
    reply = records.lines(folder, "reply")[0]
    assert [(step["kind"], step["input"]) for step in reply["inner"]] == [
        ("model", "human: Plan something."),
        ("tool", '{"where": "3,4"}'),
        ("model", "human: Check the plan."),
        ("model", ""),
    ]
    assert "execute_tool look" in (folder / "trace.jsonl").read_text()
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
    done = rwars("run", "-w", AGENT, *ONE_TURN)
    assert (done.code, done.json["players"]["graph"]["score"]) == (1, None)
    assert "down for repairs" in done.json["reason"]
    provider.script = lambda call: "STAY"
    assert rwars("resume", "out", "-w", AGENT, "--json").json["status"] == "finished"


@pytest.mark.parametrize("changed", ["team/a.py", "team/helper.py", "team/prompt.md"])
def test_a_result_is_reused_only_while_the_source_is_unchanged(rwars, write, changed):
    write("team/helper.py", "MOVE = 'STAY'\n"), write("team/prompt.md", "Rest.\n")
    code = "import helper\nPROMPT = 'prompt.md'\ndef play(messages):\n    return helper.MOVE\n"
    command = "eval", "-w", f"agent:{write('team/a.py', code)}:play", *SHORT, "--cache", "cache"
    assert rwars(*command, "--out", "out").json["cost_usd"] is None
    assert rwars(*command).json["reused"]["matches"] == 2
    write(changed, Path(changed).read_text() + "# edited\n")
    assert rwars(*command).json["reused"]["matches"] == 0
    assert "has changed" in rwars("resume", "out", "-w", "agent:team/a.py:play").refusal()


def test_two_copies_of_an_agent_each_have_their_own_helper(rwars, write):
    for folder, move in ("old", "STAY"), ("new", "DEFEND 1"):
        write(f"{folder}/helper.py", f"MOVE = {move!r}")
        write(f"{folder}/a.py", "import helper\nplay = lambda messages: helper.MOVE")
    rwars("run", "-w", "agent:old/a.py:play", "-w", "agent:new/a.py:play", *ONE_TURN[2:])
    decisions = records.lines("out", "step")[0]["decisions"]
    assert [each["action"] for each in decisions.values()] == ["STAY", "DEFEND 1"]


def test_a_helper_that_two_agents_would_share_is_refused(rwars, write):
    for folder in "old", "new":
        write(f"{folder}/helper.py", "MOVE = 'STAY'")
        write(f"{folder}/a.py", "def play(messages):\n    import helper\n    return helper.MOVE")
    done = rwars("run", "-w", "agent:old/a.py:play", "-w", "agent:new/a.py:play")
    assert "import it at the top of the file" in done.refusal()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "line", "changed", "is_seen"),
    [
        ("agent:a.py:play", "FILE = 'strategy.txt'", "strategy.txt", True),
        ("agent:a.py:play", "FILE = 'PROMPT.TXT'; MODE = 'w'", "PROMPT.TXT", True),
        ("agent:a.py:play", "FILE = 'prompts', 'main.txt'; MODE = 'w'", "prompts/main.txt", True),
        ("agent:a.py:play", "FILE = 'calls.txt'; MODE = 'a'", "calls.txt", False),
        ("agent:mine.a:play", "import mine.inner.words", "mine/inner/words.md", True),
        ("agent:mine.a:play", "import common", "common/__init__.py", True),
        ("cmd:./run.sh p.md", "", "p.md", True),
        ("cmd:./run.sh p.md", "", "run.sh", True),
        ("cmd:./run.sh calls.log", "", "calls.log", False),
    ],
)
def test_which_edits_make_it_another_agent(write, spec, line, changed, is_seen):
    for file in "mine/__init__.py", "mine/inner/__init__.py", changed:
        write(file, "# first\n")
    for file in "a.py", "mine/a.py":
        write(file, f"{line}\nplay = lambda messages: 'STAY'\n")
    write("mine/inner/words.py", "FILE = 'words.md'"), write("p.md", "Go.")
    Path(write("run.sh", "#!/bin/sh\necho STAY\n")).chmod(0o700)
    script = f"""
import robotwars_agents
for _ in range(2):
    options = dict(against="bot:idle", matches=2, max_turns=1, cache="cache", agent_version="1")
    print(robotwars_agents.evaluate({spec!r}, **options).reused.matches)
    open({changed!r}, "a").write("# edited")
"""
    assert python(script).split() == ["0", "0" if is_seen else "2"]


def python(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["agent:mine.a:play", "agent:mine/b.py:play"])
def test_an_edited_agent_plays_its_new_code_in_the_same_process(write, spec):
    write("mine/__init__.py", "")
    write("mine/a.py", "from mine import helper\nplay = lambda messages: helper.MOVE")
    write("mine/b.py", "import helper\nplay = lambda messages: helper.MOVE")
    script = f"""
import pathlib, robotwars_agents
for move in "STAY", "no move at all":
    pathlib.Path("mine/helper.py").write_text(f"MOVE = {{move!r}}")
    print(robotwars_agents.play([{spec!r}, "bot:idle"], max_turns=1).players["play"].invalid)
"""
    assert python(script).split() == ["0", "1"]


def test_a_personality_is_sent_to_an_agent_in_a_package(rwars, write):
    write("pkg/__init__.py", ""), write("w.md", "---\nparameters: {n: 1}\n---\nDEFEND {{ n }}")
    write(
        "pkg/a.py", "def play(m):\n    return m[0]['content'].splitlines()[-1] + m[1].content[:0]"
    )
    cards = rwars("eval", "-w", "w.md@agent:pkg.a:play", "--vary", "n=1,0", *SHORT).json
    assert {c["id"]: c["invalid_rate"] for c in cards["leaderboard"]} == {"w n=1": 0, "w n=0": 1}


@pytest.mark.parametrize("line", ["from . import helper", "from pkg.inner import helper"])
def test_a_file_that_needs_its_package_is_told_how_to_enter(rwars, write, line):
    for file in "__init__", "inner/__init__", "inner/helper":
        write(f"pkg/{file}.py", "")
    write("pkg/inner/a.py", f"{line}\nplay = lambda messages: 'STAY'")
    assert "as agent:pkg.inner.a:NAME" in rwars("check", "agent:pkg/inner/a.py:play").err
    assert rwars("check", "agent:pkg.inner.a:play").code == 0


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
        ("grahp = 1", "agent:a.py:graph", "the nearest is 'grahp'"),
        ("x = 1", "agent:a.py:x", "should be a runnable"),
        ("def x(): ...", "agent:a.py:x", "a function of the messages"),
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


def test_a_program_reads_the_prompts_and_its_cost_is_unknown(rwars, write):
    spec = program(write, "import sys\nopen('seen', 'a').write(sys.stdin.read())\nprint('STAY')")
    command = "eval", "-w", f"{write('w.md', 'Be calm.')}@{spec} --key hunter2hunter2 $HOME", *SHORT
    result = rwars(*command, "--out", "out", "--cache", "cache").json
    assert (result["calls"], result["cost_usd"], result["leaderboard"][0]["score"]) == (
        4,
        None,
        0.5,
    )
    assert "<your action>\n\nBe calm.\n\nTurn 1 of 2" in Path("seen").read_text()
    stored = "".join(file.read_text() for file in Path("out").rglob("*.json*"))
    assert "hunter2" not in stored and sys.executable not in stored
    assert "cannot be seen" in rwars(*command, "--max-cost", 1).refusal()
    assert "are reused" in rwars(*command, "--out", "out").json["notes"][-1]
    versioned = [*command, "--cache", "cache", "--agent-version", "1"]
    reused = [rwars(*each).json["reused"]["matches"] for each in (versioned[:-2], *[versioned] * 2)]
    assert reused == [0, 0, 2]
    write("play.py", "print('DEFEND 0')")
    assert rwars(*command, "--out", "out").json["leaderboard"][0]["invalid_rate"] == 1


def test_a_program_is_not_shown_as_free_beside_a_model(rwars, write, provider):
    entrants = "-w", program(write, "print('STAY')"), "-w", "model:openai/gpt-4o-mini"
    shown = rwars("eval", *entrants, *SHORT[:-1], "--out", "out").out
    assert set(re.search(r"Tokens in(.*)", shown)[1].split()) == {"-", "400"}
    assert re.search(r"play .* - +- +unknown", rwars("run", *entrants, "--max-turns", 1).out)
    rwars("view", "out", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "Left out for an unknown cost: play." in page and "Dollars a match" in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit(3)", "it exited with 3"),
        ("time.sleep(600)", "no reply in 4 s"),
        ("while True: print('STAY' * 999)", "passed the limit"),
    ],
)
def test_a_program_that_fails_stops_the_match_and_its_children_end(rwars, write, code, cause):
    start = """import subprocess, sys, time
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pid", "w").write(str(child.pid))
print("no credit left", file=sys.stderr, flush=True)
"""
    done = rwars("run", "-w", program(write, start + code), *ONE_TURN, "--timeout", 4)
    assert (done.code, done.json["turns"]) == (1, 0)
    assert cause in done.json["reason"] and done.json["reason"].endswith("no credit left")
    until(lambda: has_ended(Path("pid")))


def test_a_programs_errors_keep_their_lines_and_lose_its_secrets(rwars, write):
    spec = program(write, "import sys\nsys.exit('first line\\n' + sys.argv[1])")
    done = rwars("run", "-w", f"{spec} --token=hunter2hunter2", *ONE_TURN)
    assert "error output:\nfirst line\n--token=" in done.err
    stored = "".join(file.read_text() for file in Path("out").glob("*.json*"))
    assert "hunter2" not in stored + done.json["reason"]


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_a_program_ends_when_the_command_is_killed(rwars, write):
    spec = program(
        write, "import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)"
    )
    running = rwars.start("run", "-w", spec, *ONE_TURN)
    until(lambda: Path("pid").exists() and Path("pid").read_text())
    os.kill(running.pid, signal.SIGKILL)
    until(lambda: has_ended(Path("pid")))


@pytest.mark.slow
def test_a_program_plays_on_workers_and_is_resumed_by_its_command(rwars, write):
    spec = program(write, "print('STAY')")
    assert rwars("ab", spec, "bot:idle", "--max-calls", 3, "--out", "out", "--workers", 2).code == 1
    assert "add -w cmd:COMMAND" in rwars("resume", "out", "--max-calls", 9).refusal()
    assert rwars("resume", "out", "--max-calls", 9, "-w", spec, "--json").json["calls"] == 9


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
    assert len(provider.calls) == 1 and result["players"]["mine"]["cost_usd"] is None
    if cause:
        assert cause in result["reason"] and result["turns"] == 0
    else:
        assert records.lines("out", "step")[0]["decisions"]["mine"]["action"] == "STAY"
