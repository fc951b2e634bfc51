"""A cap stays with its folder until it is changed, and covers every call made for it."""

import resource
import time
from pathlib import Path

import pytest

from tests.support import coaching
from tests.support.provider import Say

MODEL = "--model", "openai/gpt-4o-mini"
SHORT = "--against", "bot:idle", "--max-turns", 2, "--seed", 1, "--out", "out", "--json"


@pytest.fixture(autouse=True)
def warriors(write, provider):
    provider.script = lambda call: "STAY"
    for name in "abc":
        write(f"{name}.md", f"You are {name}.")


def test_a_repeated_comparison_keeps_its_cap(rwars, provider):
    command = "ab", "a.md", "b.md", *MODEL, *SHORT
    assert rwars(*command, "--max-pairs", 2, "--max-calls", 10).code == 0
    assert "the cap of 10 calls" in rwars(*command, "--max-pairs", 5).stop()
    assert len(provider.calls) == 10
    assert rwars(*command, "--max-pairs", 5, "--max-calls", 20).code == 0


def test_the_matches_of_a_warrior_that_was_edited_still_count(rwars, provider, write):
    command = "eval", "-w", "a.md", "--matches", 3, *MODEL, *SHORT
    rwars(*command, "--max-calls", 8)
    write("a.md", "You are new.")
    assert rwars(*command).err.endswith("resume out --max-calls 16\n")
    assert len(provider.calls) == 8


@pytest.mark.slow
def test_superseded_matches_still_count(rwars, provider):
    provider.script = lambda call: Say("STAY", thinks=60 * (len(provider.calls) <= 2))
    command = "eval", "-w", "a.md", "--matches", 2, "--on-timeout", "forfeit", *MODEL, *SHORT
    assert rwars(*command, "--timeout", 1, "--max-calls", 3).code == 0
    assert rwars(*command, "--timeout", 60).stop() and len(provider.calls) == 3


def test_an_addition_with_no_cap_of_its_own_is_under_the_folders(rwars, provider):
    rwars("eval", "-w", "a.md", "--matches", 3, "--max-calls", 8, *MODEL, *SHORT)
    assert rwars("eval", "--add", "-w", "b.md", "--out", "out").stop()
    assert len(provider.calls) == 8


def test_one_match_of_an_evaluation_is_resumed_under_the_whole_cap(rwars, provider):
    rwars("eval", "-w", "a.md", "--matches", 3, "--max-calls", 3, *MODEL, *SHORT)
    codes = {rwars("resume", match).code for match in Path("out/matches").iterdir()}
    assert codes == {0, 1} and len(provider.calls) == 3


@pytest.mark.slow
def test_one_stage_of_an_improvement_is_resumed_under_the_whole_cap(rwars, provider, write):
    script = coaching.script(coaching.mend)
    provider.script = lambda call: Say(script(call), tokens=10 + 10**6 * (len(provider.calls) > 30))
    done = rwars("improve", write("w.md", coaching.FLAWED), "--max-cost", 0.5, *MODEL, *SHORT)
    assert "is reached" in done.stop()
    paid = len(provider.calls)
    codes = {rwars("resume", stage).code for stage in Path("out").glob("se*/*")}
    assert 1 in codes and len(provider.calls) == paid


@pytest.mark.slow
@pytest.mark.parametrize("cache", [(), ("--cache", "cache")])
def test_an_evaluation_keeps_within_256_open_files(rwars, provider, cache):
    provider.keep_connections_open()
    provider.script = lambda call: time.sleep(0.3) or "STAY"
    arguments = [
        "eval",
        "hard",
        "-w",
        "a.md",
        "--matches",
        "100",
        "--max-turns",
        "3",
        *MODEL,
        *cache,
    ]
    done = rwars.python(
        "import resource, sys\n"
        "from robotwars_agents.cli import entry\n"
        f"resource.setrlimit({resource.RLIMIT_NOFILE}, (256, 256))\n"
        f"sys.exit(entry.run({arguments}))"
    )
    assert done.code == 0 and not done.lines("warning"), done.err
    assert provider.most_at_once > 16
