"""Bot files play side by side, and only their own time counts against their deadline."""

from pathlib import Path

from robotwars_agents import evaluate, play
from tests.support import records
from tests.support.command import SOON

MEETS = """
import os, time
def act(view):
    os.makedirs(f"arrived/{os.getpid()}")
    while len(os.listdir("arrived")) < 4:
        time.sleep(0.01)
    return "STAY"
"""


def test_files_play_many_matches_at_once(write):
    options = {"against": "bot:idle", "matches": 4, "max_turns": 1, "timeout": 20}
    [card] = evaluate(f"bot:{write('meets.py', MEETS)}", concurrency=4, **options).leaderboard
    assert (card.score, card.figures["stay"]) == (0.5, 1)


THINKS = """
import os, time
from concurrent.futures import ThreadPoolExecutor
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.makedirs(f"loaded/{os.getpid()}")
while 1 < len(os.listdir("loaded")) < 11:  # The first is the check that it loads.
    time.sleep(0.01)
def think():
    end = time.process_time() + 0.1
    while time.process_time() < end:
        pass
    return "STAY"
def act(view):
    return ThreadPoolExecutor().submit(think).result()
"""


def test_waiting_for_a_core_does_not_make_a_bot_late(write):
    """Ten share one core, so each takes a second by the clock and a tenth of that by the CPU."""
    bot = write("thinks.py", THINKS)
    options = {"against": "bot:idle", "matches": 10, "max_turns": 1, "timeout": 0.7, "out": "out"}
    assert evaluate(f"bot:{bot}", **options).leaderboard[0].score == 0.5
    replies = [records.lines(folder, "reply")[0] for folder in Path("out/matches").iterdir()]
    assert max(reply["seconds"] for reply in replies) > 0.7


def test_one_that_sleeps_is_late_too(write):
    write("sleeps.py", f"import time\ndef act(view):\n    time.sleep({SOON})\n    return 'STAY'")
    result = play(["bot:sleeps.py", "bot:idle"], max_turns=1, timeout=0.2)
    assert result.winner == "idle", "the bot was waited for as it slept"
