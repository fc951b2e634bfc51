"""CPU for each call, and calls a second, beside bare LiteLLM and Inspect AI.

The workload is 50 episodes of 40 calls, with 32 in flight, to a server that takes 200 ms. Start-up
is left out: of CPU by subtracting a run of two calls, and of speed by timing at the server.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.measuring import ROOT, Took, measure
from benchmarks.provider import provider, traffic

EPISODES, CALLS, IN_FLIGHT = 50, 40, 32
REPEATS = 3
PEERS = ROOT / "benchmarks" / "peers"
WARRIOR = "-w", "w.md@openai/gpt-4o-mini"
OFFLINE = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}

_folders = count()


def ours(workers: int, episodes: int, calls: int) -> Took:
    """An episode is a match against a bot, so its graph, record, trace and scoring all count."""
    size = "--matches", episodes, "--max-turns", calls, "--concurrency", IN_FLIGHT
    flags = "--against", "bot:idle", "--workers", workers, "--out", next(_folders)
    return measure("eval", *WARRIOR, *size, *flags)


def peer(python: object, script: str, episodes: int, calls: int) -> Took:
    return measure(PEERS / script, episodes, calls, IN_FLIGHT, program=python)


bare = partial(peer, sys.executable, "bare_litellm.py")
CONTENDERS: dict[str, Callable[[int, int], Took]] = {
    "bare LiteLLM": bare,
    "Inspect AI": partial(peer, ROOT / ".venv-peers" / "bin" / "python", "with_inspect.py"),
    "ours": partial(ours, 1),
    "ours, --workers 2": partial(ours, 2),
}


def main() -> None:
    Path("w.md").write_text("You are Sentinel, a patient robot who likes to STAY still.")
    with provider() as url:
        address = f"{url}/v1"
        os.environ |= OFFLINE | {"OPENAI_API_BASE": address, "OPENAI_BASE_URL": address}
        os.environ["OPENAI_API_KEY"] = "none"
        _time_a_turn(url)
        _time_the_workload(url)


def _time_a_turn(url: str) -> None:
    measure("run", *WARRIOR * 4, "--max-turns", CALLS, "--out", "four")
    turn = traffic(url)["seconds"] / CALLS
    lines = [json.loads(line) for line in Path("four/match.jsonl").read_text().splitlines()]
    # The peers are sent prompts like ours.
    os.environ["SYSTEM"] = lines[0]["players"][0]["system"]
    os.environ["REPORT"] = [line["report"] for line in lines if line["type"] == "reply"][-1]
    bare(1, CALLS)
    call = traffic(url)["seconds"] / CALLS
    print(f"a turn of four: {turn:.3f} s, {turn / call:.2f} times a bare call's {call:.3f} s")


def _time_the_workload(url: str) -> None:
    costs, speeds = ({name: [] for name in CONTENDERS} for _ in range(2))
    for _ in range(REPEATS):  # In turns, so that a slow minute falls on everyone alike.
        for name, run in CONTENDERS.items():
            start_up = run(2, 1).cpu_seconds
            traffic(url)
            whole, seen = run(EPISODES, CALLS).cpu_seconds, traffic(url)
            if seen["calls"] != EPISODES * CALLS or seen["most_at_once"] > IN_FLIGHT:
                sys.exit(f"{name} did not keep to the workload: {seen}")
            costs[name].append(1000 * (whole - start_up) / (seen["calls"] - 2))
            speeds[name].append(seen["calls"] / seen["seconds"])
    for name in CONTENDERS:
        cost, speed = median(costs[name]), median(speeds[name])
        print(
            f"{name}: {cost:.1f} ms a call ({min(costs[name]):.1f} to {max(costs[name]):.1f}), "
            f"{cost / median(costs['bare LiteLLM']):.2f} times LiteLLM's; {speed:.0f} calls/s "
            f"({min(speeds[name]):.0f} to {max(speeds[name]):.0f}), "
            f"{speed / median(speeds['Inspect AI']):.2f} times Inspect's"
        )
