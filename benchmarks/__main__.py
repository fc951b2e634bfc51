"""Runs the benchmarks that need no real model, or those named. docs/performance.md has the results.

Usage: make benchmark [ARGS="calls engine"]
"""

import os
import sys
import tempfile

from benchmarks import calls, engine, growth, scale, viewer

BENCHMARKS = {
    part.__name__.rpartition(".")[2]: part for part in (calls, engine, growth, viewer, scale)
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"there is no benchmark {unknown.pop()!r}; choose from {', '.join(BENCHMARKS)}")
for name in list(os.environ):  # No key, collector or proxy of the user's is to be involved.
    if name.startswith(("OTEL_", "RWARS_", "LANGSMITH_")) or name.upper().endswith(
        ("_API_KEY", "_PROXY")
    ):
        del os.environ[name]
sys.stdout.reconfigure(line_buffering=True)
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}: {BENCHMARKS[name].__doc__.splitlines()[0]}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        BENCHMARKS[name].main()
        os.chdir("/")
