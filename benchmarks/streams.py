"""CPU and memory for a reply of 5,000 tokens that is streamed, with 64 in flight.

The server sends each token as an event of its own, at about 80 a second. LiteLLM's own reader gets
the same streams. CPU counts from the first call until the program exits.
"""

import os
import sys
from functools import partial
from pathlib import Path

from benchmarks.calls import OFFLINE, PEERS
from benchmarks.measuring import measure
from benchmarks.provider import LONG_MODEL, provider, traffic, wait_for_a_call

IN_FLIGHT, TURNS = 64, 2


def main() -> None:
    Path("w.md").write_text("You are Sentinel, a patient robot who likes to STAY still.")
    size = "--matches", IN_FLIGHT, "--max-turns", TURNS, "--against", "bot:idle"
    peer = PEERS / "streaming_litellm.py", LONG_MODEL, IN_FLIGHT, TURNS
    contenders = {
        "ours": partial(measure, "eval", "quick", "-w", f"w.md@openai/{LONG_MODEL}", *size),
        "LiteLLM's reader": partial(measure, *peer, program=sys.executable),
    }
    with provider() as url:
        os.environ |= OFFLINE | {"OPENAI_API_BASE": f"{url}/v1", "OPENAI_API_KEY": "none"}
        for name, run in contenders.items():
            took, seen = run(warm_up=partial(wait_for_a_call, url)), traffic(url)
            if (seen["calls"], seen["most_at_once"]) != (IN_FLIGHT * TURNS, IN_FLIGHT):
                sys.exit(f"{name} did not keep to the workload: {seen}")
            each = 1000 * took.cpu_seconds / seen["calls"]
            print(f"{name}: {each:.0f} ms of CPU a reply, {took.megabytes:.0f} MB at the peak")
