"""What the match needs from a pilot, and what it lends one."""

from collections.abc import Sequence
from typing import Protocol

from opentelemetry.trace import Tracer

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.models.exchange import Failure, Reply


class Answer(Reply):
    """A reply together with what it answered."""

    report: str
    reminders: int  # how many earlier turns the report recalled

    def decision(self, game: AnyGame, observation: Json) -> Decision:
        if self.finish == "late":
            return Decision(forfeit=True)
        if self.finish == "raised":
            return Decision(invalid="empty", why=f"the bot failed: {self.text}")
        text = "" if self.finish == "refusal" else self.text
        return read_reply(game, observation, text, cut_off=self.finish == "length")


class Journal(Protocol):
    """One decision's part of the record and of the trace."""

    @property
    def answers(self) -> Sequence[Answer]:
        """Those so far. After a resume it starts with the ones that were already paid for."""

    @property
    def tracer(self) -> Tracer: ...

    def answered(self, answer: Answer) -> None: ...

    def failed(self, failure: Failure) -> None: ...


class Pilot(Protocol):
    """Memory is plain JSON, None at first. A pilot keeps nothing else between decisions."""

    async def decide(
        self, step: int, observation: Json, memory: Json, journal: Journal
    ) -> tuple[Decision, Json]:
        """The decision and the next memory. Raises Stop if no reply can be had."""

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        """The memory that `decide` gave on these recorded answers, without asking anyone."""

    def close(self) -> None:
        """Lets go of whatever it started."""
        return
