"""The conformance cases, which are kept beside the repository and may be absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT.parent / "shared" / "conformance"

needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="the conformance cases are absent")
DATA = ROOT / "tests" / "data"
STORED = sorted(folder.name for folder in DATA.glob("*format-*"))


def holds(now, then):
    """A later release may add keys, and a library may move the last digits."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then)
