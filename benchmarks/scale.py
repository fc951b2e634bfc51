"""Time and peak memory of large matches, and how quickly hostile warrior files are refused.

Usage: python -m benchmarks.scale

The warriors play through LiteLLM against the tests' loopback server, which answers at once.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.command import COMMAND
from tests.support.provider import Provider

LOOP = "{% for a in 'abcdefghijklmnopqrstuvwxyz' %}"
HOSTILE = {
    "power": "{{ 9**(9**9) }}",
    "nested loops": LOOP * 10 + "{% endfor %}" * 10,
    "joins": "{{ 'aaaaaaaa'" + " | join('aaaaaaaa')" * 30 + " }}",
    "tags": "{{ n }}" * 14_000,
    "open comments": "<!--" * 24_000,
    "aliases": "---\na: &a [x, x]\nb: [*a, *a]\n---\nx",
    "wide YAML": "---\na: [" + "1," * 4_900 + "]\ntop_p: 9\n---\nx",
    "include cycle": "{% include 'hostile.md' %}",
}


def measure(*arguments: object, expect: int = 0) -> tuple[float, float]:
    """Seconds and peak megabytes of one command."""
    started = time.monotonic()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expect:
        sys.exit(f"unexpected exit from {arguments}")
    return time.monotonic() - started, usage.ru_maxrss / 1024


def main() -> None:
    provider = Provider()
    provider.script = lambda call: "STAY"
    os.environ |= {"OPENAI_API_BASE": provider.url, "OPENAI_API_KEY": "none"}
    print(f"--help: {statistics.median(measure('--help')[0] for _ in range(11)):.2f} s (median)")
    for name, text in HOSTILE.items():
        Path("hostile.md").write_text(text)
        print(f"refusing {name}: {measure('check', 'hostile.md', expect=2)[0]:.2f} s")
    Path("w.md").write_text("Rest.")
    for warriors, turns in (2, 500), (2, 5000), (16, 50), (64, 50):
        entrants = ["-w", "w.md@openai/m"] * warriors
        seconds, megabytes = measure("run", *entrants, "--size", "100x100", "--max-turns", turns)
        print(f"{warriors} warriors, {turns} turns: {seconds:.0f} s, {megabytes:.0f} MB")
        provider.calls.clear()
        provider.answered.clear()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
