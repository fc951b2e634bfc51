"""Exit codes, and the lines that go to standard error."""

import sys
from functools import cache

from robotwars_agents.files.text import printable

STOPPED = 1
BAD_INPUT = 2
GATE_NOT_MET = 3
INTERRUPTED = 130


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    say(f"error: {problem}")


@cache  # Each warning is given once.
def warn(warning: str) -> None:
    say(f"warning: {warning}")
