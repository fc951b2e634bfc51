"""`commentary.jsonl`: what the announcer said, kept beside the record and never in it."""

import json
from contextlib import closing, suppress
from pathlib import Path
from typing import TypedDict

from robotwars_agents.files.json_lines import Appender, as_json, whole_lines
from robotwars_agents.files.paths import shareable
from robotwars_agents.models.limits import Spend
from robotwars_agents.players.prompted import PromptedEntrant

COMMENTARY_FILE = "commentary.jsonl"


class Comment(TypedDict):
    """One remark by the announcer."""

    step: int  # the last one that it covers
    turn: int
    text: str


def store_comment(folder: Path, comment: Comment, spent: Spend, announcer: PromptedEntrant) -> None:
    """Adds a line, which says what was spent even if nothing was said."""
    bill = {"calls": spent.calls, "cost_usd": round(spent.cost, 12)}
    with closing(Appender(folder / COMMENTARY_FILE)) as file:
        file.append(
            as_json({**comment, **bill, "announcer": announcer.id, "model": announcer.model})
        )


def store_failure(folder: Path, why: str) -> None:
    """Adds a line that says why the announcer has stopped."""
    line = {"step": 0, "turn": 0, "text": "", "calls": 0, "failure": shareable(why)}
    with closing(Appender(folder / COMMENTARY_FILE)) as file:
        file.append(as_json(line))


def read_failure(folder: Path) -> str | None:
    """Why the announcer stopped, unless one has spoken since."""
    path, why = folder / COMMENTARY_FILE, None
    with suppress(OSError, ValueError, LookupError, TypeError):
        for line in map(json.loads, () if path.is_symlink() else whole_lines(path)):
            why = str(line["failure"]) if "failure" in line else None if line["text"] else why
    return why


def read_commentary(folder: Path) -> list[Comment]:
    """A folder's comments. Damage ends the list quietly, since nothing depends on it."""
    path, comments = folder / COMMENTARY_FILE, []
    with suppress(OSError, ValueError, LookupError, TypeError):
        for line in map(json.loads, () if path.is_symlink() else whole_lines(path)):
            comments.append(
                Comment(step=int(line["step"]), turn=int(line["turn"]), text=str(line["text"]))
            )
    return [comment for comment in comments if comment["text"]]


def last_model(folder: Path, announcer: str) -> str | None:
    """The model on which the announcer of this name last spoke here."""
    model = None
    with suppress(OSError, ValueError, AttributeError):
        for line in map(json.loads, whole_lines(folder / COMMENTARY_FILE)):
            model = str(line.get("model")) if line.get("announcer") == announcer else model
    return model


def spent_on_commentary(folder: Path) -> Spend:
    """What the announcer has spent so far. A line from before that was stored is one call."""
    spent = Spend()
    with suppress(OSError, ValueError, AttributeError, TypeError):
        for line in map(json.loads, whole_lines(folder / COMMENTARY_FILE)):
            spent += Spend(line.get("calls", 1), line.get("cost_usd", 0))
    return spent
