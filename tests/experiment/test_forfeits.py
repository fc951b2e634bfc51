"""Forfeits and invalid replies are shown beside the result, and never outlast their limits."""

import csv
import time
from pathlib import Path

import pytest

from robotwars_agents import compare, evaluate

pytestmark = pytest.mark.slow

SLOW = "import time\ndef act(view):\n    time.sleep(0.3 * (view.turn == 2))\n    return 'STAY'"
SHORT = {"matches": 2, "max_turns": 2, "out": "out"}


@pytest.fixture
def forfeited(once, write):
    """A slow bot, and its evaluation in `out` under a limit that it missed."""

    def make():
        slow = f"bot:{write('slow.py', SLOW)}"
        first = evaluate(slow, against="bot:idle", timeout=0.15, **SHORT)
        return slow, first

    return once(make)


def test_forfeits_are_counted(forfeited):
    _, first = forfeited
    assert (first.leaderboard[0].score, first.leaderboard[0].forfeits) == (0, 2)
    assert "2 of its 4 decisions (50%) were invalid replies or forfeits" in first.notes[0]
    with Path("out/results.csv").open(encoding="utf-8-sig") as table:
        forfeits = {row["player"]: row["forfeits"] for row in csv.DictReader(table)}
    assert forfeits == {"slow": "1", "idle": "0"}


def test_forfeits_stand_under_the_same_timeout(forfeited):
    slow, first = forfeited
    assert evaluate(slow, against="bot:idle", timeout=0.15, max_calls=9, **SHORT) == first


def test_forfeits_are_played_again_under_another_timeout(forfeited):
    slow, _ = forfeited
    assert evaluate(slow, against="bot:idle", dry_run=True, **SHORT).matches == 2

    second = evaluate(slow, against="bot:idle", **SHORT)
    assert (second.leaderboard[0].score, second.leaderboard[0].forfeits) == (0.5, 0)
    assert second.notes[0].startswith("Played again: 2 stored matches")
    assert len(list(Path("out/superseded").iterdir())) == 2
    assert len(Path("out/results.csv").read_text().splitlines()) == 5


def test_an_opponents_forfeits_are_noted_and_a_resume_can_replay_them(rwars, write):
    flags = "-w", "bot:idle", "--against", f"bot:{write('slow.py', SLOW)}", "--matches", 1
    done = rwars("eval", *flags, "--max-turns", 2, "--timeout", 0.15, "--out", "out")
    assert "slow: 1 forfeit for lateness" in done.out
    assert rwars("replay", "out", "--json").json["leaderboard"][0]["score"] == 1
    assert "add --bots" in rwars("resume", "out", "--timeout", 60).err
    assert not Path("out/superseded").exists()
    again = rwars("resume", "out", "--timeout", 60, "--bots", "slow.py", "--json")
    assert again.json["leaderboard"][0]["score"] == 0.5


def test_our_own_threads_do_not_make_a_function_late():
    """Ten share the interpreter, so each takes a second by the clock."""

    def thinks(view):
        end = time.thread_time() + 0.1
        while time.thread_time() < end:
            pass
        return "STAY"

    options = {"matches": 10, "max_turns": 1, "timeout": 0.4, "on_timeout": "forfeit"}
    [card] = evaluate(thinks, against="bot:idle", **options).leaderboard
    assert card.score == 0.5 and card.seconds_per_reply > 0.1


def test_the_verdict_says_when_over_a_tenth_of_the_replies_were_invalid(rwars, write):
    def invalid_until(turn):
        return lambda view: "STAY" if view.turn > turn else "Hmm."

    result = compare(
        invalid_until(1), invalid_until(2), max_turns=10, max_pairs=1, against="bot:idle"
    )
    assert [note[:2] for note in result.notes] == ["B:"] and "(20%)" in result.notes[0]
    mumbles = write("mumbles.py", "def act(view):\n    return 'Hmm.'")
    done = rwars("ab", "bot:idle", f"bot:{mumbles}", "--max-turns", 1, "--max-pairs", 1)
    assert "(100%) were invalid" in done.out.partition("Verdict:")[2]
