"""The command on a real pseudo-terminal, read through a terminal emulator."""

import os
import pty
import select
import termios
import time
from contextlib import suppress

import pyte

from tests.support.command import SOON


class Terminal:
    def __init__(self, rwars, *arguments, columns=100, rows=40):
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._ours, self._theirs = pty.openpty()
        termios.tcsetwinsize(self._theirs, (rows, columns))
        rwars.env = {k: v for k, v in rwars.env.items() if k not in ("COLUMNS", "LINES")}
        rwars.env["TERM"] = "xterm-256color"
        self._process = rwars.start(*arguments, terminal=os.ttyname(self._theirs))
        self.raw = b""

    def until(self, condition):
        """The screen's lines once they meet the condition, or once the command has ended."""
        deadline = time.monotonic() + SOON
        with suppress(OSError):  # Linux reports the end as an error.
            while not condition(self._screen.display) and (data := self._read(deadline)):
                if not self.raw:  # The command has the terminal open by now.
                    os.close(self._theirs)
                self.raw += data
                self._stream.feed(data)
        return [line.rstrip() for line in self._screen.display]

    def _read(self, deadline):
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([self._ours], [], [], left)[0]:
            shown = "\n".join(line.rstrip() for line in self._screen.display).rstrip()
            raise AssertionError(f"after {SOON} s, the command is still running, with:\n{shown}")
        return os.read(self._ours, 65536)

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())

    def signal(self, number):
        self._process.signal(number)

    def finish(self, code=0):
        screen = self.until(lambda lines: False)
        os.close(self._ours)
        assert self._process.wait().code == code, screen
        return screen
