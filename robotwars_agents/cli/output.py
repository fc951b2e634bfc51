"""Exit codes, and the lines that go to standard error."""

import sys
from functools import cache

from robotwars_agents.errors import ERROR_OUTPUT, TRACEBACK
from robotwars_agents.files.text import printable, printable_block

STOPPED = 1
BAD_INPUT = 2
GATE_NOT_MET = 3
INTERRUPTED = 130


def say(line: str) -> None:
    """Prints one line to standard error, and any traceback or error output that ends it."""
    marker = ERROR_OUTPUT if ERROR_OUTPUT in line else TRACEBACK
    message, heading, details = line.partition(marker)
    print(printable(message) + printable_block(heading + details), file=sys.stderr, flush=True)


def print_error(problem: str) -> None:
    """Prints an error."""
    say(f"error: {problem}")


@cache  # Each warning is given once.
def warn(warning: str) -> None:
    """Prints a warning."""
    say(f"warning: {warning}")
