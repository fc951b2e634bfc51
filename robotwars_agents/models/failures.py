"""Sorts LiteLLM's exceptions by what should be done about them.

Their classes are unreliable: a refused connection and a garbled body both arrive as a server
error, and spent quota as a rate limit. So this reads the status, the causes and the message.
"""

import re
import socket
import time
from collections.abc import Iterable, Iterator
from email.utils import parsedate_to_datetime
from math import isfinite

from robotwars_agents.models.exchange import Failure, FailureKind
from robotwars_agents.models.keys import Keys

_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|maximum context|(prompt|input) is too long"
    r"|exceeds the maximum number of tokens|ContextWindowExceeded|request too large",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API key not valid|API_KEY_INVALID|API key expired")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_hard_limit|PerDay|usage limits")
_QUOTA = re.compile(r"exceeded your current quota", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|invalid model|model.{0,100}(not found|does not exist)", re.I
)
_DELAY_IN_BODY = re.compile(r'(?:retryDelay\\?": ?\\?"|[Rr]etry in )(\d+(?:\.\d+)?)s')
_MESSAGE_IN_BODY = re.compile(r'"(?:message|error)": ?"((?:[^"\\]|\\.)+)"')
_LITELLM_PREFIX = re.compile(r"^(litellm\.)?(\w+(Error|Exception)\b[: -]*|litellm\.\w+: )+")


def classify(error: Exception, sent: Iterable[str], keys: Keys) -> Failure:
    """Turns LiteLLM's exception into a Failure. `sent` names the sampling parameters."""
    causes = list(_causes(error))
    words = keys.redact(str(error))[:20_000].partition("Traceback (most recent")[0]
    evidence = f"{words} {[getattr(cause, 'code', '') for cause in causes]}"
    # The innermost status is the one that came over the wire.
    statuses = [getattr(cause, "status_code", None) for cause in causes]
    status = next((code for code in reversed(statuses) if isinstance(code, int)), 500)
    in_body = _DELAY_IN_BODY.search(words)
    retry_after = _retry_after(error) or (float(in_body[1]) if in_body else None)
    rejected = 400 <= status < 500 and status not in (408, 409, 425, 429)
    garbled = any(isinstance(cause, ValueError) for cause in causes) and status == 422
    parameters = tuple(name for name in sent if _mentions(words, name))

    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return Failure("unreachable", "the connection was refused")
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return Failure("unreachable", "the host's name was not found")
    kind: FailureKind = "server"
    if status == 402 or _NO_CREDIT.search(evidence) or (_QUOTA.search(words) and not in_body):
        kind = "quota"
    elif status in (401, 403) or _BAD_KEY.search(words):
        kind = "key"
    elif status == 429 and "request too large" not in words.lower():
        kind = "rate_limit"
    elif status == 413 or _OVERFLOW.search(evidence):
        kind = "overflow"
    elif parameters and (rejected or "UnsupportedParams" in type(error).__name__):
        kind = "parameter"
    elif status == 404 or (rejected and _NO_MODEL.search(evidence)):
        kind = "model"
    elif rejected and not garbled:
        kind = "request"
    return Failure(
        kind, _short_message(words), retry_after, parameters if kind == "parameter" else ()
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _mentions(words: str, parameter: str) -> bool:
    """Allows for topK, stop_sequences and max_completion_tokens."""
    aliases = {
        "stop": "stop(_?sequences)?",
        "max_tokens": "max_?(completion_?|output_?)?tokens",
        "reasoning_effort": r"reasoning[_.]?effort|support thinking",
        "presence_penalty": "presence_?penalty|Penalty is not enabled",
        "frequency_penalty": "frequency_?penalty|Penalty is not enabled",
    }
    pattern = aliases.get(parameter, parameter.replace("_", "_?"))
    return re.search(rf"\b({pattern})\b", words, re.IGNORECASE) is not None


def _retry_after(error: Exception) -> float | None:
    value = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after")
    if not value:
        return None
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return seconds if isfinite(seconds) and seconds > 0 else None


def _short_message(words: str) -> str:
    in_body = _MESSAGE_IN_BODY.search(words)
    gist = in_body[1] if in_body else _LITELLM_PREFIX.sub("", words)
    return " ".join(gist.split())[:300].rstrip(".") or "no details"
