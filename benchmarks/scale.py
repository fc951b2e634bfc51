"""Time and peak memory of large matches, and how quickly hostile warrior files are refused.

The warriors play through LiteLLM against the tests' loopback server, which answers at once.
"""

import os
import statistics
from pathlib import Path

from benchmarks.measuring import measure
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


def main() -> None:
    provider = Provider()
    provider.script = lambda call: "STAY"
    os.environ |= {
        "OPENAI_API_BASE": provider.url,
        "OPENAI_BASE_URL": provider.url,
        "OPENAI_API_KEY": "none",
    }
    print(
        f"--help: {statistics.median(measure('--help').seconds for _ in range(11)):.2f} s (median)"
    )
    for name, text in HOSTILE.items():
        Path("hostile.md").write_text(text)
        print(f"refusing {name}: {measure('check', 'hostile.md', expect=2).seconds:.2f} s")
    Path("w.md").write_text("Rest.")
    for warriors, turns in (2, 500), (2, 5000), (16, 50), (64, 50):
        entrants = ["-w", "w.md@openai/m"] * warriors
        took = measure("run", *entrants, "--size", "100x100", "--max-turns", turns)
        print(f"{warriors} warriors, {turns} turns: {took.seconds:.0f} s, {took.megabytes:.0f} MB")
        provider.calls.clear()
        provider.answered.clear()
