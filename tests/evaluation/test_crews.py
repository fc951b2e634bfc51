"""The same evaluation in one process, in worker processes and on a real dask cluster."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import psutil
import pytest
from distributed import Client

from robotwars_agents import InputError, evaluate
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from tests.support import records
from tests.support.command import until
from tests.support.provider import deterministic

slow = pytest.mark.slow


@pytest.fixture
def evaluation(match):
    def arguments(out, *more):
        players = "-w", "team/ann.md", "-w", "team/bob.md", "-w", "bot:hunter"
        return "eval", *players, "--matches", 10, "--max-turns", 6, "--out", out, "--json", *more

    return arguments


class Cluster:
    """A scheduler and two workers on loopback. Each has its own folder, and its own key."""

    def __init__(self, folder, env, held):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.folder, self.address = folder, f"tcp://127.0.0.1:{port}"
        quiet = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"

        def start(name, *arguments):
            (folder / name).mkdir()
            process = subprocess.Popen(
                [Path(sys.executable).with_name("dask"), *arguments, *quiet],
                cwd=folder / name,
                env=env | {"OPENAI_API_KEY": f"key-of-{name}", "TMPDIR": str(folder / name)},
                stderr=subprocess.DEVNULL,
            )
            held.callback(process.wait), held.callback(process.kill)
            return process

        self.scheduler = start("scheduler", "scheduler", "--port", str(port))
        one = "worker", self.address, "--no-nanny", "--nthreads", "1"
        self.workers = {f"key-of-{name}": start(name, *one) for name in ("first", "second")}
        with Client(self.address, timeout=120) as client:
            client.wait_for_workers(2, 120)


@pytest.fixture
def cluster(rwars, provider, tmp_path):
    with ExitStack() as held:
        yield Cluster(tmp_path, rwars.env, held)


def key_of(call):
    return call.headers["authorization"].removeprefix("Bearer ")


def outcome(done):
    """All but the timings and the folder's name."""
    assert done.code == 0, done.err
    report, out = done.json, Path(done.json["out"])
    for card in report["leaderboard"]:
        card["seconds_per_reply"] = None
    steps = {folder.name: records.lines(folder, "step") for folder in (out / "matches").iterdir()}
    return report | {"out": None}, (out / "results.csv").read_text(), steps


@slow
def test_one_process_workers_and_a_cluster_agree(rwars, evaluation, provider, cluster):
    alone = outcome(rwars(*evaluation("alone")))
    assert outcome(rwars(*evaluation("workers", "--workers", 2))) == alone
    provider.calls.clear()
    del rwars.env["OPENAI_API_KEY"], rwars.env["OPENAI_API_BASE"]
    assert outcome(rwars(*evaluation("cluster", "--cluster", cluster.address))) == alone
    assert set(map(key_of, provider.calls)) == set(cluster.workers)
    for out in "workers", "cluster":
        assert all(records.spans(folder) for folder in Path(out, "matches").iterdir())

    versus = "ab", "bot:idle", "bot:hunter", "--max-turns", 30, "--seed", 1, "--json"
    verdicts = [rwars(*versus, *more).json for more in ([], ["--cluster", cluster.address])]
    assert len({json.dumps([v["verdict"], v["pairs"], v["interval"]]) for v in verdicts}) == 1


@slow
def test_when_a_cluster_worker_is_killed_only_its_unfinished_matches_are_played_again(
    rwars, evaluation, provider, cluster
):
    alone = outcome(rwars(*evaluation("alone")))
    needed = Counter((call.system, call.report) for call in provider.calls)
    provider.calls.clear()
    doomed, finished_before = "key-of-first", {}

    def script(call):
        if key_of(call) == doomed and sum(key_of(c) == doomed for c in provider.calls) >= 25:
            finished_before.update(
                {p: p.stat().st_ino for p in Path("out").glob("*/*/match.jsonl")}
            )
            cluster.workers[doomed].kill()
        return deterministic(call)

    provider.script = script
    done = rwars(*evaluation("out", "--cluster", cluster.address, "--concurrency", 2))
    assert outcome(done) == alone and "was lost" in done.err and "Traceback" not in done.err
    assert finished_before and all(p.stat().st_ino == node for p, node in finished_before.items())
    again = Counter((call.system, call.report) for call in provider.calls) - needed
    of_the_doomed = Counter((c.system, c.report) for c in provider.calls if key_of(c) == doomed)
    assert again and not again - of_the_doomed
    assert again.total() <= 3 * 6  # It had three matches in hand, of six turns at most.


@slow
def test_a_cluster_shares_the_caps_and_resumes_what_it_stopped(
    rwars, evaluation, provider, cluster, write
):
    alone = outcome(rwars(*evaluation("alone")))
    provider.calls.clear()
    stopped = rwars(*evaluation("out", "--cluster", cluster.address, "--max-calls", 9))
    assert "the cap of 9 calls" in stopped.stop() and "for 2 workers" in stopped.err
    assert f"resume out --cluster {cluster.address} --max-calls 18" in stopped.err
    assert sorted(Counter(map(key_of, provider.calls)).values()) == [4, 5]
    assert stopped.json["calls"] == len(provider.calls)
    done = rwars("resume", "out", "--cluster", cluster.address, "--max-calls", 999, "--json")
    assert outcome(done) == alone and len(provider.calls) == done.json["calls"]

    write("bots/_word.py", "WORD = 'STAY'")
    write("bots/a.py", "from _word import WORD\ndef act(view): return WORD")
    assert (
        "not what it imports"
        in rwars("eval", "--bots", "bots", "--cluster", cluster.address).refusal()
    )
    keyless = rwars(
        "eval", "-w", "team/ann.md", "--model", "anthropic/m", "--cluster", cluster.address
    )
    assert "on the worker at tcp://127.0.0.1:" in keyless.refusal() and not Path("runs").exists()


@slow
def test_a_frozen_worker_is_given_up_and_what_it_had_paid_for_is_kept(
    rwars, evaluation, provider, cluster
):
    alone, needed = outcome(rwars(*evaluation("alone"))), len(provider.calls)
    provider.calls.clear()
    gate = hold_after(5, provider)
    running = rwars.start(*evaluation("out", "--cluster", cluster.address, "--concurrency", 2))
    until(lambda: len(provider.calls) == 7 and replies_in("out") == 5)
    cluster.workers["key-of-first"].send_signal(signal.SIGSTOP)
    gate.set()
    done = running.wait()
    assert outcome(done) == alone and len(provider.calls) == needed + 1
    assert [line.endswith("was lost") for line in done.lines("warning")] == [True]


@slow
def test_a_worker_that_is_frozen_from_the_start_is_given_up(rwars, cluster):
    cluster.workers["key-of-first"].send_signal(signal.SIGSTOP)
    done = rwars("eval", "-w", "bot:idle", "--cluster", cluster.address, "--json")
    assert (done.json["matches"], len(done.lines("warning"))) == (10, 1)


@slow
def test_a_long_pause_is_not_blamed_on_the_workers(rwars, evaluation, provider, cluster):
    gate = hold_after(5, provider)
    running = rwars.start(*evaluation("out", "--cluster", cluster.address, "--concurrency", 2))
    until(lambda: replies_in("out") == 5)
    running.signal(signal.SIGSTOP)
    until(lambda: not list(cluster.folder.glob("*/robotwars-*")))  # They have left their matches.
    running.signal(signal.SIGCONT)
    done = running.wait()
    gate.set()
    assert "was paused" in done.stop() and not done.lines("warning")


@slow
def test_a_dead_scheduler_stops_the_run_in_a_few_words(rwars, evaluation, provider, cluster):
    gate = hold_after(5, provider)
    running = rwars.start(*evaluation("out", "--cluster", cluster.address, "--concurrency", 2))
    until(lambda: replies_in("out") == 5)
    cluster.scheduler.kill()
    done = running.wait()
    gate.set()
    assert "their scheduler" in done.stop() and "Traceback" not in done.err
    assert done.json["calls"] == 5


def hold_after(calls, provider):
    gate, number = threading.Event(), count(1)
    provider.script = lambda call: (next(number) <= calls or gate.wait()) and deterministic(call)
    return gate


def replies_in(out):
    return sum(p.read_text().count('{"type":"reply"') for p in Path(out).glob("*/*/match.jsonl"))


def workers_of(pid):
    return [
        child for child in psutil.Process(pid).children() if "crews" in " ".join(child.cmdline())
    ]


@slow
def test_a_killed_worker_process_loses_only_its_calls_in_flight(rwars, evaluation, provider):
    alone = outcome(rwars(*evaluation("alone")))
    gate, needed = hold_after(29, provider), len(provider.calls)
    provider.calls.clear()
    provider.most_at_once = 0
    running = rwars.start(*evaluation("out", "--workers", 2, "--concurrency", 4))
    until(lambda: len(provider.calls) >= 33)
    workers_of(running.pid)[0].kill()
    gate.set()
    assert outcome(running.wait()) == alone
    assert (len(provider.calls), provider.most_at_once) == (needed + 2, 4)


@slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_workers_stop_with_the_command_and_keep_to_their_share(
    rwars, evaluation, provider, write, stop
):
    entry = "{model_name: openai/*, litellm_params: {model: openai/*, max_parallel_requests: 2}}"
    write("models.yaml", f"model_list: [{entry}]")
    gate = hold_after(9, provider)
    running = rwars.start(*evaluation("out", "--workers", 3, "--models", "models.yaml"))
    until(lambda: len(provider.calls) >= 11)
    workers = workers_of(running.pid)
    running.signal(stop)
    assert running.wait().code == (130 if stop == signal.SIGINT else -9)
    until(lambda: not any(Path(f"/proc/{worker.pid}/cwd").exists() for worker in workers))
    assert (len(workers), provider.most_at_once) == (2, 2)
    gate.set()
    assert rwars("resume", "out", "--json").json["calls"] == len(provider.calls) - 2


@slow
@pytest.mark.parametrize("out", [None, "out"])
def test_a_cap_that_is_enough_for_one_process_is_enough_for_workers(provider, write, out):
    """There is one match, so it has to pass to the second worker halfway."""
    warrior = write("ann.md", "---\nmodel: openai/gpt-4o-mini\n---\nYou are ann.")
    provider.script = lambda call: "STAY"
    options = {"against": "bot:idle", "matches": 1, "max_turns": 8, "workers": 2, "out": out}
    done = evaluate(warrior, max_calls=8, **options)
    assert (done.status, done.calls, len(provider.calls)) == ("finished", 8, 8)
    short = evaluate(warrior, max_calls=7, seed=1, **options | {"out": None})
    assert (short.status, short.calls, len(provider.calls)) == ("stopped", 7, 15)


def test_from_python_with_no_folder(home):
    options = {"matches": 5, "max_turns": 5}
    assert evaluate("bot:hunter", workers=2, **options) == evaluate("bot:hunter", **options)
    assert list(home.iterdir()) == [] and workers_of(os.getpid()) == []
    with pytest.raises(InputError, match="only in this process"):
        evaluate(lambda view: "STAY", workers=2)


def test_the_shares_of_a_limit_add_up_to_it(write):
    limits = Limits(concurrency=32, max_calls=100, max_cost=1)
    assert [limits.share(3, number).concurrency for number in range(3)] == [11, 11, 10]
    starts = [limits.not_for(3, number, (20, 0.4)) for number in range(3)]
    assert sum(100 - calls for calls, _ in starts) == 80
    assert sum(1 - cost for _, cost in starts) == pytest.approx(0.6)
    entry = "{model_name: m, litellm_params: {model: openai/m, rpm: 90, tpm: 300}}"
    params = ModelsFile(write("m.yaml", f"model_list: [{entry}]"), print).share(3).params("m")
    assert (params.rpm, params.tpm) == (30, 100)


def test_bad_flags(rwars):
    assert "from 1 to" in rwars("eval", "-w", "bot:idle", "--workers", 0).refusal()
    assert (
        "one or the other"
        in rwars("eval", "-w", "bot:idle", "--workers", 2, "--cluster", "x").refusal()
    )
    for address in "127.0.0.1", "http://127.0.0.1:1":
        assert "HOST:8786" in rwars("eval", "-w", "bot:idle", "--cluster", address).refusal()
    assert "is empty" in rwars("eval", "-w", "bot:idle", "--cluster", "").refusal()
