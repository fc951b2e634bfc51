"""An evaluation or comparison as the page's report shows it."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from robotwars_agents.evaluation import schedule
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.runner import Runner
from robotwars_agents.evaluation.sequence import ConfidenceSequence
from robotwars_agents.evaluation.spreadsheet import SUMMARY_FILE, TABLE_FILE
from robotwars_agents.games import load_game
from robotwars_agents.match.arena import Arena

Object = dict[str, Any]

_MOST_WORDS = 5000  # Comparing longer prompts word by word would take minutes.


def dossier(design: Design, folder: Path) -> Object:
    """Read from the folder's two derived files, which spares replaying every record."""
    with suppress(OSError, ValueError, LookupError, TypeError, csv.Error):
        return _read(design, folder)
    # It is still running or was killed, or a spreadsheet has saved the table in its own way.
    with TemporaryDirectory() as scratch:
        Runner(design, folder, Arena(lambda warning: None)).derive(Path(scratch))
        return _read(design, Path(scratch))


def _read(design: Design, folder: Path) -> Object:
    game = load_game(design.game, design.settings)
    report = json.loads((folder / SUMMARY_FILE).read_bytes()) | {"out": None}
    matches = list(_matches(design, folder / TABLE_FILE))
    if (len(matches), sum(m["counted"] for m in matches)) != (
        report["matches"] + report["unscored"],
        report["matches"],
    ):
        raise ValueError("the two files disagree")
    shown = {
        "kind": "report",
        "title": game.draw(game.start(["a", "b"], 0), []).caption.partition(",")[0],
        "report": report | {"seed": str(design.seed)},
        "figures": [asdict(figure) for figure in game.figures],
        "matches": matches,
    }
    if design.kind == "ab":
        shown |= {"narrowing": list(_narrowing(design, matches)), "diff": list(_diff(design))}
    return shown


def _matches(design: Design, table: Path) -> Iterator[Object]:
    rows = defaultdict(list)
    with table.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["match"].rpartition("/")[2]].append(row)
    for fixture in (fixture for fixtures in schedule.rounds(design) for fixture in fixtures):
        if not rows:
            return
        if not (played := rows.pop(fixture.key, None)):
            continue
        seats = fixture.seats.values()
        yield {
            "key": fixture.key,
            "round": fixture.round,
            "turns": int(played[0]["turns"]),
            "ending": played[0]["ending"] or "unfinished",
            "counted": played[0]["counted"] == "1",
            "invalid": sum(int(row["invalid"]) for row in played),
            "players": [
                [seat.name, float(row["score"]) if row["score"] else None, seat.scored]
                for seat, row in zip(seats, played, strict=True)
            ],
        }


def _narrowing(design: Design, matches: list[Object]) -> Iterator[list[float]]:
    """The difference and its interval after each pair."""
    sequence = ConfidenceSequence(design.margin)
    scores = [score for m in matches if m["counted"] for _, score, scored in m["players"] if scored]
    for a, b in zip(scores[::2], scores[1::2], strict=True):
        sequence.add(b - a)
        yield [round(value, 4) for value in (sequence.mean, *sequence.interval)]


def _diff(design: Design) -> Iterator[tuple[str, str]]:
    """The two system prompts as runs that are the `same`, or only in `a` or `b`."""
    texts = [side.player.system for side in design.entrants if side.player.kind == "warrior"]
    if len(texts) < 2 or texts[0] == texts[1]:
        return
    a, b = (re.findall(r"\S+|\s+", text) for text in texts)
    if len(a) + len(b) > 2 * _MOST_WORDS:
        a, b = (text.splitlines(keepends=True) for text in texts)
    changed: list[str] = ["", ""]
    for tag, i, j, k, m in [*SequenceMatcher(None, a, b).get_opcodes(), ("end", 0, 0, 0, 0)]:
        old, new = "".join(a[i:j]), "".join(b[k:m])
        # A change runs on across a mere space, or it would be read word by alternating word.
        if tag != "end" and (tag != "equal" or (any(changed) and old.isspace())):
            changed = [changed[0] + old, changed[1] + new]
            continue
        yield from (
            (side, text)
            for side, text in zip(("a", "b", "same"), (*changed, old), strict=True)
            if text
        )
        changed = ["", ""]
