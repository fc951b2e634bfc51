"""Tells a log how long calls have been waiting, so that a slow model does not look like a hang."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from robotwars_agents.cli.output import say
from robotwars_agents.files.text import counted

_SECONDS_WORTH_SHOWING = 2
_SECONDS_BEFORE_A_LINE, _SECONDS_BETWEEN_LINES = 10, 30


def waiting_words(waits: list[float]) -> str:
    """The calls in flight and the longest wait, or nothing while replies are quick."""
    if not waits or max(waits) < _SECONDS_WORTH_SHOWING:
        return ""
    return f"{counted(len(waits), 'call')} waiting, the longest for {max(waits):.0f} s"


@contextmanager
def logging_waits(waits: Callable[[], list[float]]) -> Iterator[None]:
    """Inside the block, prints a line now and then while any call has waited long."""
    ended = threading.Event()

    def watch() -> None:
        quiet_until = 0.0
        while not ended.wait(1):
            now = waits()
            if max(now, default=0) >= _SECONDS_BEFORE_A_LINE and time.monotonic() > quiet_until:
                say(waiting_words(now))
                quiet_until = time.monotonic() + _SECONDS_BETWEEN_LINES

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
