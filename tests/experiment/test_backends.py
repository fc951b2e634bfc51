"""The same evaluation in one process, in worker processes and on a real Dask cluster."""

import json
import os
import signal
import sys
import threading
import time
from collections import Counter
from itertools import count, pairwise
from pathlib import Path

import psutil
import pytest

from robotwars_agents import InputError, evaluate
from tests.support import records
from tests.support.cluster import Cluster, worker_of
from tests.support.command import until
from tests.support.provider import deterministic, error

slow = pytest.mark.slow


@pytest.fixture
def evaluation(match):
    def arguments(out, *more):
        players = "-w", "team/ann.md", "-w", "team/bob.md", "-w", "bot:hunter"
        return "eval", *players, "--matches", 10, "--max-turns", 6, "--out", out, "--json", *more

    return arguments


@pytest.fixture
def cluster(rwars, provider, tmp_path):
    """It has no workers yet. Dask gives up a silent one after 5 s, not its usual five minutes."""
    with Cluster(tmp_path, rwars.env | {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "5s"}) as made:
        yield made


@pytest.fixture
def pair(cluster):
    return cluster.add("first", "second")


def outcome(done):
    """All but the timings and the folder's name."""
    assert done.code == 0, done.err
    report, out = done.json, Path(done.json["out"])
    for card in report["leaderboard"]:
        card["seconds_per_reply"] = None
    steps = {folder.name: records.lines(folder, "step") for folder in (out / "matches").iterdir()}
    return report | {"out": None}, (out / "results.csv").read_text(), steps


def hold_after(calls, provider):
    gate, number = threading.Event(), count(1)
    provider.script = lambda call: (next(number) <= calls or gate.wait()) and deterministic(call)
    return gate


def replies_in(out):
    return sum(p.read_text().count('{"type":"reply"') for p in Path(out).glob("*/*/match.jsonl"))


def held_midway(rwars, evaluation, provider, *more):
    """A run with five replies recorded and two calls in flight, and what lets those be answered."""
    provider.calls.clear()
    gate = hold_after(5, provider)
    running = rwars.start(*evaluation("out", "--concurrency", 2, *more))
    running.until(lambda: len(provider.calls) == 7 and replies_in("out") == 5)
    return running, gate


def callers(pid, provider):
    """The processes below this one that have a call open."""
    return [
        child
        for child in psutil.Process(pid).children(recursive=True)
        if any(each.raddr and each.raddr.port == provider.port for each in child.net_connections())
    ]


def models_file(write, limit, name="openai/*"):
    entry = f"{{model_name: {name}, litellm_params: {{model: openai/*, {limit}}}}}"
    return "--models", write("models.yaml", f"model_list: [{entry}]")


@slow
def test_one_process_workers_and_a_cluster_agree(rwars, evaluation, provider, pair, write):
    alone = outcome(rwars(*evaluation("alone")))
    unused = models_file(write, "max_parallel_requests: 1", "unused")
    on_workers = rwars(*evaluation("workers", "--workers", 2, *unused))
    assert outcome(on_workers) == alone and "for 2 workers" in on_workers.err
    provider.calls.clear()
    del rwars.env["OPENAI_API_KEY"], rwars.env["OPENAI_API_BASE"]
    assert outcome(rwars(*evaluation("cluster", "--cluster", pair.address))) == alone
    assert set(map(worker_of, provider.calls)) == set(pair.workers)
    for out in "workers", "cluster":
        assert all(records.spans(folder) for folder in Path(out, "matches").iterdir())
    assert not any(list((pair.folder / name).rglob("*.jsonl")) for name in pair.workers)

    versus = "ab", "bot:idle", "bot:hunter", "--max-turns", 30, "--seed", 1, "--json"
    verdicts = [rwars(*versus, *more).json for more in ([], ["--cluster", pair.address])]
    assert len({json.dumps([v["verdict"], v["pairs"], v["interval"]]) for v in verdicts}) == 1


@slow
def test_matches_are_dask_tasks_and_a_late_worker_gets_some(rwars, evaluation, provider, cluster):
    alone, needed = outcome(rwars(*evaluation("alone"))), len(provider.calls)
    address = cluster.add("first").address
    running, gate = held_midway(rwars, evaluation, provider, "--cluster", address)
    with cluster.client() as client:
        [tasks] = client.processing().values()
    assert len(tasks) > 1 and all(key[0].startswith("robotwars-match") for key in tasks)
    cluster.add("late")
    gate.set()
    assert outcome(running.wait()) == alone and len(provider.calls) == needed
    assert set(map(worker_of, provider.calls)) == {"first", "late"}


@slow
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_worker_loses_only_its_calls_in_flight(rwars, evaluation, provider, pair, fate):
    alone, needed = outcome(rwars(*evaluation("alone"))), len(provider.calls)
    running, gate = held_midway(rwars, evaluation, provider, "--cluster", pair.address)
    in_flight = [worker_of(call) for call in provider.calls[5:]]
    os.kill(pair.workers[in_flight[0]].pid, fate)
    running.until_said("was lost")
    gate.set()
    done = running.wait("the lost worker's matches have not been played")
    assert outcome(done) == alone and len(done.lines("warning")) == 1
    assert len(provider.calls) == needed + in_flight.count(in_flight[0])
    assert "Traceback" not in done.err


@slow
def test_a_lost_call_counts_against_the_cap(rwars, evaluation, provider, pair):
    flags = "--cluster", pair.address, "--max-calls", 12
    running, gate = held_midway(rwars, evaluation, provider, *flags)
    pair.workers[worker_of(provider.calls[5])].kill()
    running.until_said("was lost")
    gate.set()
    assert (
        "the cap of 12 calls" in running.wait("the run has not reached its cap").stop()
        and len(provider.calls) == 12
    )


@slow
def test_a_cluster_keeps_the_caps_and_resumes_what_it_stopped(rwars, evaluation, provider, pair):
    alone = outcome(rwars(*evaluation("alone")))
    provider.calls.clear()
    stopped = rwars(*evaluation("out", "--cluster", pair.address, "--max-calls", 9))
    assert "the cap of 9 calls" in stopped.stop() and "for 2 workers" in stopped.err
    assert f"resume out --cluster {pair.address} --max-calls 18" in stopped.err
    assert stopped.json["calls"] == len(provider.calls) == 9
    done = rwars("resume", "out", "--cluster", pair.address, "--max-calls", 999, "--json")
    assert outcome(done) == alone and len(provider.calls) == done.json["calls"]


@slow
@pytest.mark.parametrize("out", [None, "out"])
def test_a_cap_that_is_enough_for_one_process_is_enough_for_a_cluster(provider, pair, write, out):
    warrior = write("ann.md", "---\nmodel: openai/gpt-4o-mini\n---\nYou are ann.")
    provider.script = lambda call: "STAY"
    options = {"against": "bot:idle", "matches": 1, "max_turns": 8, "cluster": pair.address}
    done = evaluate(warrior, max_calls=8, out=out, **options)
    assert (done.status, done.calls, len(provider.calls)) == ("finished", 8, 8)
    short = evaluate(warrior, max_calls=7, seed=1, **options)
    assert (short.status, short.calls, len(provider.calls)) == ("stopped", 7, 15)


@slow
def test_a_rate_limit_and_a_retry_after_hold_back_every_worker(
    rwars, evaluation, provider, pair, write
):
    number = count(1)
    provider.script = lambda call: (
        error(429, "wait", retry_after=2) if next(number) == 9 else "STAY"
    )
    flags = "--cluster", pair.address, "--max-turns", 1, *models_file(write, "rpm: 300")
    assert rwars(*evaluation("out", *flags)).code == 0
    times = [call.at for call in provider.calls]
    assert set(Counter(map(worker_of, provider.calls))) == set(pair.workers)
    assert times[8] - times[1] > 1  # Seven gaps of a fifth of a second, less room for a late one.
    assert max(later - earlier for earlier, later in pairwise(times[8:])) > 1.5


@slow
def test_a_workers_errors_reach_the_user(rwars, evaluation, provider, pair, write):
    on_it = "--cluster", pair.address
    write("bots/_word.py", "WORD = 'STAY'")
    write("bots/a.py", "from _word import WORD\ndef act(view): return WORD")
    assert "not what it imports" in rwars("eval", "--bots", "bots", *on_it).refusal()
    keyless = rwars("eval", "-w", "team/ann.md", "--model", "anthropic/m", *on_it).refusal()
    assert "on the worker at tcp://127.0.0.1:" in keyless and "--model: anthropic/m" in keyless
    assert not Path("runs").exists()
    provider.script = lambda call: error(401, "no")
    assert "the key was refused" in rwars(*evaluation("refused", *on_it)).stop()
    with pair.client() as client:
        client.run(exec, "from robotwars_agents.match import driver; del driver.Stepped", {})
    stop = rwars("eval", "-w", "bot:idle", *on_it).stop()
    assert "the worker at tcp://" in stop and "NameError" in stop and "driver.py" in stop


@slow
def test_a_full_disk_stops_a_cluster_and_scores_no_torn_match(rwars, evaluation, pair):
    alone = outcome(rwars(*evaluation("alone")))
    room = Path("alone/evaluation.jsonl").stat().st_size + 100  # A long match's record is larger.
    done = rwars(*evaluation("out", "--cluster", pair.address), file_size_limit=room)
    assert "cannot write out/matches" in done.stop()
    assert done.json["matches"] == rwars("replay", "out", "--json").json["matches"]
    assert outcome(rwars("resume", "out", "--cluster", pair.address, "--json")) == alone


@slow
def test_a_worker_that_is_frozen_from_the_start_is_given_up(rwars, pair):
    os.kill(pair.workers["first"].pid, signal.SIGSTOP)
    done = rwars("eval", "-w", "bot:idle", "--cluster", pair.address, "--json")
    assert (done.code, done.json["matches"]) == (0, 16)


@slow
def test_workers_make_no_call_while_the_command_is_paused_or_after_it_is_killed(
    rwars, evaluation, provider, pair
):
    running, gate = held_midway(rwars, evaluation, provider, "--cluster", pair.address)
    running.signal(signal.SIGSTOP)
    gate.set()
    time.sleep(1)
    assert len(provider.calls) == 7
    gate = hold_after(0, provider)
    running.signal(signal.SIGCONT)
    running.until(lambda: len(provider.calls) == 9 and replies_in("out") == 7)
    running.signal(signal.SIGKILL)
    with pair.client() as client:
        until(
            lambda: not any(client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()),
            "the killed command's tasks are still on the workers",
        )
    gate.set()
    assert len(provider.calls) == 9
    assert rwars("resume", "out", "--json").json["calls"] == len(provider.calls) - 2


@slow
@pytest.mark.parametrize(
    ("lost", "reason"), [("scheduler", "scheduler was lost"), ("first", "every worker")]
)
def test_a_dead_cluster_stops_the_run_in_a_few_words(
    rwars, evaluation, provider, cluster, lost, reason
):
    flags = "--cluster", cluster.add("first").address, "--retry-for", 0
    running, gate = held_midway(rwars, evaluation, provider, *flags)
    cluster.workers.get(lost, cluster.scheduler).kill()
    done = running.wait("the run still waits for a dead cluster")
    gate.set()
    assert reason in done.stop() and done.json["calls"] == 5


@slow
def test_a_killed_worker_process_loses_only_its_calls_in_flight(rwars, evaluation, provider):
    alone, needed = outcome(rwars(*evaluation("alone"))), len(provider.calls)
    provider.most_at_once = 0
    running, gate = held_midway(rwars, evaluation, provider, "--workers", 2)
    assert provider.most_at_once > 1
    first, *others = callers(running.pid, provider)
    first.kill()
    gate.set()
    done = running.wait("the killed worker's matches have not been played")
    assert outcome(done) == alone and len(provider.calls) == needed + 2 - len(others)


@slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_workers_stop_with_the_command_and_keep_one_limit(
    rwars, evaluation, provider, write, stop, waits
):
    waits.after_ctrl_c = 0.1
    limit = models_file(write, "max_parallel_requests: 2")
    running, gate = held_midway(
        rwars, evaluation, provider, "--workers", 2, "--concurrency", 9, *limit
    )
    helpers = psutil.Process(running.pid).children(recursive=True)
    running.signal(stop)
    done = running.wait("the stopped command still waits for its workers")
    assert done.code == (130 if stop == signal.SIGINT else -9)
    until(
        lambda: not any(Path(f"/proc/{helper.pid}/cwd").exists() for helper in helpers),
        "a worker has outlived the command",
    )
    assert len(helpers) > 2 and provider.most_at_once == 2
    gate.set()
    result = rwars("resume", "out", "--json").json
    assert result["calls"] - result["unanswered"] == len(provider.calls) - 2
    assert result["unanswered"] == 2 or stop == signal.SIGKILL


@slow
def test_a_run_leaves_no_queue_on_the_scheduler(rwars, evaluation, pair):
    def queues(dask_scheduler):
        return len(dask_scheduler.extensions["queues"].queues)

    for out in "first", "second":
        assert rwars(*evaluation(out, "--cluster", pair.address)).code == 0
        with pair.client() as client:
            until(lambda: client.run_on_scheduler(queues) == 0, "a queue is left")


UNGUARDED = """
import psutil
from robotwars_agents import evaluate
print("begun")
options = {"matches": 5, "max_turns": 5}
assert evaluate("bot:hunter", workers=2, **options) == evaluate("bot:hunter", **options)
assert not psutil.Process().children() and not psutil.Process().net_connections()
"""


@slow
def test_a_script_with_no_main_guard_and_no_folder_runs_once(rwars, write, home):
    done = rwars.program(sys.executable, write("script.py", UNGUARDED))
    assert (done.code, done.out, done.err) == (0, "begun\n", "")
    assert [path.name for path in home.iterdir()] == ["script.py"]


def test_an_object_cannot_go_to_a_worker():
    with pytest.raises(InputError, match="only in this process"):
        evaluate(lambda view: "STAY", workers=2)


def test_bad_flags(rwars):
    assert "from 1 to" in rwars.refusal("eval", "-w", "bot:idle", "--workers", 0)
    assert (
        "one or the other"
        in rwars("eval", "-w", "bot:idle", "--workers", 2, "--cluster", "x").refusal()
    )
    for address in "127.0.0.1", "http://127.0.0.1:1":
        assert "HOST:8786" in rwars("eval", "-w", "bot:idle", "--cluster", address).refusal()
    assert "is empty" in rwars("eval", "-w", "bot:idle", "--cluster", "").refusal()
