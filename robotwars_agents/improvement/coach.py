"""What the coach is told."""

import re
from collections import deque
from pathlib import Path

from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.prompts import shipped_prompt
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
