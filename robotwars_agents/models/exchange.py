"""A request to a model, and the reply or the failure that it brings."""

from collections.abc import Callable
from dataclasses import dataclass
from traceback import extract_tb
from typing import Any, Literal, Self

from pydantic import BaseModel

from robotwars_agents.files.text import encodable
from robotwars_agents.games.replies import MAX_REPLY_CHARS, split_reasoning

Finish = Literal["stop", "length", "refusal", "late", "raised"]
_Lasting = Literal["key", "quota", "model", "request", "overflow", "raised"]  # never retried
FailureKind = _Lasting | Literal["parameter", "rate_limit", "server", "unreachable", "late"]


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
    runnable: Any = None  # a caller's own, which answers in the model's place
    # The rest is for embedded models only.
    lead_in: str = ""  # starts the reply for the model, and is cut from it again
    grammar: str | None = None  # GBNF with an `action` rule
    seed: int = 0


class Reply(BaseModel):
    """What a model answered. None stands for a figure that is not known."""

    text: str
    reasoning: str | None = None
    finish: Finish
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    seconds: float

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
        """Fit for the record: bounded, encodable and free of keys."""
        if len(text) > MAX_REPLY_CHARS:
            text, finish = text[:MAX_REPLY_CHARS], "length"
        reasoning = "\n".join(filter(None, [thoughts, split_reasoning(text)[0]]))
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
    parameters: tuple[str, ...] = ()


def raised(error: BaseException) -> str:
    """A player's exception in one line."""
    where = [f" at {frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__)]
    said = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    return encodable(said[:500] + "".join(where[-1:]))
