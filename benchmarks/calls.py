"""CPU for each call, and calls a second, beside bare LiteLLM and Inspect AI.

The workload is 50 episodes of 40 calls, with 32 in flight, to a server that takes 200 ms. Start-up
is left out: CPU counts from the first call until the program exits, and the server times the calls.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from operator import truediv
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import ROOT, Took, measure, spread, unpacked
from benchmarks.provider import provider, traffic, wait_for_a_call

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


def ours(workers: int, url: str) -> Took:
    """An episode is a match against a bot, so its graph, record, trace and scoring all count."""
    size = "--matches", EPISODES, "--max-turns", CALLS, "--concurrency", IN_FLIGHT
    flags = "--against", "bot:idle", "--workers", workers, "--out", next(_folders)
    return measure("eval", "quick", *WARRIOR, *size, *flags, warm_up=partial(wait_for_a_call, url))


def earlier(source: Path, url: str) -> Took:
    with patch.dict(os.environ, PYTHONPATH=str(source)):
        return ours(1, url)


def peer(python: object, script: str, url: str, episodes: int = EPISODES) -> Took:
    workload = PEERS / script, episodes, CALLS, IN_FLIGHT
    return measure(*workload, program=python, warm_up=partial(wait_for_a_call, url))


bare = partial(peer, sys.executable, "bare_litellm.py")
CONTENDERS: dict[str, Callable[[str], Took]] = {
    "bare LiteLLM": bare,
    "Inspect AI": partial(peer, ROOT / ".venv-peers" / "bin" / "python", "with_inspect.py"),
    "ours": partial(ours, 1),
    "ours, --workers 2": partial(ours, 2),
}


def main() -> None:
    Path("w.md").write_text("You are Sentinel, a patient robot who likes to STAY still.")
    if commit := os.environ.get("BEFORE"):
        CONTENDERS["ours, before"] = partial(earlier, unpacked(commit))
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
    bare(url, 1)
    call = traffic(url)["seconds"] / CALLS
    print(f"a turn of four: {turn:.3f} s, {turn / call:.2f} times a bare call's {call:.3f} s")


def _time_the_workload(url: str) -> None:
    costs, speeds = ({name: [] for name in CONTENDERS} for _ in range(2))
    for _ in range(REPEATS):  # In turns, so that a slow minute falls on everyone alike.
        for name, run in CONTENDERS.items():
            took, seen = run(url), traffic(url)
            if seen["calls"] != EPISODES * CALLS or seen["most_at_once"] > IN_FLIGHT:
                sys.exit(f"{name} did not keep to the workload: {seen}")
            costs[name].append(1000 * took.cpu_seconds / seen["calls"])
            speeds[name].append(seen["calls"] / seen["seconds"])
    for name in CONTENDERS:
        dearer = map(truediv, costs[name], costs["bare LiteLLM"])
        faster = map(truediv, speeds[name], speeds["Inspect AI"])
        print(
            f"{name}: {spread(costs[name], '.1f')} ms a call, {spread(dearer, '.2f')} times "
            f"LiteLLM's; {spread(speeds[name], '.0f')} calls/s, {spread(faster, '.2f')} times "
            "Inspect's"
        )
