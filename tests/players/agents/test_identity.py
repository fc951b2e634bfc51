"""How an agent is imported and named, and when its results are reused."""

import sys
import tarfile
from collections import Counter
from itertools import groupby
from pathlib import Path
from uuid import UUID

import pytest
from langchain_core.runnables import RunnableLambda

from robotwars_agents import play
from tests.players.agents.test_agents import ONE_TURN, SHORT
from tests.support import records
from tests.support.players import Scripted
from tests.support.shared import DATA

READS_A_FILE = "def play(messages):\n    return open('strategy.txt').read()\n"
EVAL = "eval", "-w", "agent:a.py:play", *SHORT, "--out", "out"


def invalid_rate(done):
    return done.json["leaderboard"][0]["invalid_rate"]


def played():
    decisions = records.lines("out", "step")[0]["decisions"]
    return {player: each["action"] for player, each in decisions.items()}


def test_a_repeated_command_plays_a_finished_agent_again_and_says_how_not_to(rwars, write):
    write("a.py", READS_A_FILE)
    for number, move in enumerate(["STAY", "DEFEND 0", "STAY", "DEFEND 0"]):
        write("strategy.txt", move)
        done = rwars(*EVAL, "--cache", "cache")
        assert invalid_rate(done) == number % 2
        assert ("--agent-version" in " ".join(done.json["notes"])) == (number > 0)
    assert rwars(*EVAL, "--dry-run").json["matches"] == 2
    assert len(list(Path("out/superseded").iterdir())) == 6


def test_the_same_version_reuses_its_results(rwars, write):
    write("a.py", READS_A_FILE), write("strategy.txt", "STAY")
    versioned = *EVAL, "--out", "v", "--cache", "cache", "--agent-version", "1"
    rwars(*versioned)
    write("strategy.txt", "DEFEND 0")
    assert invalid_rate(rwars(*versioned)) == invalid_rate(rwars(*versioned, "--out", "new")) == 0
    assert invalid_rate(rwars(*versioned, "--agent-version", "2")) == 1


def test_resume_and_add_reuse_results_that_have_no_version(rwars, write):
    write("a.py", READS_A_FILE), write("strategy.txt", "STAY")
    rwars(*EVAL)
    write("strategy.txt", "DEFEND 0")
    assert invalid_rate(rwars("resume", "out", "--json")) == 0
    added = rwars("eval", "--add", "-w", "bot:idle", "--out", "out", "--json").json
    assert [card["invalid_rate"] for card in added["leaderboard"]] == [0, 0]


@pytest.mark.parametrize(("changed", "calls"), [("helper.py", 1), ("a.py", 4)])
def test_a_stopped_run_goes_on_unless_its_own_file_has_changed(rwars, write, changed, calls):
    write("helper.py", "MOVE = 'STAY'\n")
    write("a.py", "import helper\nplay = lambda m: open('log', 'a').write('x') and helper.MOVE\n")
    assert rwars(*EVAL, "--max-calls", 3).code == 1
    write(changed, Path(changed).read_text() + "# edited\n"), write("log", "")
    resumed = rwars("resume", "out", "-w", "agent:a.py:play")
    assert ("has changed since play began" in resumed.err) == (changed == "a.py")
    assert (rwars(*EVAL, "--max-calls", 99).code, len(Path("log").read_text())) == (0, calls)


def test_matches_that_a_shorter_repeat_left_out_are_not_picked_up_later(rwars, write):
    write("a.py", READS_A_FILE), write("strategy.txt", "STAY")
    rwars(*EVAL, "--matches", 4), write("strategy.txt", "DEFEND 0")
    assert rwars(*EVAL, "--max-calls", 9).code == 1
    assert invalid_rate(rwars(*EVAL, "--matches", 4, "--max-calls", 99)) == 1


@pytest.mark.parametrize(("version", "calls"), [(None, 2), ("1", 1)])
def test_play_repeats_a_finished_match_of_an_agent_with_no_version(version, calls):
    model = Scripted(seen=[])
    for _ in range(2):
        play([model, "bot:idle"], max_turns=1, out="out", agent_version=version)
    assert len(model.seen) == len(list(Path("out").rglob("match.jsonl"))) == calls


def test_agents_that_release_0_2_0_stored_go_on(rwars, home):
    with tarfile.open(DATA / "agents-0.2.0.tar.xz") as archive:
        archive.extractall(home, filter="data")
    entrants = "-w", "agent:team/a.py:play", "-w", "cmd:sh rest.sh"
    before = set(Path("repeated/matches").iterdir())
    resumed = rwars("resume", "resumed", *entrants, "--max-calls", 99, "--json").json
    repeated = rwars("eval", *entrants, *SHORT, "--out", "repeated", "--max-calls", 99).json
    for result in resumed, repeated:
        assert (result["status"], result["calls"]) == ("finished", 8)
        note = "play: the record does not show whether its file has changed since play began."
    assert note in result["notes"]
    assert before <= set(Path("repeated/matches").iterdir())


def test_two_copies_of_an_agent_have_their_own_helpers_and_names(rwars, write):
    for folder, move in ("old", "STAY"), ("new", "DEFEND 1"):
        write(f"{folder}/helper.py", f"MOVE = {move!r}")
        write(f"{folder}/a.py", "def play(messages):\n    import helper\n    return helper.MOVE")
    rwars("run", "-w", "agent:old/a.py:play", "-w", "agent:new/a.py:play", *ONE_TURN[2:])
    assert played() == {"old": "STAY", "new": "DEFEND 1"}


def test_agents_of_one_name_take_their_files_names(rwars, write):
    (
        write("bold.py", "play = lambda messages: 'DEFEND 1'"),
        write("shy.py", "play = lambda m: 'STAY'"),
    )
    specs = "agent:bold.py:play", "agent:shy.py:play"
    rwars("run", "-w", specs[0], "-w", specs[1], "-w", specs[1], *ONE_TURN[2:])
    assert set(played()) == {"bold", "shy", "shy-2"}
    shown = rwars("ab", *specs, "--max-pairs", 1, "--against", "bot:idle", "--max-turns", 1).out
    assert "A: bold" in shown and "B: shy" in shown
    swept = rwars(
        "eval", "-w", write("w.md", "Go."), "--model", specs[0], "--model", specs[1], *SHORT
    )
    assert {card["id"] for card in swept.json["leaderboard"]} == {"w@bold", "w@shy"}
    rwars("eval", "-w", specs[0], *SHORT, "--out", "board")
    added = rwars("eval", "--add", "-w", specs[1], "--out", "board", "--json").json
    assert {card["id"] for card in added["leaderboard"]} == {"play", "shy"}


def test_each_run_imports_the_files_as_they_are_now(write):
    write("mine/a.py", "import helper\nplay = lambda messages: helper.MOVE")
    for move, invalid in ("STAY", 0), ("STAN", 1):
        write("mine/helper.py", f"MOVE = {move!r}")
        result = play(["agent:mine/a.py:play", "bot:idle"], max_turns=1)
        assert result.players["play"].invalid == invalid


PLUGGED_IN = """
import importlib
from mine.registry import MOVES
importlib.import_module("mine.plugin")
play = lambda messages: MOVES[0]
"""


def test_a_module_that_is_imported_by_its_name_is_the_agents_own(rwars, write):
    for folder, move in ("old", "STAY"), ("new", "DEFEND 1"):
        write(f"{folder}/mine/__init__.py", ""), write(f"{folder}/mine/registry.py", "MOVES = []")
        write(f"{folder}/mine/plugin.py", f"from mine.registry import MOVES\nMOVES += [{move!r}]")
        write(f"{folder}/mine/a.py", PLUGGED_IN)
    rwars("run", "-w", "agent:old/mine/a.py:play", "-w", "agent:new/mine/a.py:play", *ONE_TURN[2:])
    assert played() == {"old": "STAY", "new": "DEFEND 1"}


def test_an_agents_classes_can_be_pickled_by_their_usual_names(rwars, write):
    write("mine/state.py", "class Memory: ...")
    code = """
import pickle, state
def play(messages):
    loaded = pickle.loads(b"cstate\\nMemory\\n.")
    return "STAY" if loaded is state.Memory and loaded.__module__ == "state" else "DEFEND 1"
"""
    rwars("run", "-w", f"agent:{write('mine/a.py', code)}:play", *ONE_TURN)
    assert played()["play"] == "STAY"


@pytest.mark.parametrize("file", ["yaml.py", "random.py", "mine/yaml.py", "my-agent.v2.py"])
def test_a_files_name_hides_no_library_from_it(rwars, write, file):
    write("mine/__init__.py", "")
    write(
        file, "import random, yaml\nplay = lambda messages: random.choice(yaml.safe_load('[STAY]'))"
    )
    rwars("run", "-w", f"agent:{file}:play", *ONE_TURN)
    assert played()["play"] == "STAY"


def test_a_second_copy_that_is_named_like_a_library_still_gets_that_library(rwars, write):
    for folder, move in ("old", "STAY"), ("new", "DEFEND 1"):
        write(f"{folder}/mine/__init__.py", "")
        write(f"{folder}/mine/yaml.py", f"import yaml\nplay = lambda m: yaml.safe_load({move!r})")
    specs = "agent:old/mine/yaml.py:play", "agent:new/mine/yaml.py:play"
    rwars("run", "-w", specs[0], "-w", specs[1], *ONE_TURN[2:])
    assert played() == {"old": "STAY", "new": "DEFEND 1"}


PROJECT = """
from contextlib import asynccontextmanager
from dataclasses import dataclass
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph_sdk.runtime import ServerRuntime
{imports}

@dataclass
class Context:
    points: int{default}

def node(state, runtime: Runtime[Context]):
    return {{"messages": [("ai", f"{{words.VERB}} {{runtime.context.points}}")]}}

builder = StateGraph(MessagesState, context_schema=Context).add_node(node).add_edge(START, "node")
graph = builder.compile()
def plain(): return graph
def with_config(config): return config["configurable"]["thread_id"] and graph
async def typed(given: RunnableConfig): return builder
@asynccontextmanager
async def managed(runtime: ServerRuntime):
    yield runtime.execution_runtime and graph
def broken(): raise KeyError("SEARCH_URL")
deaf = StateGraph(Context).add_node("n", lambda state: {{}}).add_edge(START, "n").compile()
"""


@pytest.fixture
def project(write):
    def project(imports="from agent import words", default=" = 1", is_package=True):
        write("app/langgraph.json", "{}"), write("app/src/agent/words.py", "VERB = 'DEFEND'")
        if is_package:
            write("app/src/agent/__init__.py", "from agent.graph import graph")
        return write("app/src/agent/graph.py", PROJECT.format(imports=imports, default=default))

    return project


@pytest.mark.parametrize("name", ["graph", "builder", "plain", "with_config", "typed", "managed"])
def test_whatever_langgraph_json_can_name_plays(project, name):
    play({"a": f"agent:./{project()}:{name}", "b": "bot:idle"}, max_turns=2, out="out")
    assert played()["a"] == "DEFEND 1"


@pytest.mark.parametrize(
    ("line", "is_package"),
    [
        ("from . import words", True),
        ("import agent.words as words", True),
        ("from agent import words", False),
        ("from src.agent import words", False),
        ("import words", True),
    ],
)
def test_a_file_under_src_imports_its_own_package(project, line, is_package):
    file = project(line, is_package=is_package)
    play({"a": f"agent:{file}:graph", "b": "bot:idle"}, max_turns=1, out="out")
    assert played()["a"] == "DEFEND 1"


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("graph", "each field of its context_schema needs a default"),
        ("managed", "each field of its context_schema needs a default"),
        ("broken", "KeyError: 'SEARCH_URL'"),
        ("deaf", "has no `messages`"),
    ],
)
def test_check_finds_what_a_run_would(rwars, project, name, problem):
    done = rwars("check", f"agent:{project(default='')}:{name}")
    assert done.code == 2 and problem in done.err


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ("agent:a.py:play", "def play(messages, match): return note(match)"),
        (
            "agent:a.py:play",
            "from langchain_core.runnables import RunnableLambda\n"
            "play = RunnableLambda(lambda _, config: note(config['configurable']['thread_id']))",
        ),
        (f"cmd:{sys.executable} a.py", "import os\nprint(note(os.environ['RWARS_MATCH']))"),
    ],
)
def test_an_agent_learns_its_match_and_can_have_them_one_at_a_time(rwars, write, spec, code):
    write("a.py", f"note = lambda id: open('ids', 'a').write(id + ' ') and 'STAY'\n{code}")
    rwars("eval", "-w", spec, *SHORT, "--matches", 3, "--concurrency", 1)
    ids = Path("ids").read_text().split()
    assert [len(list(same)) for _, same in groupby(map(UUID, ids))] == [2, 2, 2]
    assert len(set(ids)) == 3


def test_two_seats_of_one_match_have_their_own_ids():
    ids = []
    agent = RunnableLambda(
        lambda _, config: ids.append(config["configurable"]["thread_id"]) or "STAY"
    )
    play([agent, agent], max_turns=3)
    assert list(Counter(ids).values()) == [3, 3]


@pytest.mark.parametrize(
    "code",
    [
        "os.chdir(HERE)\nplay = lambda messages: open('move').read()",
        "play = lambda messages: os.chdir(HERE) or open('move').read()",
    ],
)
def test_an_agents_chdir_harms_nothing(rwars, write, code):
    write("sub/a.py", f"import os\nHERE = os.path.dirname(__file__)\n{code}")
    write("sub/move", "STAY"), write("rival.sh", "echo STAY")
    entrants = "-w", "agent:sub/a.py:play", "-w", "cmd:sh rival.sh"
    options = "--matches", 6, "--concurrency", 2, "--cache", "cache", "--agent-version", 1
    result = rwars("eval", *entrants, *SHORT, *options, "--out", "out").json
    assert (result["status"], result["out"]) == ("finished", "out")
    assert len(list(Path("out/matches").iterdir())) == len(list(Path("cache").iterdir())) == 12
    assert rwars("run", *entrants, "--max-turns", 2).code == 0 and Path("runs").is_dir()
    assert {path.name for path in Path("sub").iterdir()} == {"a.py", "move"}
