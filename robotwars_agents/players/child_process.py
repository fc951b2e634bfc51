"""A child process that runs a user's bot or program. Whatever it starts ends with it."""

import os
import secrets
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from threading import Thread
from typing import IO, cast

import psutil

from robotwars_agents.files.descriptors import kill_when_closed
from robotwars_agents.files.working_folder import working_folder

SECONDS_TO_DRAIN = 2  # A child that has escaped us may hold a pipe open for ever.

_MARK = "RWARS_PROCESS"  # Its children inherit this variable, and can be found by it.
_ERROR_BYTES = 64_000


class ChildProcess:
    """Its methods block, until `kill` is called from any thread. Close it afterwards."""

    def __init__(self, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        """Raises OSError if it cannot be started."""
        self.errors = b""  # the end of its error output
        self._mark = secrets.token_hex(8)
        self._older = set(psutil.pids())
        self._is_killed = False
        lifeline, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        try:
            self._process = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=working_folder(),
                env={**os.environ, **variables, _MARK: self._mark},
                start_new_session=True,  # Ctrl-C is for the match to handle.
                pass_fds=[lifeline] if sys.platform == "linux" else [],
            )
            kill_when_closed(lifeline, self._process.pid)
        except OSError:
            self._lifeline.close()
            raise
        finally:
            os.close(lifeline)
        self.pid = self._process.pid
        self.output = cast(BufferedReader, self._process.stdout)
        self._input = cast(IO[bytes], self._process.stdin)
        self._error_reader = Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    def write(self, data: bytes, *, is_last: bool = False) -> None:
        """Sends this to its standard input, which it need not read."""
        with suppress(OSError, ValueError):
            self._input.write(data)
            self._input.flush()
        if is_last:
            with suppress(OSError):
                self._input.close()

    def wait(self) -> int:
        """Its exit code. Its children are then ended, since they would hold its pipes open."""
        code = self._process.wait()
        self.kill()
        self._error_reader.join(SECONDS_TO_DRAIN)
        return code

    def kill(self) -> None:
        if self._is_killed:  # Its id may be another process's by now.
            return
        self._is_killed = True
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.pid, 9)
        self._process.kill()
        for pid in set(psutil.pids()) - self._older:  # A child may have left the group.
            with suppress(psutil.Error, OSError):
                if (other := psutil.Process(pid)).environ().get(_MARK) == self._mark:
                    other.kill()

    def close(self) -> None:
        self.kill()
        self.wait()
        for pipe in self._input, self.output, self._lifeline:
            with suppress(OSError):
                pipe.close()

    def _read_errors(self) -> None:
        with cast(IO[bytes], self._process.stderr) as pipe:
            while chunk := os.read(pipe.fileno(), _ERROR_BYTES):
                self.errors = (self.errors + chunk)[-_ERROR_BYTES:]
