"""What the coach is told, and what may be taken from its reply."""

import re
from collections import deque
from pathlib import Path

from robotwars_agents.analysis.findings import Findings
from robotwars_agents.errors import InputError
from robotwars_agents.files.text import encodable, printable_block
from robotwars_agents.games.reasoning import split_reasoning
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.models.exchange import Reply
from robotwars_agents.prompting.document import text_document
from robotwars_agents.prompting.prompts import shipped_prompt
from robotwars_agents.prompting.warrior import read_warrior

_MATCHES_TOLD, _STEPS_TOLD, _REJECTIONS_TOLD = 3, 4, 3
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)\n?\1`*[ \t]*$", re.DOTALL | re.MULTILINE)


def coach_prompt(
    task: Task, personality: str, findings: Findings, folder: Path, earlier: list[Draft]
) -> str:
    """The personality, its findings on one batch in `folder`, and accounts of lost matches."""
    longest_run = max(map(len, re.findall("`+", personality)), default=0)
    lost = [pattern.examples[0].match for pattern in findings.patterns[:_MATCHES_TOLD]]
    rejected = [draft.why for draft in earlier[-_REJECTIONS_TOLD:] if not draft.is_kept]
    return shipped_prompt(
        "coach-report.md",
        personality=personality,
        fence="`" * max(3, longest_run + 1),
        findings=findings,
        accounts=[_account(folder / match) for match in lost],
        rejected=list(dict.fromkeys(rejected)),
        promises=task.original.expect,
        most_chars=task.most_chars,
    )


def _account(folder: Path) -> list[str]:
    """A match's last steps in the engine's words. No model's own text is passed on."""
    replay, lines = Replay(FileRecord(folder)), deque[str](maxlen=_STEPS_TOLD)
    [me] = replay.setup.scored
    for step in replay:
        did = [f"Its action: {step.line.decisions[me]}."] if me in step.line.decisions else []
        if told := [*did, *filter(None, map(replay.game.narrate, step.line.events))]:
            lines.append(f"Turn {step.line.turn}. {' '.join(told)}")
    return [f"It was {me}.", *lines]


def drafted_text(reply: Reply) -> str:
    """The last fenced block of the answer, or else all of it."""
    answer = encodable(split_reasoning(reply.text).answer).replace("\r\n", "\n")
    blocks = _FENCED.findall(answer)
    return (blocks[-1][1] if blocks else answer).strip()


def why_unfit(task: Task, reply: Reply, text: str, parent: str) -> str | None:
    """Why this text cannot be tried, if it cannot."""
    if reply.finish != "stop":
        return "the coach's reply was cut off, refused or late"
    if not text:
        return "it is empty"
    if len(text) > task.most_chars:
        return f"it has {len(text):,} characters, and the limit is {task.most_chars:,}"
    if text == parent:
        return "it changes nothing"
    if not _is_plain(text):
        return "it is not plain text: it has front matter, template tags or control characters"
    return None


def _is_plain(text: str) -> bool:
    """Whether a warrior file that held this text would send exactly this text, and set nothing."""
    try:
        read = read_warrior(text_document(text, "draft"), warn=lambda warning: None)
    except InputError:
        return False
    return read.personality == text == printable_block(text)
