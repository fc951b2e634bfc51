"""The conformance cases, which are kept beside the repository and may be absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT.parent / "shared" / "conformance"

needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="the conformance cases are absent")
DATA = ROOT / "tests" / "data"
STORED = sorted(folder.name for folder in DATA.glob("*format-*"))
