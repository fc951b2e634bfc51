"""`cmd:` entrants, through the real command and real programs."""

import os
import re
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.players.agents.test_agents import ONE_TURN, SHORT
from tests.support import records
from tests.support.command import until


def program(write, code):
    return f"cmd:{sys.executable} {write('play.py', code)}"


@pytest.fixture
def command(write):
    """Evaluates a program that notes what it reads, and that has a secret among its arguments."""
    spec = program(write, "import sys\nopen('seen', 'a').write(sys.stdin.read())\nprint('STAY')")
    return "eval", "-w", f"{write('w.md', 'Be calm.')}@{spec} --key hunter2hunter2 $HOME", *SHORT


@pytest.fixture
def result(once, rwars, command):
    return once(lambda: rwars(*command, "--out", "out", "--cache", "cache").json)


def test_a_program_reads_the_prompts(result):
    assert (result["calls"], result["leaderboard"][0]["score"]) == (4, 0.5)
    assert "<your action>\n\nBe calm.\n\nTurn 1 of 2" in Path("seen").read_text()


def test_a_programs_cost_is_unknown(result, rwars, command):
    assert result["cost_usd"] is None
    assert "have the agent return `cost_usd`" in rwars(*command, "--max-cost", 1).stop()


def test_a_programs_path_and_secrets_are_not_stored(result):
    stored = "".join(file.read_text() for file in Path("out").rglob("*.json*"))
    assert "hunter2" not in stored and sys.executable not in stored


def test_a_programs_matches_are_reused_only_under_a_version(result, rwars, command):
    versioned = [*command, "--cache", "cache", "--agent-version", "1"]
    reused = [rwars(*each).json["reused"]["matches"] for each in (versioned[:-2], *[versioned] * 2)]
    assert reused == [0, 0, 2]


def test_a_changed_program_is_played_again(result, rwars, command, write):
    write("play.py", "print('DEFEND 0')")
    assert rwars(*command, "--out", "out").json["leaderboard"][0]["invalid_rate"] == 1


@pytest.mark.parametrize(
    ("printed", "cost"),
    [
        ('{"action": "DEFEND 1", "cost_usd": 0.25}', 0.25),
        ('{"reply": "Not STAY.\\nAction: DEFEND 1", "cost_usd": 0}', 0),
        ('{\r\n  "reply": "DEFEND 1",\r\n  "cost_usd": null\r\n}', None),
        ("\x1b[1;32mDEFEND 1\x1b[0m", None),
    ],
)
def test_a_program_prints_text_or_one_object(rwars, write, printed, cost):
    result = rwars("run", "-w", program(write, f"print({printed!r})"), *ONE_TURN).json
    assert records.lines("out", "step")[0]["decisions"]["play"]["action"] == "DEFEND 1"
    assert result["players"]["play"]["cost_usd"] == cost


def test_a_dollar_cap_counts_what_a_program_reports(rwars, write):
    spec = program(write, """print('{"action": "STAY", "cost_usd": 0.25}')""")
    result = rwars("eval", "-w", spec, *SHORT, "--max-cost", 0.5).json
    assert (result["status"], result["calls"], result["cost_usd"]) == ("stopped", 2, 0.5)


def test_a_cost_that_comes_with_a_failure_counts_and_the_failure_is_told(rwars, write):
    spec = program(write, """print('{"error": "gave up", "cost_usd": 0.5}'), exit(1)""")
    done = rwars("run", "-w", spec, *ONE_TURN, "--max-cost", 0.6)
    assert done.json["players"]["play"]["cost_usd"] == 1 and "it exited with 1" in done.err


def test_a_program_is_started_by_the_full_name_that_was_found(rwars, write, home):
    Path(write("bin/coder", "#!/bin/sh\necho STAY")).chmod(0o700)
    script = """
import shutil, robotwars_agents
shutil.which = lambda name: "bin/coder"  # On Windows it adds `.cmd`, which nothing else would.
print(robotwars_agents.play(["cmd:coder", "bot:idle"], max_turns=1).status)
"""
    assert rwars.python(script).out == "finished\n"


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
        ("time.sleep(600)", "no reply in 2 s"),
        ("while True: print('STAY' * 999)", "passed the limit"),
    ],
)
def test_a_program_that_fails_stops_the_match_and_its_children_end(rwars, write, code, cause):
    start = """import subprocess, sys, time
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pid", "w").write(str(child.pid))
print("no credit left", file=sys.stderr, flush=True)
"""
    arguments = "run", "-w", program(write, start + code), *ONE_TURN, "--timeout", 2
    done = rwars(*arguments, or_else="it still waits for the program or its child")
    assert (done.code, done.json["turns"]) == (1, 0)
    assert cause in done.json["reason"] and done.json["reason"].endswith("no credit left")
    until(lambda: has_ended(Path("pid")), "the program's child is still running")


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
    running.until(lambda: Path("pid").exists() and Path("pid").read_text())
    os.kill(running.pid, signal.SIGKILL)
    until(lambda: has_ended(Path("pid")), "the program has outlived the command")


@pytest.mark.slow
def test_a_program_plays_on_workers_and_is_resumed_by_its_command(rwars, write):
    spec = program(write, "print('STAY')")
    assert rwars("ab", spec, "bot:idle", "--max-calls", 3, "--out", "out", "--workers", 2).code == 1
    assert "add -w cmd:COMMAND" in rwars("resume", "out", "--max-calls", 9).refusal()
    assert rwars("resume", "out", "--max-calls", 9, "-w", spec, "--json").json["calls"] == 9
