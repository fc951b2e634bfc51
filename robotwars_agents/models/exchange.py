"""A request to a model, and the reply or the failure that it brings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from traceback import extract_tb
from typing import Any, Literal, Self
from uuid import UUID, uuid5

from pydantic import BaseModel, Field

from robotwars_agents.errors import Stop, described
from robotwars_agents.files.paths import shortened
from robotwars_agents.files.text import encodable
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.replies import MAX_REPLY_CHARS
from robotwars_agents.models.adjustments import Change, Changes
from robotwars_agents.models.limits import Spend

Finish = Literal["stop", "length", "refusal", "late", "raised"]
_Denied = Literal["key", "forbidden", "quota", "certificate"]
_Rejected = Literal["model", "request", "overflow", "too_large", "raised"]
_Retried = Literal["parameter", "rate_limit", "server", "unreachable", "late"]
_Ours = Literal["abandoned", "open_files"]
FailureKind = _Denied | _Rejected | _Retried | _Ours
# Some servers refuse to be asked for a stream's usage, and some refuse a stream.
Streaming = Literal["with usage", "plain", "off"]

SLOW_SECONDS = 5  # A failure after this long may have had a model at work.
CHARS_PER_TOKEN = 3  # On the low side, so that an estimate errs toward caution.
# Finish reasons that say that the provider failed, not the model.
GAVE_OUT = re.compile(
    "error|abort|insufficient|overload|malformed_(model|response)|fail", re.IGNORECASE
)


def warrior_on(warrior: str, model: str) -> str:
    """A warrior and its model, as a message names them. A bare model is named only once."""
    return model if warrior == model else f"{warrior} on {model}"


@dataclass(frozen=True)
class Request:
    """All that is needed to ask a model once."""

    warrior: str
    seat: str  # its id in the match, which differs even when a warrior meets itself
    conversation: str
    model: str
    system: str
    prompt: str
    sampling: dict[str, Any]
    step: int = 0
    earlier_replies: int = 0  # in this step
    has_played: bool = False  # whether it has made a decision in this match
    changes: Changes = frozenset()  # what must differ from the above for the model to accept it
    # The rest is for embedded models only.
    lead_in: str = ""  # starts the reply for the model, and is cut from it again
    grammar: str | None = None  # GBNF for the whole reply
    seed: int = 0

    @property
    def who(self) -> str:
        return warrior_on(self.warrior, self.model)

    @property
    def estimated_tokens(self) -> int:
        return len(self.system + self.prompt) // CHARS_PER_TOKEN

    @property
    def match_id(self) -> str:
        """What an agent is told of its match. Each seat has its own, and no seed is in it."""
        return str(uuid5(UUID(self.conversation), self.seat))

    @property
    def sampling_to_send(self) -> dict[str, Any]:
        return {k: v for k, v in self.sampling.items() if (k, "dropped") not in self.changes}


class InnerStep(BaseModel):
    """A model call or a tool call that an agent made on the way to its reply."""

    kind: Literal["model", "tool"]
    name: str
    provider: str | None = None  # a model's
    input: str  # a model's messages that no earlier step shows, or a tool's arguments
    output: str = ""
    reasoning: str | None = None
    tool_calls: str | None = None  # as JSON
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    started: float  # seconds after the agent was asked
    seconds: float = 0


class Usage(BaseModel):
    """What one attempt is billed for. None stands for a figure that is not known."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None  # part of the output
    cached_tokens: int | None = None  # part of the input
    cache_write_tokens: int | None = None  # part of the input
    cost_usd: float | None = None
    cost_source: Literal["provider", "prices", "estimate"] | None = None
    # What the default cap counts for a reply whose cost is not known, or is known only in part.
    assumed_usd: float | None = Field(default=None, exclude_if=lambda cost: cost is None)
    # Only an agent has the rest, and its figures above are totals.
    calls: int = Field(default=1, ge=0, exclude_if=lambda calls: calls == 1)
    # The calls that brought no answer are counted at their likely cost.
    estimated_calls: int = Field(default=0, exclude_if=lambda calls: not calls)
    estimated_usd: float = Field(default=0, exclude_if=lambda cost: not cost)
    inner: list[InnerStep] = Field(default=[], exclude_if=lambda steps: not steps)

    @property
    def is_unknown(self) -> bool:
        """Whether it gives neither a cost nor the tokens to work one out from."""
        return self.cost_usd is None and self.input_tokens is None

    @property
    def spend(self) -> Spend:
        return Spend(self.calls, self.cost_usd or self.assumed_usd or 0)


@dataclass
class CallMeter:
    """Joins an agent's own model calls to the caps. The agent may use it from any thread."""

    # Called with the spending so far before each call but the first. Raises Stop to forbid it.
    allow_another: Callable[[Spend], None]
    store: Callable[[], None]  # writes the usage so far into the record, in case of a crash
    # An agent sets these, so that they are known even if it is stopped at its deadline.
    usage: Callable[[], Usage | None] = lambda: None
    steps: Callable[[], list[InnerStep]] = list
    error_output: str = ""


class Reply(Usage):
    """What a model answered, and what it was really asked with."""

    text: str
    reasoning: str | None = None
    finish: Finish
    seconds: float
    tool_calls: str | None = None  # as JSON
    response_model: str | None = None  # the snapshot that answered
    address: str | None = None  # a digest of where it was served
    sent: dict[str, Any] | None = None  # the request's body, without the prompts
    adjusted: dict[str, Change] = {}  # how that differed from the entrant's settings

    @property
    def estimated_tokens(self) -> int:
        return len(self.text + (self.reasoning or "")) // CHARS_PER_TOKEN

    @classmethod
    def of(
        cls,
        text: str,
        thoughts: str | None,
        finish: Finish,
        seconds: float,
        redact: Callable[[str], str] = str,
        **figures: Any,
    ) -> Self:
        """A reply that is fit for the record: bounded, encodable and free of keys."""
        if len(text) > MAX_REPLY_CHARS:
            text = text[:MAX_REPLY_CHARS]
            finish = "length"
        reasoning = "\n".join(filter(None, [thoughts, split_reasoning(text).reasoning]))
        figures = {
            key: encodable(redact(value[:MAX_REPLY_CHARS])) if isinstance(value, str) else value
            for key, value in figures.items()
        }
        return cls(
            text=encodable(redact(text)),
            reasoning=encodable(redact(reasoning[:MAX_REPLY_CHARS])) or None,
            finish=finish,
            seconds=round(seconds, 4),
            **figures,
        )


@dataclass
class Failure(Exception):
    """One attempt that brought no reply. The message holds no key."""

    kind: FailureKind
    message: str
    retry_after: float | None = None
    remedies: tuple[tuple[str, Change], ...] = ()
    usage: Usage | None = None  # None unless the provider may bill the attempt
    is_slow: bool = False  # whether the model was probably at work, so that a retry is costly
    output: str = ""  # the end of an agent's traceback or error output
    stop: Stop | None = None  # what kept an agent from making its next call


@dataclass(frozen=True)
class Waiting:
    """An attempt that has waited so long that it would be billed if this process were killed."""

    usage: Usage


def raised(error: BaseException) -> str:
    """A player's exception in one line."""
    frames = extract_tb(error.__traceback__)
    where = f" at {shortened(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    return encodable(described(error) + where)
