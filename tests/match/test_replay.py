import shutil
from pathlib import Path

import pytest

from tests.support import records

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"


@pytest.fixture
def tampered(rwars, home):
    """Replays the stored record after `change` has edited its lines."""

    def tampered(change):
        lines = records.lines(FORMAT_1)
        change(lines)
        (home / "out").mkdir(exist_ok=True)
        records.rewrite("out", lines)
        return rwars("replay", "out", "--json")

    return tampered


def find(lines, kind, step, **fields):
    wanted = {"type": kind, "step": step, **fields}
    return next(line for line in lines if wanted.items() <= line.items())


def test_replay_gives_the_result_of_the_run_without_a_call(rwars, match, provider):
    played = rwars(*match("-w", "bot:random", turns=8))
    replayed = rwars("replay", "out", "--json")
    assert (replayed.code, replayed.json, replayed.contacted) == (0, played.json, set())
    transcript = played.err[played.err.index("Turn 1") :]
    assert rwars("replay", "out/match.jsonl").out.startswith(transcript)


def test_a_format_1_record_opens_whole(rwars):
    """The record is never regenerated. If this fails, stored matches no longer open."""
    done = rwars("replay", FORMAT_1, "--json")
    assert done.code == 0, done.err
    assert (done.json["turns"], done.json["ending"]) == (9, "turn_limit")
    assert {name: tuple(player.values()) for name, player in done.json["players"].items()} == {
        "ann": (1, 0.8, 9, 1, 1200, 120, 0.000252),
        "settler": (1, 0.8, 9, 0, 0, 0, 0),
        "random": (1, 0.8, 9, 0, 0, 0, 0),
        "ghost": (4, 0.4, 9, 0, 0, 0, 0),
        "bob": (5, 0.2, 7, 0, 600, 60, 0.000126),
        "cy": (6, 0, 2, 0, 300, 30, 0.000063),
    }


def test_a_stopped_format_1_record_resumes(rwars, provider, home):
    shutil.copytree(FORMAT_1, home / "out")
    lines = records.lines("out")
    records.rewrite("out", lines[: [line["type"] for line in lines].index("stopped") + 1])
    assert rwars("replay", "out", "--json").json["status"] == "stopped"
    assert rwars("resume", "out", "--max-calls", 999, "--json").json["status"] == "finished"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (
            lambda r: find(r, "step", 5)["decisions"]["bob"].update(action="DEFEND 0"),
            "turn 5 differs: bob",
        ),
        (lambda r: find(r, "step", 4)["events"].pop(), "turn 4 differs: the engine gives"),
        (
            lambda r: find(r, "step", 2)["decisions"]["ghost"].update(action="STAY"),
            "turn 2 differs",
        ),
        (lambda r: find(r, "step", 2)["decisions"]["ghost"].update(action="?"), "turn 2 differs"),
        (
            lambda r: find(r, "step", 2)["decisions"].pop("ann"),
            "turn 2 differs: the players who act",
        ),
        (lambda r: r.remove(find(r, "step", 5)), "turn 5 differs"),
        (lambda r: r.remove(find(r, "reply", 5, player="bob")), "bob's reply is missing"),
        (lambda r: r[0].update(seed=8), "the opening position differs"),
        (lambda r: r[-1].update(winner="nobody"), "the result differs"),
        (lambda r: r.insert(3, "text"), "match.jsonl:4: is damaged"),
        (lambda r: r.pop(0), "match.jsonl:1: is damaged"),
    ],
    ids=range(11),
)
def test_the_first_difference_is_named(tampered, change, problem):
    done = tampered(change)
    assert done.code == 1 and problem in done.err and done.err.count("\n") == 1


def test_a_recorded_decision_stands_however_its_reply_would_be_read_now(tampered):
    done = tampered(lambda lines: find(lines, "reply", 5, player="bob").update(text="DEFEND 9"))
    assert done.code == 0 and done.json == tampered(lambda lines: None).json


def test_other_versions_are_named_as_such(tampered, rwars):
    newer = tampered(lambda lines: lines[0].update(format=7, players=None)).refusal()
    assert "has a newer format, 7" in newer and "upgrade" in newer
    assert rwars("resume", "out").refusal() == newer
    other = tampered(lambda lines: lines[0].update(game_version=7)).refusal()
    assert "has a newer version of the robotwars rules, 7" in other
    other = tampered(lambda lines: lines[0].update(grammar_version=7)).refusal()
    assert "has a newer version of the reply grammar, 7" in other
