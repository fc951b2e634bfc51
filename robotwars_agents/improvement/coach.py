"""What the coach is told, and what may be taken from its reply."""

import re
from collections import deque
from collections.abc import Collection
from pathlib import Path

from markdown_it import MarkdownIt

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import encodable, printable_block
from robotwars_agents.games.reasoning import split_reasoning
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.models.exchange import Reply
from robotwars_agents.players.document import text_document
from robotwars_agents.players.prompts import shipped_prompt
from robotwars_agents.players.warrior_file import read_warrior
from robotwars_agents.review.findings import Findings

_MATCHES_TOLD, _STEPS_TOLD, _REJECTIONS_TOLD = 3, 4, 3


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


def read_draft(task: Task, reply: Reply, tried: Collection[str]) -> tuple[str, str | None]:
    """The reply's fenced block, or all of it if it has none; and why it cannot be tried, if so."""
    answer = encodable(split_reasoning(reply.text).answer).replace("\r\n", "\n")
    blocks = [token for token in MarkdownIt().parse(answer) if token.type == "fence"]
    # A block inside another reads as two, and words after the opening fence would be lost.
    if len(blocks) > 1 or any(len(block.info.split()) > 1 for block in blocks):
        return answer.strip(), "it is not one fenced block with nothing but the personality inside"
    text = (blocks[0].content if blocks else answer).strip()
    return text, _why_unfit(task, reply, text, tried)


def _why_unfit(task: Task, reply: Reply, text: str, tried: Collection[str]) -> str | None:
    if reply.finish != "stop":
        return "the coach's reply was cut off, refused or late"
    if not text:
        return "it is empty"
    if len(text) > task.most_chars:
        return f"it has {len(text):,} characters, and the limit is {task.most_chars:,}"
    if text in tried:
        return "it is the same as the original or a draft that was kept"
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
