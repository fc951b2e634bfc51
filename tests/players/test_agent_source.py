"""An agent's files: which are imported, and which edits make it another agent."""

from pathlib import Path

import pytest

from tests.players.test_agents import ONE_TURN, SHORT
from tests.support import records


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
def test_which_edits_make_it_another_agent(rwars, write, spec, line, changed, is_seen):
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
    assert rwars.python(script).out.split() == ["0", "0" if is_seen else "2"]


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["agent:mine.a:play", "agent:mine/b.py:play"])
def test_an_edited_agent_plays_its_new_code_in_the_same_process(rwars, write, spec):
    write("mine/__init__.py", "")
    write("mine/a.py", "from mine import helper\nplay = lambda messages: helper.MOVE")
    write("mine/b.py", "import helper\nplay = lambda messages: helper.MOVE")
    script = f"""
import pathlib, robotwars_agents
for move in "STAY", "no move at all":
    pathlib.Path("mine/helper.py").write_text(f"MOVE = {{move!r}}")
    print(robotwars_agents.play([{spec!r}, "bot:idle"], max_turns=1).players["play"].invalid)
"""
    assert rwars.python(script).out.split() == ["0", "1"]


@pytest.mark.parametrize("line", ["from . import helper", "from pkg.inner import helper"])
def test_a_file_that_needs_its_package_is_told_how_to_enter(rwars, write, line):
    for file in "__init__", "inner/__init__", "inner/helper":
        write(f"pkg/{file}.py", "")
    write("pkg/inner/a.py", f"{line}\nplay = lambda messages: 'STAY'")
    assert "as agent:pkg.inner.a:NAME" in rwars("check", "agent:pkg/inner/a.py:play").err
    assert rwars("check", "agent:pkg.inner.a:play").code == 0
