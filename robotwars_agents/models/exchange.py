"""What passes through the door: a request, and a reply or a failure."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

Finish = Literal["stop", "length", "refusal", "late"]
FailureKind = Literal[
    "key",
    "quota",
    "model",
    "request",
    "parameter",
    "overflow",
    "rate_limit",
    "server",
    "unreachable",
    "late",
]


@dataclass(frozen=True)
class Request:
    warrior: str
    conversation: str
    model: str
    system: str
    prompt: str
    sampling: dict[str, Any]
    # The rest is for embedded models only.
    lead_in: str = ""  # starts the reply for the model, and is cut from it again
    grammar: str | None = None  # GBNF with an `action` rule
    seed: int = 0


class Reply(BaseModel):
    """None stands for a figure that is not known."""

    text: str
    reasoning: str | None = None
    finish: Finish
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    seconds: float


@dataclass
class Failure(Exception):
    """One attempt that brought no reply. The message holds no key."""

    kind: FailureKind
    message: str
    retry_after: float | None = None
    parameters: tuple[str, ...] = ()
