"""What the coach is told."""

import re
from collections import deque
from dataclasses import replace
from pathlib import Path

from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.texts.prompts import shipped_prompt
from robotwars_agents.review.findings import Findings

_MATCHES_TOLD = 3
_STEPS_TOLD = 4  # of each match
_REJECTIONS_TOLD = 3
_CONVERSATIONS_TOLD = 2
_MESSAGES_TOLD = 20  # of each conversation
_LONGEST_MESSAGE = 400  # characters


def coach_prompt(
    task: Task, personality: str, findings: Findings, folder: Path, earlier: list[Draft]
) -> str:
    """The personality, its findings on one batch in `folder`, and accounts of lost matches."""
    most_backticks = max(map(len, re.findall("`+", personality)), default=0)
    lost = [pattern.examples[0].match for pattern in findings.patterns[:_MATCHES_TOLD]]
    rejected = [draft.why for draft in earlier[-_REJECTIONS_TOLD:] if not draft.is_kept]
    return shipped_prompt(
        "coach-report.md",
        personality=personality,
        fence="`" * max(3, most_backticks + 1),
        findings=findings,
        accounts=[_account(folder / match) for match in lost],
        talk=task.original.talk,
        conversations=[
            _conversation(folder / each.match) for each in findings.talks[:_CONVERSATIONS_TOLD]
        ],
        rejected=list(dict.fromkeys(rejected)),
        promises=task.original.expect,
        most_chars=task.most_chars,
    )


def _account(folder: Path) -> list[str]:
    """A match's last steps in the engine's words."""
    replay = Replay(FileRecord(folder))
    lines: deque[str] = deque(maxlen=_STEPS_TOLD)
    [me] = replay.setup.scored
    for step in replay:
        told = []
        if me in step.line.decisions:
            told.append(f"Its action: {step.line.decisions[me]}.")
        for event in step.line.events:
            if sentence := replay.game.narrate(event):
                told.append(sentence)
        if told:
            lines.append(f"Turn {step.line.turn}. {' '.join(told)}")
    return [f"It was {me}.", *lines]


def _conversation(folder: Path) -> list[str]:
    """The last things that were said in a match, each with the action that it came with."""
    replay = Replay(FileRecord(folder))
    lines: deque[str] = deque(maxlen=_MESSAGES_TOLD)
    [me] = replay.setup.scored
    for step in replay:
        for speech in step.line.said:
            said = replace(speech, text=speech.text[:_LONGEST_MESSAGE]).in_words
            action = step.line.decisions[speech.player]
            lines.append(f"Turn {step.line.turn}. {said}, and plays {action!s:.100}.")
    assert replay.outcome
    return [f"It was {me}, and scored {replay.outcome.score(me):.2f}.", *lines]
