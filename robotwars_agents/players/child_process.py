"""A child process that runs a user's bot or program. Whatever it starts ends with it."""

import os
import secrets
import signal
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

_MARK = "RWARS_PROCESS"  # A process's children inherit this variable, and can be found by it.
_ERROR_BYTES = 64_000  # how much of the end of its error output is kept


class ChildProcess:
    """A running process and its pipes. Close it after use.

    Its methods block, but a call to `kill` from any thread makes them return.
    """

    def __init__(self, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        """Starts the process. Raises OSError if it cannot be started."""
        self.errors = b""  # the end of its error output
        self._mark = secrets.token_hex(8)
        self._older_pids = set(psutil.pids())
        self._is_killed = False
        # Nothing is sent through this pipe. When our end closes, Linux kills the child's group.
        child_end, our_end = os.pipe()
        self._kill_pipe = os.fdopen(our_end, "wb")
        try:
            self._process = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=working_folder(),
                env={**os.environ, **variables, _MARK: self._mark},
                start_new_session=True,  # Ctrl-C is for the match to handle.
                pass_fds=[child_end] if sys.platform == "linux" else [],
            )
            kill_when_closed(child_end, self._process.pid)
        except OSError:
            self._kill_pipe.close()
            raise
        finally:
            os.close(child_end)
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
        """Waits for the exit code, and then ends any children, which would hold the pipes open."""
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
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        for pid in set(psutil.pids()) - self._older_pids:  # A child may have left the group.
            with suppress(psutil.Error, OSError):
                other = psutil.Process(pid)
                if other.environ().get(_MARK) == self._mark:
                    other.kill()

    def close(self) -> None:
        self.kill()
        self.wait()
        for pipe in self._input, self.output, self._kill_pipe:
            with suppress(OSError):
                pipe.close()

    def _read_errors(self) -> None:
        with cast(IO[bytes], self._process.stderr) as pipe:
            while chunk := os.read(pipe.fileno(), _ERROR_BYTES):
                self.errors = (self.errors + chunk)[-_ERROR_BYTES:]
