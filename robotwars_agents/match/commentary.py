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

    step: int  # the last step that the remark covers
    turn: int
    text: str


def store_comment(folder: Path, comment: Comment, spent: Spend, announcer: PromptedEntrant) -> None:
    """Adds a line, which says what was spent even if nothing was said."""
    bill = {"calls": spent.calls, "cost_usd": round(spent.cost, 12)}
    with closing(Appender(folder / COMMENTARY_FILE)) as file:
        file.append(
            as_json({**comment, **bill, "announcer": announcer.id, "model": announcer.model})
        )


def store_status(folder: Path, failure: str | None = None, waited: float | None = None) -> None:
    """Adds a line that says why the announcer is silent. With no reason, it ends an earlier one."""
    if failure:
        failure = shareable(failure)
    line = {"step": 0, "turn": 0, "text": "", "calls": 0, "failure": failure}
    if waited:
        line["waited"] = waited
    with closing(Appender(folder / COMMENTARY_FILE)) as file:
        file.append(as_json(line))


def read_status(folder: Path) -> str | None:
    """Why the announcer is silent, as a sentence, unless it has spoken since."""
    path = folder / COMMENTARY_FILE
    if path.is_symlink():
        return None
    status = None
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for line in map(json.loads, whole_lines(path)):
            if line.get("failure"):
                status = f"The announcer has stopped: {line['failure']}."
            elif line.get("waited"):
                status = f"The announcer's model has not answered in {line['waited']:g} s."
            elif "failure" in line or line["text"]:
                status = None
    return status


def clear_status(folder: Path) -> None:
    """Ends any status, so that a resumed match does not show why its last announcer fell silent."""
    if read_status(folder):
        with suppress(OSError):  # Only the page shows the status, so play can go on.
            store_status(folder)


def read_commentary(folder: Path) -> list[Comment]:
    """A folder's comments. Damage ends the list quietly, since nothing depends on it."""
    path = folder / COMMENTARY_FILE
    comments = []
    with suppress(OSError, ValueError, LookupError, TypeError):
        if path.is_symlink():
            return []
        for line in map(json.loads, whole_lines(path)):
            comments.append(
                Comment(step=int(line["step"]), turn=int(line["turn"]), text=str(line["text"]))
            )
    return [comment for comment in comments if comment["text"]]


def last_model(folder: Path, announcer: str) -> str | None:
    """The model on which the announcer of this name last spoke here."""
    model = None
    with suppress(OSError, ValueError, AttributeError):
        for line in map(json.loads, whole_lines(folder / COMMENTARY_FILE)):
            if line.get("announcer") == announcer:
                model = str(line.get("model"))
    return model


def spent_on_commentary(folder: Path) -> Spend:
    """What the announcer has spent so far. An older line with no bill counts as one call."""
    spent = Spend()
    with suppress(OSError, ValueError, AttributeError, TypeError):
        for line in map(json.loads, whole_lines(folder / COMMENTARY_FILE)):
            spent += Spend(line.get("calls", 1), line.get("cost_usd", 0))
    return spent
