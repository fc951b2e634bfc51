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

_MATCHES_TOLD, _STEPS_TOLD, _REJECTIONS_TOLD = 3, 4, 3
_CONVERSATIONS_TOLD = 2
_MESSAGES_TOLD = 20
_LONGEST_MESSAGE = 400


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
    replay, lines = Replay(FileRecord(folder)), deque[str](maxlen=_STEPS_TOLD)
    [me] = replay.setup.scored
    for step in replay:
        did = [f"Its action: {step.line.decisions[me]}."] if me in step.line.decisions else []
        if told := [*did, *filter(None, map(replay.game.narrate, step.line.events))]:
            lines.append(f"Turn {step.line.turn}. {' '.join(told)}")
    return [f"It was {me}.", *lines]


def _conversation(folder: Path) -> list[str]:
    """The last things that were said in a match, each with the action that it came with."""
    replay, lines = Replay(FileRecord(folder)), deque[str](maxlen=_MESSAGES_TOLD)
    [me] = replay.setup.scored
    for step in replay:
        for speech in step.line.said:
            said = replace(speech, text=speech.text[:_LONGEST_MESSAGE]).in_words
            action = step.line.decisions[speech.player]
            lines.append(f"Turn {step.line.turn}. {said}, and plays {action!s:.100}.")
    assert replay.outcome
    return [f"It was {me}, and scored {replay.outcome.score(me):.2f}.", *lines]
