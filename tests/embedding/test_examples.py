"""The programs in graphs/, run as they stand against a loopback provider."""

import json
import runpy
import sys
from pathlib import Path

import pytest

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


def test_the_agent_uses_its_tool(run, provider):
    def script(call):
        if call.body["messages"][-1]["role"] == "tool":
            return f"It can go to {call.report}.\nSTAY"
        return Say(None, tool_call={"name": "neighbours", "arguments": '{"x": 0, "y": 0}'})

    provider.script = script
    assert run("tool_user.py", "openai:m") == ["Winner: nobody", "The agent read 3000 tokens."]
    assert provider.calls[1].report == "0,1 1,0 1,1"


@pytest.mark.slow
def test_the_coach_keeps_only_what_is_shown_to_be_better(run, provider, write):
    drafts = iter(["{% broken", "You are Calm.", "You are Wild."])

    def script(call):
        if call.system.startswith("You coach"):
            assert "Its replies: [" in call.report
            return next(drafts)
        life = call.report.split(" life")[0].split()[-1]
        return f"DEFEND {life}" if "Calm" in call.system else "Charge!"

    provider.script = script
    printed = run("coach.py", write("mine.md", "You are Wild."), "openai:m")
    assert "is not a warrior" in printed[0]
    assert [line.split()[-1] for line in printed[1:3]] == ["kept", "dropped"]
    assert Path(printed[3].removeprefix("The best: ")).read_text() == "You are Calm."
    assert Path("mine.md").read_text() == "You are Wild."
