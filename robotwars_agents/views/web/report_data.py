"""An evaluation or comparison as the page's report shows it."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from robotwars_agents.evaluation.comparison import intervals_by_pair
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.result_files import load_scores

Object = dict[str, Any]

_MOST_WORDS = 5000  # Comparing longer prompts word by word would take minutes.


def report_data(design: Design, folder: Path) -> Object:
    """All that the report page is sent."""
    game, (report, matches) = design.load_game(), load_scores(design, folder)
    shown: Object = {
        "kind": "report",
        "title": game.draw(game.start(["a", "b"], 0), []).caption.partition(",")[0],
        "report": report | {"out": None, "seed": str(design.seed)},
        "figures": [asdict(figure) for figure in game.figures],
        "matches": matches,
    }
    if "verdict" in report:
        players = (player for match in matches if match["counted"] for player in match["players"])
        scores = [score for _, score, is_scored in players if is_scored]
        shown |= {
            "narrowing": intervals_by_pair(scores, design.margin),
            "diff": list(_diff(design)),
        }
    return shown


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
        # Changes with only a space between them are joined, or old and new words would alternate.
        if tag != "end" and (tag != "equal" or (any(changed) and old.isspace())):
            changed = [changed[0] + old, changed[1] + new]
            continue
        yield from (
            (side, text)
            for side, text in zip(("a", "b", "same"), (*changed, old), strict=True)
            if text
        )
        changed = ["", ""]
