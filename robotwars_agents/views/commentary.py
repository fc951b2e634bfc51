"""`commentary.jsonl`: what the announcer said, kept beside the record and never in it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from robotwars_agents.files.json_lines import whole_lines

COMMENTARY_FILE = "commentary.jsonl"


class Comment(TypedDict):
    """One remark by the announcer."""

    step: int  # the last one that it covers
    turn: int
    text: str


def read_commentary(folder: Path) -> list[Comment]:
    """A folder's comments. Damage ends the list quietly, since nothing depends on it."""
    path, comments = folder / COMMENTARY_FILE, []
    with suppress(OSError, ValueError, LookupError, TypeError):
        for line in map(json.loads, () if path.is_symlink() else whole_lines(path)):
            comments.append(
                Comment(step=int(line["step"]), turn=int(line["turn"]), text=str(line["text"]))
            )
    return comments
