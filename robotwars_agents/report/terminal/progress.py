"""Progress through many matches: a bar on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console
from rich.text import Text

from robotwars_agents.files.text import counted
from robotwars_agents.waits import WAITS

_LINES_IN_A_LOG = 10  # for a whole run
_SECONDS_WORTH_SHOWING = 2  # of waiting for a reply
_SECONDS_BETWEEN_LINES = 30


class _LiveTextColumn(progress.ProgressColumn):
    def __init__(self, words: Callable[[], str]) -> None:
        super().__init__()
        self._words = words

    def render(self, task: progress.Task) -> Text:
        return Text(self._words())


@contextmanager
def progress_bar(
    done: int, total: int, spend: Callable[[], str], waiting: Callable[[], str], *, live: bool
) -> Iterator[Callable[[], None]]:
    """Shows progress, as a bar if `live`. Yields a function to call after each match."""
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        "matches,",
        progress.TimeRemainingColumn(compact=True),
        "left",
        _LiveTextColumn(spend),
        _LiveTextColumn(waiting),
        console=console,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=3600,  # Matches differ a hundredfold in length.
    )
    bar.add_task("", total=total, completed=done)
    [task] = bar.tasks

    def advance() -> None:
        bar.advance(task.id)
        if not live and task.completed % max(1, total // _LINES_IN_A_LOG) == 0:
            left = f", {task.time_remaining:.0f} s left" if task.time_remaining else ""
            print(f"{task.completed:.0f}/{total} matches{left} {spend()}".strip(), file=sys.stderr)

    if live:
        bar.start()
    try:
        yield advance
    finally:
        if live:
            bar.stop()


@contextmanager
def review_progress() -> Iterator[Callable[[tuple[int, int]], None]]:
    """Shows a review's progress. Yields a function that takes the decisions done and their total.

    Nothing is shown until that is first called.
    """
    console = Console(stderr=True)
    bar = progress.Progress(
        "Reviewing",
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        "decisions,",
        progress.TimeRemainingColumn(compact=True),
        "left",
        console=console,
        transient=True,
        refresh_per_second=4,
    )
    is_live = sys.stderr.isatty() and not console.is_dumb_terminal
    task = bar.add_task("")
    next_line = 0.0

    def show(reviewed: tuple[int, int]) -> None:
        nonlocal next_line
        done, total = reviewed
        if is_live:
            bar.start()
            bar.update(task, completed=done, total=total)
        elif time.monotonic() > next_line:
            print(f"Reviewing: {done:,}/{total:,} decisions", file=sys.stderr)
            next_line = time.monotonic() + WAITS.before_a_progress_line

    try:
        yield show
    finally:
        if is_live:
            bar.stop()


def waiting_words(waits: list[float]) -> str:
    """The calls in flight and the longest wait, or nothing while replies are quick."""
    if not waits or max(waits) < _SECONDS_WORTH_SHOWING:
        return ""
    return f"{counted(len(waits), 'call')} waiting, the longest for {max(waits):.0f} s"


@contextmanager
def logging_waits(waits: Callable[[], list[float]], say: Callable[[str], None]) -> Iterator[None]:
    """Inside the block, prints a line now and then while any call has waited long."""
    ended = threading.Event()

    def watch() -> None:
        quiet_until = 0.0
        while not ended.wait(1):
            current = waits()
            is_long = max(current, default=0) >= WAITS.before_a_progress_line
            if is_long and time.monotonic() > quiet_until:
                say(waiting_words(current))
                quiet_until = time.monotonic() + _SECONDS_BETWEEN_LINES

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
