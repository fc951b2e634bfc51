import random
import shutil
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.support import records
from tests.support.provider import deterministic

pytestmark = pytest.mark.slow

BOTS = ("-w", "bot:ghost", "-w", "bot:settler", "--size", "30x30", "--reask", 1)


def recorded(folder):
    return [(line["player"], line["report"]) for line in records.lines(folder, "reply")]


def asked(calls):
    return [(call.warrior, call.report) for call in calls]


def hold(provider, key):
    """Makes the call with this key wait for the event that is returned."""
    release = threading.Event()
    provider.script = lambda c: (c.key == key and release.wait(60), deterministic(c))[1]
    return release


def test_a_half_answered_turn_with_changed_files_and_a_torn_line(rwars, match, provider, home):
    whole = records.course(rwars(*match(*BOTS, turns=8, out="whole")))
    provider.calls.clear()
    release = hold(provider, ("bob", 5))
    process = rwars.start(*match(*BOTS, turns=8))
    process.until(lambda: ("bob", 5) in [call.key for call in provider.calls])
    process.until(
        lambda: (
            {"ann", "cy"} == {r["player"] for r in records.lines("out", "reply") if r["step"] == 5}
        )
    )
    process.signal(signal.SIGKILL)
    process.wait()
    release.set()
    shutil.rmtree(home / "team")
    for name in "match.jsonl", "trace.jsonl":
        with Path("out", name).open("a") as file:
            file.write('{"type":"reply","te')
    paid, made = recorded("out"), len(provider.calls)
    assert records.course(rwars("resume", "out", "--json")) == whole
    assert not set(asked(provider.calls[made:])) & set(paid)
    assert len({span["traceId"] for span in records.spans("out")}) == 1


def test_ctrl_c_waits_for_the_reply_under_way(rwars, match, provider):
    whole = records.course(rwars(*match(out="whole")))
    provider.calls.clear()
    release = hold(provider, ("bob", 2))
    process = rwars.start(*match())
    process.until(lambda: len(provider.calls) >= 6)
    process.signal(signal.SIGINT)
    process.until_said("Waiting up to 5 s")
    release.set()
    done = process.wait()
    assert (done.code, done.json["status"], done.json["turns"]) == (130, "stopped", 2)
    assert done.err.endswith("stopped: interrupted\nCarry on with: rwars-agents resume out\n")
    assert records.course(rwars("resume", "out", "--json")) == whole
    assert len(provider.calls) == 12


def test_ctrl_c_does_not_wait_for_ever(rwars, match, provider, waits):
    waits.after_ctrl_c = 0.2
    release = hold(provider, ("bob", 2))
    process = rwars.start(*match())
    process.until(lambda: len(provider.calls) >= 6)
    process.signal(signal.SIGINT)
    done = process.wait()
    release.set()
    assert (done.code, done.json["turns"]) == (130, 1)


def test_a_full_disk(rwars, match, provider):
    """A limit on file size makes writes fall short and then fail, as a full disk does."""
    whole = records.course(rwars(*match(turns=8, out="whole")))
    done = rwars(*match(turns=8), file_size_limit=12_000)
    assert "cannot write out/match.jsonl" in done.stop()
    assert 0 < done.json["turns"] < 8 and "trace.jsonl is incomplete" in done.err
    paid, made = recorded("out"), len(provider.calls)
    assert records.course(rwars("resume", "out", "--json")) == whole
    assert not set(asked(provider.calls[made:])) & set(paid)


def test_a_second_process_on_the_folder_is_refused(rwars, match, provider):
    release = hold(provider, ("bob", 2))
    first = rwars.start(*match())
    first.until(lambda: len(provider.calls) >= 6)
    for second in rwars("resume", "out"), rwars(*match()):
        assert "out: another process is playing there" in second.refusal()
    release.set()
    assert (first.wait().code, len(provider.calls)) == (0, 12)


def test_a_finished_match_is_neither_overwritten_nor_played_again(rwars, match, provider):
    result = rwars(*match()).json
    before = [path.read_bytes() for path in sorted(Path("out").iterdir())]
    assert "--out out: already holds a match" in rwars(*match()).refusal()
    del rwars.env["OPENAI_API_KEY"]
    assert rwars("resume", "out", "--json").json == result
    assert [path.read_bytes() for path in sorted(Path("out").iterdir())] == before
    assert len(provider.calls) == 12


def test_a_folder_without_a_record(rwars, write, home):
    assert "gone: there is no such folder" in rwars("resume", "gone").refusal()
    assert not (home / "gone").exists()
    write("torn/match.jsonl", '{"type":"set')
    assert rwars("run", "-w", "bot:idle", "-w", "bot:ghost", "--out", "torn").code == 0
    assert rwars("replay", "torn").code == 0


def test_a_strangers_record_cannot_redirect_a_call(rwars, match, provider, closed_port):
    rwars(*match("--max-calls", 1)).stop()
    lines = records.lines("out")
    for player in lines[0]["players"]:
        player["sampling"]["base_url"] = f"http://127.0.0.1:{closed_port}"
    records.rewrite("out", lines)
    done = rwars("resume", "out", "--max-calls", 99)
    assert (done.code, done.contacted) == (0, {f"127.0.0.1:{provider.port}"})


def test_killed_at_twenty_random_moments(rwars, match, provider):
    arguments = match("-w", "bot:settler", "--reask", 1, "--life", 5000, turns=120)
    whole = records.course(rwars(*arguments, "--out", "whole"))
    assert len(provider.calls) >= 360  # Enough to outlast every kill.
    rng, jitter = random.Random(1), random.Random(2)
    provider.script = lambda call: (time.sleep(jitter.random() * 0.05), deterministic(call))[1]
    paid, half_answered = [], 0
    for _ in range(20):
        made, calls = len(provider.calls), rng.randint(1, 12)
        process = rwars.start(*arguments)
        process.until(lambda: len(provider.calls) >= made + calls)  # noqa: B023
        time.sleep(rng.random() * 0.08)
        process.signal(signal.SIGKILL)
        assert process.wait().code == -signal.SIGKILL
        assert not set(asked(provider.calls[made:])) & set(paid)
        paid, arguments = recorded("out"), ("resume", "out", "--json")
        half_answered += records.lines("out")[-1]["type"] == "reply"
    assert records.course(rwars(*arguments)) == whole
    assert Counter(recorded("out")) == Counter(recorded("whole"))
    assert half_answered > 0 and rwars("replay", "out").code == 0
