"""A user's program, run once for each decision and asked as a model is."""

import asyncio
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import psutil

from robotwars_agents.files.descriptors import kill_when_closed
from robotwars_agents.games.replies import MAX_REPLY_CHARS
from robotwars_agents.models.deployment import Deployment
from robotwars_agents.models.endpoint import Endpoint
from robotwars_agents.models.exchange import Failure, Reply, Request, Usage
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.routes import Route
from robotwars_agents.models.threads import in_own_thread

_MARK = "RWARS_DECISION"  # Its children inherit this variable, and can be found by it.
_ERROR_BYTES, _ERROR_LINES = 8000, 12
_SECONDS_TO_DRAIN = 2


class ProgramEndpoint(Endpoint):
    """Sends the prompts to a program's standard input, and reads its reply from its output."""

    slow_attempts = 1

    def __init__(self, model: str, keys: Keys) -> None:
        super().__init__([Route("program", Deployment(model=model))], keys)

    def load(self, warriors: int, *, progress: bool) -> None:
        pass

    async def send(self, index: int, request: Request) -> Reply:
        """Raises Failure."""
        started = time.monotonic()
        try:
            process = _Process(request.agent)
        except OSError as error:
            raise Failure("raised", f"it cannot be started: {error.strerror}") from None
        try:
            code = await process.run(f"{request.system}\n\n{request.prompt}\n".encode())
        except asyncio.CancelledError:  # as at its deadline
            if request.meter:
                request.meter.error_output = self._end_of(process.errors)
            raise
        if process.is_too_long or code:
            cause = f"it exited with {code}" if code > 0 else f"it was ended by signal {-code}"
            if process.is_too_long:
                cause = f"its output passed the limit of {MAX_REPLY_CHARS:,} bytes"
            # Some programs say what went wrong on standard output.
            output = self._end_of(process.errors or process.output)
            raise Failure("raised", cause, usage=Usage(), output=output)
        text = process.output.decode("utf-8-sig", "replace")
        reply = Reply.of(text, None, "stop", time.monotonic() - started, self._keys.redact)
        reply.adjusted = dict.fromkeys(request.sampling, "dropped")
        return reply

    def _end_of(self, output: bytearray) -> str:
        text = self._keys.redact(output[-_ERROR_BYTES:].decode(errors="replace"))
        return "\n".join(line[:300] for line in text.strip().splitlines()[-_ERROR_LINES:])


class _Process:
    """One run of a program. Whatever it starts ends with it."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.output, self.errors, self.is_too_long = bytearray(), bytearray(), False
        self._mark, self._others = secrets.token_hex(8), set(psutil.pids())
        lifeline, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        try:
            self._process = subprocess.Popen(
                arguments,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | {_MARK: self._mark},
                start_new_session=True,  # Ctrl-C is for the match to handle.
                pass_fds=[lifeline] if sys.platform == "linux" else [],
            )
            kill_when_closed(lifeline, self._process.pid)
        except OSError:
            self._lifeline.close()
            raise
        finally:
            os.close(lifeline)

    async def run(self, given: bytes) -> int:
        """Gives its exit code."""
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        stdin, stdout, stderr = process.stdin, process.stdout, process.stderr
        jobs = (
            lambda: _write(stdin, given),
            lambda: self._read_output(stdout),
            lambda: self._read_errors(stderr),
        )
        pipes = [asyncio.ensure_future(in_own_thread(job)) for job in jobs]
        try:
            return await in_own_thread(process.wait)
        finally:
            self._kill()  # A child that lives on would hold the pipes open.
            self._lifeline.close()
            await asyncio.wait(pipes, timeout=_SECONDS_TO_DRAIN)

    def _read_output(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self.is_too_long and (chunk := pipe.read(65_536)):
                self.output += chunk
                self.is_too_long = len(self.output) > MAX_REPLY_CHARS
            if self.is_too_long:
                self._kill()

    def _read_errors(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65_536):
                self.errors = (self.errors + chunk)[-_ERROR_BYTES:]

    def _kill(self) -> None:
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._process.pid, 9)
        self._process.kill()
        for pid in set(psutil.pids()) - self._others:  # A child may have left the group.
            with suppress(psutil.Error, OSError):
                if (other := psutil.Process(pid)).environ().get(_MARK) == self._mark:
                    other.kill()


def _write(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # A program need not read its input.
        while data:
            data = data[pipe.write(data) :]
