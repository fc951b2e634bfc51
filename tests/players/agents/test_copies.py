"""Two agents whose own files or objects look alike are never taken for one another."""

import shutil
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from robotwars_agents import evaluate
from tests.players.agents.test_agents import SHORT
from tests.support import records

MOVES = {"v1": "STAY", "v2": "DEFEND 0"}  # The second is invalid, which a result shows.
AGENT = """from pathlib import Path
play = lambda messages: Path(__file__).with_name("move").read_text()
"""
SPECS = {
    "file": "agent:{}/a.py:play",
    "module": "agent:{}.a:play",
    "script": "cmd:sh {}/run.sh",
    "interpreter": "cmd:{}/shell v1/run.sh",
}


@pytest.fixture(autouse=True)
def copies(write):
    for folder, move in MOVES.items():
        write(f"{folder}/move", move)
        write(f"{folder}/a.py", AGENT)
        for name in "run.sh", "shell":
            write(f"{folder}/{name}", '#!/bin/sh\ncat "$(dirname "$0")/move"')
        Path(folder, "shell").chmod(0o755)


def entered(kind, *folders):
    return [word for folder in folders for word in ("-w", SPECS[kind].format(folder))]


def invalid_rates(done):
    return sorted(card["invalid_rate"] for card in done.json["leaderboard"])


def moves_by_seat(folder):
    seats = [player["id"] for player in records.lines(folder)[0]["players"]]
    replies = records.lines(folder, "reply")
    return [{each["text"].strip() for each in replies if each["player"] == seat} for seat in seats]


@pytest.mark.parametrize("kind", SPECS)
def test_a_resume_gives_each_copy_its_own_code(rwars, kind):
    options = "--max-turns", 3, "--max-calls", 2, "--out", "out"
    rwars("run", *entered(kind, "v1", "v2"), *options).stop()
    only_one = rwars("resume", "out", *entered(kind, "v1"), "--max-calls", 99)
    assert "the agent that you named is in another place" in only_one.refusal()
    assert rwars("resume", "out", *entered(kind, "v2", "v1"), "--max-calls", 99).code == 0
    assert moves_by_seat("out") == [{"STAY"}, {"DEFEND 0"}]


@pytest.mark.parametrize("kind", ["file", "script"])
def test_one_copy_never_gets_the_others_results(rwars, kind):
    first, second = entered(kind, "v1"), entered(kind, "v2")
    rwars("eval", *first, *SHORT, "--max-calls", 3, "--out", "stopped").stop()
    after_a_stop = rwars("eval", *second, *SHORT, "--max-calls", 99, "--out", "stopped")
    versioned = *SHORT, "--agent-version", 1, "--cache", "cache"
    rwars("eval", *first, *versioned)
    assert invalid_rates(after_a_stop) == invalid_rates(rwars("eval", *second, *versioned)) == [1]


def test_a_copy_can_be_added_and_is_not_said_to_be_the_same(rwars):
    rwars("eval", *entered("file", "v1"), *SHORT, "--out", "out")
    added = rwars("eval", "--add", *entered("file", "v2"), "--out", "out", "--json")
    assert invalid_rates(added) == [0, 1]
    specs = (SPECS["script"].format(folder) for folder in MOVES)
    assert "From A to B:" in rwars("ab", *specs, "--max-pairs", 1, "--max-turns", 1).err


def test_a_run_goes_on_from_another_folder_that_holds_a_copy(rwars, home, write):
    rwars.cwd = home / "v1"
    options = "--max-turns", 3, "--max-calls", 2, "--out", "../out"
    rwars("run", *entered("file", ".", "../v2"), *options).stop()
    rwars.cwd = home / "v2"
    resume = "resume", "../out", *entered("file", ".", "../v1"), "--max-calls", 99
    write("v1/a.py", f"{AGENT}# edited")
    assert "has changed since play began" in rwars(*resume).refusal()
    write("v1/a.py", AGENT)
    assert rwars(*resume).code == 0
    assert moves_by_seat("out") == [{"STAY"}, {"DEFEND 0"}]


@pytest.mark.parametrize("spec", ["agent:v1/a.py:play", f"cmd:{sys.executable} v1/say.py"])
def test_a_project_that_has_moved_goes_on_and_keeps_its_cache(rwars, home, write, spec):
    write("v1/say.py", "print('STAY')")
    command = "eval", "-w", spec, *SHORT, "--agent-version", 1
    rwars(*command, "--max-calls", 3, "--out", "out").stop()
    rwars(*command, "--cache", "cache")
    rwars.cwd = shutil.copytree(home, home.with_name("moved"))
    assert rwars("resume", "out", "-w", spec, "--max-calls", 99, "--json").json["calls"] == 4
    assert rwars(*command, "--cache", "cache", "--dry-run").json["matches"] == 0


def prebuilt(model="gpt-4o", prompt="Be bold."):
    return create_agent(ChatOpenAI(model=model), system_prompt=prompt)


def by_hand(node):
    return StateGraph(MessagesState).add_node("n", node).add_edge(START, "n").compile()


def resting(state):
    return {"messages": [("ai", "STAY")]}


def defending(state):
    return {"messages": [("ai", "DEFEND 1")]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (prebuilt, lambda: prebuilt(model="gpt-4o-mini")),
        (prebuilt, lambda: prebuilt(prompt="Be timid.")),
        (lambda: by_hand(resting), lambda: by_hand(defending)),
    ],
    ids=["model", "system prompt", "node"],
)
def test_a_graph_with_no_file_is_known_by_its_nodes(provider, first, second):
    provider.script = lambda call: "STAY"
    options = {"against": "bot:idle", "matches": 1, "max_turns": 1, "agent_version": "1"}
    results = [evaluate(make(), cache="cache", **options) for make in (first, first, second)]
    assert [each.reused.matches for each in results] == [0, 1, 0]
