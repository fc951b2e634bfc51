"""What the match needs from a pilot, and the log that it gives one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from opentelemetry.trace import Tracer
from pydantic import Field

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.models.exchange import Failure, Reply, Waiting


class Answer(Reply):
    """A reply together with what it answered."""

    report: str  # the turn prompt, under the name that records use
    reminders: int  # how many earlier turns that prompt recalled
    # Digests of the files that a Python bot has loaded since its last answer, by path.
    imports: dict[str, str] = Field(default_factory=dict)

    def decision(self, game: AnyGame, observation: Json) -> Decision:
        if self.finish == "late":
            return Decision(forfeit=True)
        if self.finish == "raised":
            return Decision(invalid="empty", why=f"the bot failed: {self.text}")
        text = "" if self.finish == "refusal" else self.text
        return read_reply(game, observation, text, cut_off=self.finish == "length")


@dataclass
class DecisionLog:
    """One decision's part of the record and of the trace."""

    answers: list[Answer]  # After a resume, it starts with those that were already recorded.
    tracer: Tracer
    write: Callable[[Answer | Failure | Waiting], None]

    def answered(self, answer: Answer) -> None:
        self.write(answer)
        self.answers.append(answer)


class Pilot(Protocol):
    """Turns an observation into a decision. Its memory is plain JSON, and None at first."""

    async def decide(
        self, step: int, observation: Json, memory: Json, log: DecisionLog
    ) -> tuple[Decision, Json]:
        """The decision and the next memory. Raises Stop if no reply can be had."""

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        """The memory that `decide` gave on these recorded answers, without asking anyone."""

    def close(self) -> None:
        """Ends any process that it started."""
        return
