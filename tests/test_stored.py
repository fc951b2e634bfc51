"""Folders as users have them. They are never regenerated: a failure means that those won't open."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import records
from tests.support.shared import DATA, STORED


def holds(now, then):
    """A later release may add keys, and a library may move the last digits."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then)


@pytest.mark.parametrize(
    "name", [name for name in STORED if (DATA / name / "summary.json").exists()]
)
def test_it_replays_to_the_result_that_it_had(rwars, name):
    then = json.loads((DATA / name / "summary.json").read_text()) | {"out": None}
    if name == "tournament-format-1":  # Its intervals were too narrow, and are corrected.
        for card in then["leaderboard"]:
            del card["interval"], card["rating_interval"]
    now = rwars("replay", DATA / name, "--json").json | {"out": None}
    assert holds(now, then), now


@pytest.mark.parametrize("name", STORED)
def test_it_can_be_viewed(rwars, name):
    shutil.copytree(DATA / name, "old")
    assert rwars("view", "old", "--html", "old.html").code == 0
    page = Path("old.html").read_text()
    data = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    if data["kind"] == "match":
        assert len(data["frames"]) == 1 + len(records.lines("old", "step"))
    else:
        assert len(data["matches"]) == len(list(Path("old/matches").iterdir()))
    assert ("What a start." in page) == Path("old/commentary.jsonl").exists()
