"""The programs in graphs/, run as they stand against a loopback provider."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from tests.support import coaching
from tests.support.provider import Say
from tests.support.shared import ROOT


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "graphs" / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.slow
def test_the_plain_match_is_the_one_that_studio_is_given(run, provider, monkeypatch):
    monkeypatch.setenv("RWARS_MODEL", "openai/m")
    provider.script = lambda call: "STAY"
    printed = run("match.py")
    assert (len(printed), printed[-1]) == (
        101,
        "Winner: nobody",
    ) and "Turn 20: sentinel STAY" in printed
    path, name = json.loads((ROOT / "langgraph.json").read_text())["graphs"]["match"].split(":")
    assert "warmonger" in runpy.run_path(str(ROOT / path))[name].get_graph().nodes


def test_the_agent_uses_its_tool(rwars, provider):
    def script(call):
        if call.body["messages"][-1]["role"] == "tool":
            return f"It can go to {call.report}.\nSTAY"
        arguments = '{"x": 0, "y": 0, "width": 5, "height": 5}'
        return Say(None, tool_call={"name": "neighbours", "arguments": arguments})

    provider.script = script
    entrants = "-w", f"agent:{ROOT}/graphs/tool_user.py:agent", "-w", "bot:idle"
    result = rwars("run", *entrants, "--max-turns", 3, "--json").json
    assert result["players"]["agent"]["input_tokens"] == 600
    assert provider.calls[1].report == "0,1 1,0 1,1"


@pytest.mark.slow
def test_the_coach_mends_a_warrior_and_leaves_the_original(run, provider, write):
    provider.script = coaching.script(coaching.mend)
    printed = run("coach.py", write("mine.md", coaching.FLAWED), "openai:m")
    assert any("shot off the board" in line for line in printed)
    assert (
        coaching.FLAWS["self_hit"] not in Path(printed[-1].removeprefix("The best: ")).read_text()
    )
    assert Path("mine.md").read_text() == coaching.FLAWED
