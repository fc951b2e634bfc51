"""Folders as users have them. They are never regenerated: a failure means that those won't open."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from langchain_core.runnables import RunnableLambda

from robotwars_agents import evaluate
from tests.support import coaching, records
from tests.support.provider import Say
from tests.support.shared import DATA, STORED, holds


def page_data(path):
    return json.loads(Path(path).read_text().partition('id="data">')[2].partition("</script>")[0])


@pytest.mark.parametrize(
    "name", [name for name in STORED if (DATA / name / "summary.json").exists()]
)
def test_it_replays_to_the_result_that_it_had(rwars, name):
    then = json.loads((DATA / name / "summary.json").read_text()) | {"out": None}
    if name == "tournament-format-1":  # Its intervals were too narrow, and are corrected.
        for card in then["leaderboard"]:
            del card["interval"], card["rating_interval"]
    now = rwars("replay", DATA / name, "--json").json | {"out": None}
    assert set(then.pop("notes", [])) <= set(now["notes"])
    assert holds(now, then), now


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_it_can_be_viewed(rwars, name):
    shutil.copytree(DATA / name, "old")
    assert rwars("view", "old", "--html", "old.html").code == 0
    page = Path("old.html").read_text()
    data = page_data("old.html")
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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sweep", "comparison", "puzzles", "stopped", "improvement"])
def test_each_command_says_of_a_released_folder_what_it_said_then(rwars, released, name):
    for command, then in released(name).items():
        if command in ("replay", "explain"):
            then.pop("references", None)  # They ship with the package, and may be measured again.
            now = rwars(command, name, "--json").json
            if "changes" in now:  # That release found no leaks.
                now["changes"] = [each for each in now["changes"] if each["of"] != "leak"]
            assert holds(now, then), command
        elif command == "chat":
            now = rwars("export", name, "--as", command).out
            # A bot read no prompt, so its examples have today's rules as their system message.
            chats = [[json.loads(line) for line in text.splitlines()] for text in (now, then)]
            assert holds(*([[c["messages"][1:], c["score"]] for c in each] for each in chats))
        else:  # Markdown's sentences may be reworded, but not its tables.
            now = rwars("export", name, "--as", command).out
            rows = [
                [line for line in text.splitlines() if command != "markdown" or line[:1] == "|"]
                for text in (now, then)
            ]
            if command == "decisions":  # Columns may be added at the end.
                rows[0] = [new[: len(old)] for new, old in zip(*rows, strict=True)]
            if command == "markdown" and name == "sweep":  # Its one factor has no table now.
                del rows[1][-3:]
            assert rows[0] == rows[1] != []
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
    assert set(result["notes"]) > set(released("sweep")["replay"]["notes"]) and not provider.calls
    assert "Nobody is asked again" in result["notes"][0]


def test_a_released_baseline_keeps_a_new_evaluation_as_strict_as_it_was(rwars, released, provider):
    provider.script = lambda call: "I pass."
    entrants = "-w", "plain.md", "-w", "bot:hunter", "--vary", "temperature=0,1"
    command = "eval", "hard", *entrants, "--model", "openai/gpt-4o-mini", "--matches", 4, "--json"
    result = rwars(*command, "--baseline", "sweep").json
    assert any(note.startswith("As in the baseline, nobody") for note in result["notes"])
    assert {card["reask_rate"] for card in result["leaderboard"]} == {0}


FIRST = "eval", "quick", "-w", "calm.md", "--matches", 3, "--max-turns", 3, "--reask", 1, "--json"


@pytest.fixture
def first_release(home):
    """Evaluations in format 1, on a stand-in whose first reply on turn 2 was invalid."""
    with tarfile.open(DATA / "first-release.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return json.loads(Path("finished/summary.json").read_text())


@pytest.mark.parametrize("command", [("resume", "stopped", "--json"), (*FIRST, "--out", "stopped")])
def test_a_stopped_evaluation_in_format_1_pays_only_for_the_rest(
    rwars, first_release, provider, command
):
    provider.script = lambda call: "Action: STAY"
    result = rwars(*command, "--max-calls", 99).json
    assert result["leaderboard"][0]["score"] == first_release["leaderboard"][0]["score"]
    assert (len(provider.calls), result["calls"]) == (4, 6 + 4)
    assert sum("began under version 1" in note for note in result["notes"]) == 1
    assert rwars(*FIRST, "--out", "stopped").json["leaderboard"] == result["leaderboard"]
    assert len(provider.calls) == 4


@pytest.mark.parametrize("personality", ["You rest.", "You are calm.", "You are calm. You rest."])
def test_a_warrior_that_was_edited_since_format_1_plays_again(
    rwars, first_release, provider, write, personality
):
    write("calm.md", f"---\nmodel: openai/gpt-4o-mini\n---\n{personality}")
    assert rwars(*FIRST, "--out", "finished").json["matches"] == 3
    assert {call.system.rpartition("\n\n")[2] for call in provider.calls} == {personality}


def test_a_newcomer_to_a_folder_in_format_1_reads_the_same_rules(
    rwars, first_release, provider, write
):
    write("bold.md", "You are bold.")
    result = rwars("eval", "--add", "-w", "bold.md", "--out", "finished", "--json").json
    assert {card["id"] for card in result["leaderboard"]} == {"calm", "bold"}
    assert all(call.system.endswith("owned squares.\n\nYou are bold.") for call in provider.calls)


def test_an_agent_that_was_stored_as_a_model_is_known_again(first_release):
    agent, matches = RunnableLambda(str, name="steady"), set(Path("agent/matches").iterdir())
    [card] = evaluate({"mine": agent}, matches=2, max_turns=2, out="agent").leaderboard
    assert card.model == "agent:steady" and set(Path("agent/matches").iterdir()) == matches


def test_a_page_says_why_a_reply_in_format_1_was_asked_for_again(rwars, first_release):
    rwars("view", min(Path("finished/matches").iterdir()), "--html", "page.html")
    decisions = page_data("page.html")["frames"][2]["decisions"]
    [replies] = [decision["replies"] for decision in decisions if decision["replies"]]
    assert [reply["invalid"] for reply in replies] == ["unparsable", None]
    assert replies[0]["why"].startswith("no line was")


def test_a_baseline_in_format_1_gates_and_the_result_says_so(rwars, first_release, provider):
    result = rwars(*FIRST, "--out", "new", "--baseline", "finished").json
    assert [(each["id"], each["pairs"]) for each in result["baseline"]] == [("calm", 3)]
    assert any("The baseline began under version 1" in note for note in result["notes"])
    other = rwars.refusal(*FIRST, "--baseline", "finished", "--against", "bot:idle")
    assert "has other opponents" in other


@pytest.fixture
def uncapped(home, provider):
    """Runs of release 0.2.0 with no cap, on a stand-in at o1's prices. Two stopped at $12."""
    with tarfile.open(DATA / "release-0.2.0.tar.xz") as archive:
        archive.extractall(home, filter="data")
    provider.script = lambda call: Say("STAY", tokens=20_000)
    return lambda name: json.loads(Path(f"{name}.json").read_text())


@pytest.mark.parametrize("name", ["stopped-match", "stopped-evaluation"])
def test_a_folder_from_before_the_default_cap_may_spend_that_much_more(
    rwars, uncapped, provider, name
):
    for _ in range(2):
        assert "the default cap of $10" in rwars("resume", name).stop()
        assert len(provider.calls) == 9


def test_an_evaluation_of_that_release_keeps_its_scores_and_gates(rwars, uncapped, provider):
    command = "eval", "hard", "-w", "w.md@openai/o1", "--matches", 3, "--json"
    stored = uncapped("finished")
    for found in stored["findings"]:  # These are the opinions of that release's expert.
        del found["leaks"], found["costliest_moves"]
    del stored["references"]
    assert holds(rwars("replay", "finished", "--json").json, stored)
    repeated = rwars(*command, "--out", "finished").json
    assert holds(repeated["leaderboard"], uncapped("finished")["leaderboard"])
    assert not provider.calls
    gated = rwars(*command, "--baseline", "finished", "--max-cost", "inf").json
    assert [(each["difference"], each["pairs"]) for each in gated["baseline"]] == [(0, 3)]


def test_a_finished_improvement_of_that_release_needs_no_key(rwars, uncapped):
    del rwars.env["OPENAI_API_KEY"]
    assert holds(rwars("resume", "improvement", "--json").json, uncapped("improvement"))
