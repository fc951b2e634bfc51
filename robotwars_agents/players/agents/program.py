"""A user's program: its command line, and running it for a decision."""

import asyncio
import os
import shlex
import shutil
import time
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from threading import Thread
from typing import Self

from robotwars_agents.errors import InputError
from robotwars_agents.files.fingerprint import CodeLocation, fingerprint
from robotwars_agents.files.text import unreadable
from robotwars_agents.files.working_folder import anchored, working_folder
from robotwars_agents.games.replies import COLOUR_CODE, MAX_REPLY_CHARS
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.config.keys import is_secret_name
from robotwars_agents.models.config.models_file import PROGRAM
from robotwars_agents.models.exchange import SLOW_SECONDS, CallMeter, Failure, Reply, Request, Usage
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.models.traffic.bodies import as_object
from robotwars_agents.players.agents.returned import (
    REPLY_KEYS,
    Returned,
    end_of_errors,
    read_fields,
    reported_cost,
)
from robotwars_agents.players.child_process import SECONDS_TO_DRAIN, ChildProcess
from robotwars_agents.players.player import DecisionLog, Responder

SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}

_SCRIPT_SUFFIXES = {
    ".py",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".rb",
    ".sh",
    ".pl",
    ".lua",
    ".php",
    ".r",
    ".go",
    ".java",
    ".jar",
    ".jl",
    ".exs",
    ".awk",
    ".ps1",
}


@dataclass(frozen=True)
class Program:
    """A command line. No record holds it, since it may have keys and paths in it."""

    spec: str
    name: str
    words: tuple[str, ...]
    fingerprint: str  # of its arguments and its own file
    location: CodeLocation  # of its script, and of a program that is named by its path
    recorded_spec: None = None

    @classmethod
    def named(cls, spec: str) -> Self:
        """Reads `cmd:COMMAND LINE`, and runs nothing. Raises InputError."""
        words = _words(spec)
        own = own_file(spec)
        if not _which(words[0]):
            hint = "; make it executable, or name its interpreter first"
            problem = f"cannot be run{hint}" if Path(words[0]).is_file() else "is not found"
            raise InputError(f"{PROGRAM}{words[0]}: that program {problem}")
        try:
            # An installed program is known only by its name, as it differs between machines.
            code = anchored(own).read_bytes() if _is_script(str(own)) else b""
        except OSError as error:
            raise unreadable(own, error) from None
        # The folders of these two go in `location`, so that a run can be resumed from anywhere.
        located = Path(words[0]), own
        line = [Path(word).name if Path(word) in located else word for word in words]
        digest = fingerprint(repr(line).encode(), code.replace(b"\r\n", b"\n"))
        files = [Path(word) for word in (words[0], str(own)) if _is_script(word)]
        return cls(spec, own.stem, tuple(words), digest, CodeLocation.of(files))

    def secrets(self) -> list[str]:
        """The values in `--token=…`, `--api-key …` and the like, which its errors may repeat."""
        parts = [part for word in self.words for part in word.split("=", 1)]
        return [value for name, value in pairwise(parts) if is_secret_name(name.replace("-", "_"))]


@dataclass
class ProgramResponder(Responder):
    """Sends the prompts to a program's standard input, and reads its reply from its output."""

    program: Program
    client: ModelClient

    async def respond(self, request: Request, log: DecisionLog) -> Reply:
        attempt = partial(self._attempt, request)
        return await self.client.ask_agent(request, attempt, log.tracer, log.write)

    async def _attempt(self, request: Request, meter: CallMeter) -> Reply:
        started = time.monotonic()
        keys = self.client.pool.keys
        name, *arguments = self.program.words
        try:
            # Windows starts a `.cmd` file only by its full name.
            process = ChildProcess(
                [_which(name) or name, *arguments], {"RWARS_MATCH": request.match_id}
            )
        except OSError as error:
            raise Failure("raised", f"it cannot be started: {error.strerror}") from None
        try:
            code, output = await _run(process, f"{request.system}\n\n{request.prompt}\n".encode())
        finally:
            meter.error_output = end_of_errors(_decoded(process.errors), keys)
        seconds = time.monotonic() - started
        text = _decoded(output)
        cost = None
        try:
            fields = as_object(text)
            cost = reported_cost(fields)
            said = read_fields(fields) if fields.keys() & REPLY_KEYS else Returned(text)
            _check_ending(code, output, said)
        except Failure as failure:
            failure.usage = Usage(cost_usd=cost)
            failure.is_slow = bool(cost) or seconds >= SLOW_SECONDS
            # Some programs say what went wrong on standard output.
            failure.output = meter.error_output or end_of_errors(text, keys)
            raise
        source = None if cost is None else "provider"
        return Reply.of(
            said.text,
            said.reasoning,
            "stop",
            seconds,
            keys.scrub,
            cost_usd=cost,
            cost_source=source,
        )


async def _run(process: ChildProcess, given: bytes) -> tuple[int, bytes]:
    """Sends a process its input, and gives its exit code and output, cut soon after the limit."""
    output = bytearray()

    def write() -> None:
        process.write(given, is_last=True)

    def read() -> None:
        while chunk := process.output.read1():
            output.extend(chunk)
            if len(output) > MAX_REPLY_CHARS:
                process.kill()
                return

    pipes = [asyncio.ensure_future(in_own_thread(job)) for job in (write, read)]
    try:
        code = await in_own_thread(process.wait)
    finally:
        process.kill()
        _, stuck = await asyncio.wait(pipes, timeout=SECONDS_TO_DRAIN)
        if stuck:  # A pipe cannot be closed while it is being read.
            Thread(target=process.close, daemon=True).start()
        else:
            process.close()
    return code, bytes(output)


def _decoded(output: bytes) -> str:
    return COLOUR_CODE.sub("", output.decode("utf-8-sig", "replace"))


def _check_ending(code: int, output: bytes, said: Returned) -> None:
    if len(output) > MAX_REPLY_CHARS:
        raise Failure("raised", f"its output passed the limit of {MAX_REPLY_CHARS:,} bytes")
    if code < 0:
        raise Failure("raised", f"it was ended by signal {-code}")
    if code:
        raise Failure("raised", f"it exited with {code}")
    if not said.text.strip():
        raise Failure("raised", "it gave no text")


def own_file(spec: str) -> Path:
    """A command's script, or else its program."""
    program, *arguments = _words(spec)
    return Path(next(filter(_is_script, arguments), program))


def _which(program: str) -> str | None:
    is_a_path = Path(program).name != program
    return shutil.which(working_folder() / program if is_a_path else program)


def _words(spec: str) -> list[str]:
    line = spec.removeprefix(PROGRAM)
    try:  # On Windows a backslash is part of a path.
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise InputError(f"{spec:.80}: {str(error).lower()}") from None
    if not words:
        raise InputError(f'{PROGRAM} needs a command line, as in "cmd:python play.py"')
    return list(map(os.path.expanduser, words))


def _is_script(word: str) -> bool:
    file = anchored(Path(word))
    is_file = os.path.isfile(file)  # noqa: PTH113 (Path's raises an error for a long argument.)
    return is_file and (file.suffix.lower() in _SCRIPT_SUFFIXES or os.access(file, os.X_OK))
