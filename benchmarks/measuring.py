"""What a program took, as the system counts it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("rwars-agents")


@dataclass(frozen=True)
class Took:
    seconds: float
    cpu_seconds: float  # its workers' too
    megabytes: float


def measure(*arguments: object, program: object = COMMAND, expect: int = 0) -> Took:
    started, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen([str(program), *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expect:
        sys.exit(f"exit code {process.returncode} from {program} {arguments}")
    return Took(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
