"""The installed command on a real pseudo-terminal, read through a terminal emulator."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

import pyte

from tests.support.command import COMMAND


class Terminal:
    def __init__(self, arguments, env, columns=100, rows=40):
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (rows, columns))
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")}
        self._process = subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            env=env | {"TERM": "xterm-256color"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        self.raw = b""

    def until(self, condition):
        """The screen's lines once they meet the condition, or once the command has ended."""
        with suppress(OSError):  # Linux reports the end as an error.
            while not condition(self._screen.display) and (data := os.read(self._ours, 65536)):
                self.raw += data
                self._stream.feed(data)
        return [line.rstrip() for line in self._screen.display]

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())

    def signal(self, number):
        self._process.send_signal(number)

    def finish(self, code=0):
        screen = self.until(lambda lines: False)
        os.close(self._ours)
        assert self._process.wait() == code, screen
        return screen
