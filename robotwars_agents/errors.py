"""What can go wrong: bad input, a match that cannot go on, and a bad record."""

import logging
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from difflib import get_close_matches
from traceback import extract_tb, format_exception_only, format_list
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError

Warn = Callable[[str], None]

# These headings come between the first line of a message and its details.
TRACEBACK = "\nTraceback (most recent call last):\n"
ERROR_OUTPUT = "\nThe end of its error output:\n"

_MOST_FRAMES = 20  # in a traceback that is shown
# At difflib's usual 0.6, "max_turns" would be taken for a misspelling of "max_tokens".
_LEAST_LIKENESS = 0.75
_SHORTEST_BEGINNING = 4  # of a name that was cut short, as "temp" is
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\+-]+")  # a word that needs no quotes

# The library never prints. Its warnings show only if the host program has set up logging.
log = logging.getLogger("robotwars_agents")
log.addHandler(logging.NullHandler())

# The command line sets these two, so that messages can name options as the user typed them.
USES_FLAGS = ContextVar("uses_flags", default=False)  # see `option`
GAME_FILE = ContextVar("game_file", default="")  # see `command`


class InputError(Exception):
    """Something the user gave is wrong. Each problem is one line that names its place and fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


StopKind = Literal["failure", "cap", "interrupted", "final"]


class Stop(Exception):
    """The match cannot go on, through no fault of a player. It stays unscored and resumable.

    `remedy` has the flags without which `resume` would stop again.
    """

    kind: StopKind = "failure"

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(reason)
        self.remedy = remedy


class CapReached(Stop):
    """The budget is spent."""

    kind = "cap"


class DefaultCapReached(CapReached):
    """The user gave no budget, and the default one is spent."""


class Interrupted(Stop):
    """The user pressed Ctrl-C, or the process was sent SIGTERM."""

    kind = "interrupted"


class FinalStop(Stop):
    """A stop that every resume would meet again."""

    kind = "final"


class GameError(FinalStop):
    """A user's game raised an exception or broke its contract."""


class CallRefused(Exception):
    """Raised inside an agent, in place of a model call that it may not make."""


class BadRecord(Exception):
    """A record that is damaged, or that does not replay."""


def option(name: str, value: object = None) -> str:
    """An option as the user wrote it: `--max-cost` in a command, and `max_cost` in Python."""
    if not USES_FLAGS.get():
        return name if value is None else f"{name}={value!r}"
    flag = "--warriors" if name == "entrants" else f"--{name.replace('_', '-')}"
    return flag if value is None else f"{flag} {value}"


def command(name: str, folder: object) -> str:
    """A command on a run's folder, ready to paste."""
    words = ["rwars-agents", name, str(folder)]
    if game_file := GAME_FILE.get():
        words += ["--game", game_file]
    return shell_line(words)


def shell_line(words: Iterable[str], platform: str = sys.platform) -> str:
    """Words as this system's shell reads them. Windows' two shells share only double quotes."""
    if platform != "win32":
        return shlex.join(words)
    return " ".join(map(_quoted_for_windows, words))


def _quoted_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    escaped = word.replace('"', '""')
    return f'"{escaped}"'


def described(error: BaseException) -> str:
    """An exception's type and message, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:500]


def traceback_of(error: BaseException) -> str:
    """The user's part of a traceback, to follow the first line of a message."""
    package = __file__.removesuffix("errors.py")
    frames = [
        each for each in extract_tb(error.__traceback__) if not each.filename.startswith(package)
    ]
    lines = format_list(frames[-_MOST_FRAMES:]) + format_exception_only(error)
    return TRACEBACK + "".join(line[:1000] for line in lines).rstrip()


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one misspells or cuts short, or None if none is that close."""
    typed = name[:100].lower()
    by_lower_case = {each.lower(): each for each in known}
    if close := get_close_matches(typed, by_lower_case, n=1, cutoff=_LEAST_LIKENESS):
        return by_lower_case[close[0]]
    longer = [each for each in by_lower_case if each.startswith(typed)]
    if len(longer) == 1 and len(typed) >= _SHORTEST_BEGINNING:
        return by_lower_case[longer[0]]
    return None


def suggestion(name: str, known: Iterable[str], plural: str) -> str:
    """A clause to follow an unknown name. It offers a close name, or else lists the known ones."""
    names = list(known)
    if close := nearest(name, names):
        return f"did you mean {close!r}?"
    if not names:
        return f"there are no known {plural}"
    return f"the known {plural} are: {', '.join(names)}"


def validation_problems(error: "ValidationError") -> list[tuple[tuple[str, ...], str]]:
    """Each of pydantic's findings as the keys that lead to it and a plain clause."""
    found = []
    for finding in error.errors():
        clause = finding["msg"].removeprefix("Value error, ").removeprefix("Input ")
        clause = clause.partition(", unable to parse")[0].partition(" or instance of")[0]
        if finding["type"] == "missing":
            clause = "is missing"
        elif finding["type"] == "extra_forbidden":
            clause = "is not a known key"
        elif isinstance(finding["input"], str | int | float) and finding["type"] != "value_error":
            clause += f", not {finding['input']!r:.40}"
        found.append((tuple(map(str, finding["loc"])), clause[0].lower() + clause[1:]))
    return found


def first_problem(error: "ValidationError") -> str:
    """Pydantic's first finding, as one phrase."""
    keys, clause = validation_problems(error)[0]
    return f"{'.'.join(keys)} {clause}".strip()
