"""What the match needs from a pilot, and the log that it gives one."""

from collections.abc import Sequence
from typing import Protocol

from opentelemetry.trace import Tracer

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.models.exchange import Failure, Reply


class Answer(Reply):
    """A reply together with what it answered."""

    report: str  # the turn prompt, under the name that records use
    reminders: int  # how many earlier turns that prompt recalled

    def decision(self, game: AnyGame, observation: Json) -> Decision:
        if self.finish == "late":
            return Decision(forfeit=True)
        if self.finish == "raised":
            return Decision(invalid="empty", why=f"the bot failed: {self.text}")
        text = "" if self.finish == "refusal" else self.text
        return read_reply(game, observation, text, cut_off=self.finish == "length")


class DecisionLog(Protocol):
    """One decision's part of the record and of the trace."""

    @property
    def answers(self) -> Sequence[Answer]:
        """Those so far. After a resume it starts with the ones that were already paid for."""

    @property
    def tracer(self) -> Tracer: ...

    def answered(self, answer: Answer) -> None: ...

    def failed(self, failure: Failure) -> None: ...


class Pilot(Protocol):
    """Turns an observation into a decision. Its memory is plain JSON, and None at first."""

    async def decide(
        self, step: int, observation: Json, memory: Json, decision_log: DecisionLog
    ) -> tuple[Decision, Json]:
        """The decision and the next memory. Raises Stop if no reply can be had."""

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        """The memory that `decide` gave on these recorded answers, without asking anyone."""

    def close(self) -> None:
        """Ends any process that it started."""
        return
