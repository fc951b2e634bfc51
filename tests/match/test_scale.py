"""Large matches finish, and what they store grows in step with them. Benchmarks time them."""

from pathlib import Path

import pytest

from tests.support import records

pytestmark = pytest.mark.slow


def test_sixty_four_warriors_on_a_large_board(rwars, provider, write):
    entrants = ["-w", f"{write('w.md', 'x')}@openai/m"] * 64
    done = rwars("run", *entrants, "--size", "100x100", "--max-turns", 10, "--out", "o", "--json")
    assert [player["decisions"] for player in done.json["players"].values()] == [10] * 64
    assert len(records.spans("o")) == 1 + 10 * (2 + 2 * 64)
    assert rwars("replay", "o", "--json").json == done.json


def test_five_thousand_turns(rwars, provider, write):
    provider.script = lambda call: "STAY"
    entrants = ["-w", f"{write('w.md', 'x')}@openai/m", "-w", "bot:idle"]
    for turns in 500, 5000:
        done = rwars("run", *entrants, "--max-turns", turns, "--out", turns, "--json")
        assert (done.json["status"], done.json["turns"]) == ("finished", turns)
    short, long = (Path(folder, "match.jsonl").stat().st_size for folder in ("500", "5000"))
    assert long < 10.5 * short
    assert rwars("replay", "5000", "--json").json == done.json
