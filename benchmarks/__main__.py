"""Runs the benchmarks that need no real model, or those named. See docs/measurements.md.

Usage: make benchmark [ARGS="calls engine"] [BEFORE=COMMIT]
"""

import os
import subprocess
import sys
import tempfile
from importlib import import_module

PARTS = "calls", "commands", "agents", "streams", "engine", "growth", "viewer", "scale"


def run(part: str) -> None:
    for name in list(os.environ):  # No key, collector or proxy of the user's is to be involved.
        if name.startswith(("OTEL_", "RWARS_", "LANGSMITH_")) or name.upper().endswith(
            ("_API_KEY", "_PROXY")
        ):
            del os.environ[name]
    benchmark = import_module(f"benchmarks.{part}")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"\n{part}: {benchmark.__doc__.splitlines()[0]}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark.main()
        os.chdir("/")


if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"there is no benchmark {unknown.pop()!r}; choose from {', '.join(PARTS)}")
if len(sys.argv) == 2:
    run(sys.argv[1])
else:  # A process for each, since a child's peak memory starts from its parent's.
    for part in sys.argv[1:] or PARTS:
        if code := subprocess.call([sys.executable, "-m", "benchmarks", part]):
            sys.exit(code)
