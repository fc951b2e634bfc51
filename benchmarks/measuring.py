"""What a program took, as the system counts it."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Thread

import psutil

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("rwars-agents")


@dataclass(frozen=True)
class Took:
    seconds: float
    cpu_seconds: float  # its workers' too
    megabytes: float


def measure(
    *arguments: object,
    program: object = COMMAND,
    expect: int = 0,
    warm_up: Callable[[], None] | None = None,
) -> Took:
    """With `warm_up`, CPU counts from when that returns."""
    started, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen([str(program), *map(str, arguments)], stdout=quiet, stderr=quiet)
    before = [0.0]

    def note_start() -> None:
        warm_up()
        family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        before[0] = sum(sum(member.cpu_times()[:4]) for member in family)

    if warm_up:  # In a thread, since a program that fails never warms up.
        Thread(target=note_start, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expect:
        sys.exit(f"exit code {process.returncode} from {program} {arguments}")
    cpu_seconds = usage.ru_utime + usage.ru_stime - before[0]
    return Took(time.monotonic() - started, cpu_seconds, usage.ru_maxrss / 1024)


def unpacked(commit: str) -> Path:
    """A new folder with the project as it was at this commit, compiled as an install would be."""
    folder = Path(f"source-{commit}").absolute()
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder / "robotwars_agents", quiet=1)
    return folder


def spread(figures: Iterable[float], form: str) -> str:
    ordered = sorted(figures)
    return f"{median(ordered):{form}} ({ordered[0]:{form}} to {ordered[-1]:{form}})"
