"""Folders as users have them. They are never regenerated: a failure means that those won't open."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.support import coaching, records
from tests.support.shared import DATA, STORED, holds


@pytest.mark.parametrize(
    "name", [name for name in STORED if (DATA / name / "summary.json").exists()]
)
def test_it_replays_to_the_result_that_it_had(rwars, name):
    then = json.loads((DATA / name / "summary.json").read_text()) | {"out": None}
    if name == "tournament-format-1":  # Its intervals were too narrow, and are corrected.
        for card in then["leaderboard"]:
            del card["interval"], card["rating_interval"]
    now = rwars("replay", DATA / name, "--json").json | {"out": None}
    assert holds(now, then), now


@pytest.mark.parametrize("name", STORED)
def test_it_can_be_viewed(rwars, name):
    shutil.copytree(DATA / name, "old")
    assert rwars("view", "old", "--html", "old.html").code == 0
    page = Path("old.html").read_text()
    data = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    if data["kind"] == "match":
        assert len(data["frames"]) == 1 + len(records.lines("old", "step"))
    else:
        assert len(data["matches"]) == len(list(Path("old/matches").iterdir()))
    assert ("What a start." in page) == Path("old/commentary.jsonl").exists()


@pytest.fixture
def released(home):
    """Runs of release 0.1.0 on a stand-in, each beside what that release's commands said of it."""
    with tarfile.open(DATA / "release-0.1.0.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return lambda name: json.loads(Path(f"{name}.json").read_text())


@pytest.mark.parametrize("name", ["sweep", "comparison", "puzzles", "stopped", "improvement"])
def test_each_command_says_of_a_released_folder_what_it_said_then(rwars, released, name):
    for command, then in released(name).items():
        if command in ("replay", "explain"):
            assert holds(rwars(command, name, "--json").json, then), command
        elif command == "chat":
            now = rwars("export", name, "--as", command).out
            assert holds(*([json.loads(line) for line in t.splitlines()] for t in (now, then)))
        else:
            assert rwars("export", name, "--as", command).out.splitlines() == then.splitlines()
    assert rwars("view", name, "--html", "page.html").code == 0


@pytest.mark.parametrize(
    "name", ["stopped", pytest.param("stopped-improvement", marks=pytest.mark.slow)]
)
def test_a_released_folder_resumes_without_paying_again(rwars, released, provider, name):
    provider.script = coaching.script(coaching.mend)
    result = rwars("resume", name, "--max-calls", 700, "--json").json
    assert result["status"] == "finished"
    assert len(provider.calls) == result["calls"] - released(name)["replay"]["calls"] > 0
    if name == "stopped-improvement":
        assert result["drafts"] == released("improvement")["replay"]["drafts"]


def test_a_released_evaluation_is_reused_and_gates_as_a_baseline(rwars, released, provider):
    entrants = "-w", "plain.md", "-w", "bot:hunter", "--vary", "temperature=0,1"
    command = "eval", "hard", *entrants, "--model", "openai/gpt-4o-mini", "--matches", 4, "--json"
    shutil.copytree("sweep", "again")
    result = rwars(*command, "--out", "again", "--baseline", "sweep").json
    assert holds(result["leaderboard"], released("sweep")["replay"]["leaderboard"])
    assert [(each["difference"], each["pairs"]) for each in result["baseline"]] == [(0, 4)] * 3
    assert result["notes"] == released("sweep")["replay"]["notes"] and not provider.calls
