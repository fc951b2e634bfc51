"""What a match needs from a player, and what it gives one."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from opentelemetry.trace import Tracer
from pydantic import Field

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.talk import Inbox
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.exchange import Failure, Finish, Reply, Request, Waiting

# Error messages use this to say what may be given as a reply.
ACCEPTED_REPLIES = (
    "an agent returns text, a message, or a mapping or a pydantic model with `action`; a program "
    "prints text, or one JSON object with `action` or `reply`"
)


class Answer(Reply):
    """A reply together with what it answered."""

    report: str  # the turn prompt, under the name that records use
    reminders: int  # how many earlier turns that prompt recalled
    reasked: Decision | None = None  # the invalid decision after which it was asked again
    # Digests of the files that a Python bot has loaded since its last answer, by path.
    imports: dict[str, str] = Field(default_factory=dict)

    def decision(self, game: AnyGame, observation: Json) -> Decision:
        if self.finish == "late":
            return Decision(forfeit=True)
        if self.finish == "raised":
            return Decision(invalid="empty", why=f"the bot failed: {self.text}")
        if self.finish == "refusal":
            return Decision(invalid="empty", why="the model refused to answer")
        if self.tool_calls and not self.text.strip() and self.finish != "length":
            return Decision(invalid="empty", why="the reply held only a tool call")
        return read_reply(game, observation, self.text, cut_off=self.finish == "length")

    @property
    def whole_text(self) -> str:
        """The text of a complete reply, or else nothing, since half a sentence could mislead."""
        return self.text if self.finish == "stop" else ""


def is_asked_again(decision: Decision, replies: int, reask: int | None) -> bool:
    """Whether a model gets another try. With no `reask`, an unreadable reply gets one."""
    if reask is None:
        return replies == 1 and decision.invalid in ("unparsable", "ambiguous")
    return bool(decision.invalid) and replies <= reask


def most_replies(reask: int | None) -> int:
    """How many replies one decision can take."""
    return 2 if reask is None else 1 + reask


def free_answer(
    text: str, started: float, finish: Finish = "stop", *, prompt: str = "", thoughts: str = ""
) -> Answer:
    """The Answer of a player that calls no model, and so costs nothing."""
    reply = Reply.of(text, thoughts, finish, time.monotonic() - started, cost_usd=0)
    return Answer(**vars(reply), report=prompt, reminders=0)


@dataclass
class DecisionLog:
    """One decision's part of the record and of the trace."""

    answers: list[Answer]  # After a resume, it starts with those that were already recorded.
    tracer: Tracer
    write: Callable[[Answer | Failure | Waiting], None]

    def answered(self, answer: Answer) -> None:
        self.write(answer)
        self.answers.append(answer)


class Responder(Protocol):
    """What answers one seat's prompts: a model, an agent or a program."""

    async def respond(self, request: Request, log: DecisionLog) -> Reply:
        """Retries until there is a reply, or raises Stop. A forfeit is a reply that is `late`."""

    def close(self) -> None:
        """Releases whatever it holds, once its match is over."""
        return


@dataclass(frozen=True)
class Question:
    """All that a person is shown."""

    player: str
    rules: str
    report: str
    observation: Json
    problem: str | None  # what was wrong with their last answer
    talk: int = 0  # how many characters they may say, if anyone would hear
    saying: str = ""  # the `Say:` lines that they have given, which wait for an action

    @property
    def how_to_talk(self) -> str:
        """A sentence for a person who types, if anyone would hear them."""
        if not self.talk:
            return ""
        return (
            'To talk, give a line "Say: your words" or "Say to NAME: your words" before your '
            f"action, with up to {self.talk:,} characters in all."
        )


AskPerson = Callable[[Question], Awaitable[str]]


@dataclass(frozen=True)
class MatchContext:
    """What the players of one match share."""

    id: str
    game: AnyGame
    seed: int
    reask: int | None
    client: ModelClient
    ask_person: AskPerson
    listeners: Sequence[str]  # the players that hear what is said


class Player(Protocol):
    """Turns an observation into a decision. Its memory is plain JSON, and None at first."""

    async def decide(
        self, step: int, observation: Json, memory: Json, heard: Inbox | None, log: DecisionLog
    ) -> tuple[Decision, Json]:
        """The decision and the next memory. Raises Stop if no reply can be had."""

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        """The memory that `decide` gave on these recorded answers, without asking anyone."""

    def close(self) -> None:
        """Ends any process that it started."""
        return


class AskedOnce(Player):
    """A player that is asked once for each decision, and has no memory in the match's state."""

    match: MatchContext

    async def decide(
        self, step: int, observation: Json, memory: Json, heard: Inbox | None, log: DecisionLog
    ) -> tuple[Decision, Json]:
        is_recorded = bool(log.answers)
        if not is_recorded:
            log.answered(await self.ask(step, observation, heard))
        decision = log.answers[-1].decision(self.match.game, observation)
        if is_recorded:  # The match has resumed, so the player has not seen this observation.
            self.remember(step, observation, memory, log.answers, decision)
        return decision, None

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        return None

    async def ask(self, step: int, observation: Json, heard: Inbox | None) -> Answer:
        raise NotImplementedError
