"""Sorts a model call's errors by what should be done about them.

LiteLLM's classes are unreliable: a refused connection and a garbled body both arrive as a server
error, and spent quota as a rate limit. So this reads the status, the causes and the message.
"""

import errno
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from math import inf, isfinite

from aiohttp import ClientConnectorError

from robotwars_agents.models.adjustments import SYSTEM, Change, remedies
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.exchange import SLOW_SECONDS, Failure, FailureKind, Request, Usage
from robotwars_agents.models.traffic.bodies import Body, error_in
from robotwars_agents.models.traffic.wire import GATEWAY_CUTS
from robotwars_agents.waits import WAITS

_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|maximum context|(prompt|input) is too long"
    r"|exceeds the maximum number of tokens|ContextWindowExceeded|request too large",
    re.IGNORECASE,
)
_PASSING = 408, 409, 424, 425, 429, 498, 499  # client errors that a later attempt may not get
_TOO_LARGE = re.compile("request too large", re.IGNORECASE)
_PER_MINUTE = re.compile(r"tokens per min|\bTPM\b", re.IGNORECASE)
_IN_FLIGHT = re.compile("in.flight", re.IGNORECASE)
_BAD_KEY = re.compile(
    r"API key not valid|API_KEY_INVALID|API key expired|(invalid|incorrect) api.key"
    r"|security token .{0,40}(invalid|expired)",
    re.IGNORECASE,
)
_NO_ACCESS = re.compile(r"access.{0,20}model|model.access", re.IGNORECASE)
_NO_SYSTEM_ROLE = re.compile(
    r"(not|n't) (support|allow).{0,20}\b(system|developer)\b|roles must alternate"
    r"|\b(system|developer)\b\W{0,3}(role|message|prompt|instruction)?s? (is |are )?"
    r"(not (support|enabled|allowed)|unsupported)|(unsupported|invalid) role\W{1,4}system",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit balance|billing_hard_limit|PerDay|usage limits"
    r"|(?i:budget.{0,20}(exceeded|exhausted)|exceeded.{0,20}budget|(crossed|spend over) budget)"
)
_THINKING_BUDGET = re.compile(r"thinking.?budget|budget_tokens", re.IGNORECASE)
_DAILY = re.compile(r"per.day|\b[RT]PD\b|\b(daily|monthly)\b|per 86400", re.IGNORECASE)
_MENTIONS_MINUTES = re.compile(r"per.min|\b[RT]PM\b", re.IGNORECASE)
_LONGEST_DAILY_WAIT = 120  # A daily limit over a sliding window may have room again soon.
_QUOTA = re.compile(r"exceeded your current quota", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|invalid model|\bmodel.{0,100}(not found|does not exist)", re.I
)
_DELAY_IN_BODY = re.compile(r'(?:retryDelay\\?": ?\\?"|[Rr]etry in )(\d+(?:\.\d+)?)s')
_MESSAGE_IN_BODY = re.compile(r'"(?:message|error)": ?"((?:[^"\\]|\\.)+)"')
_LITELLM_PREFIX = re.compile(r"^(litellm\.)?(\w+(Error|Exception)\b[: -]*|litellm\.\w+: )+")
_CUT_BY_A_GATEWAY = None, *GATEWAY_CUTS  # None is a broken connection.
_SAYS_CUT = re.compile(r"\breset\b|disconnect|time[d ]*out|deadline", re.IGNORECASE)


class ErrorResponse(Exception):
    """A provider's error as an exception, for a call that LiteLLM did not make."""

    def __init__(self, status_code: int, text: str) -> None:
        super().__init__(text or f"status {status_code}")
        self.status_code = status_code


def note_billing(failure: Failure, status: int | None, seconds: float) -> None:
    """Any 200 may be billed, and so may a server's error that came after a wait."""
    is_cut = status in _CUT_BY_A_GATEWAY or _SAYS_CUT.search(failure.message)
    slow = WAITS.slow_cut if is_cut else SLOW_SECONDS
    failure.is_slow |= seconds >= slow and (status == 200 or failure.kind == "server")
    if failure.is_slow or status == 200:
        failure.usage = failure.usage or Usage()


def classify(
    error: BaseException,
    received: Body,
    headers: Mapping[str, str],
    keys: Keys,
    request: Request | None = None,
) -> Failure:
    """Turns a client's exception, and any response that came with it, into a Failure.

    With a `request` of our own, the failure also says which of its settings could be changed.
    """
    causes = list(_causes(error))
    words = keys.redact(str(error))[:20_000].partition("Traceback (most recent")[0]
    code = (error_in(received) or {}).get("code")  # LiteLLM's message may leave it out.
    evidence = f"{words} {code} {[getattr(cause, 'code', '') for cause in causes]}"
    gist = _short_message(keys.redact_error(words))
    # The innermost status is the one that came over the wire.
    statuses = [getattr(cause, "status_code", None) for cause in causes]
    status = next((each for each in reversed(statuses) if isinstance(each, int)), 500)
    in_body = _DELAY_IN_BODY.search(words)
    retry_after = _retry_after(headers) or (float(in_body[1]) if in_body else None)
    rejected = 400 <= status < 500 and status not in _PASSING
    garbled = any(isinstance(cause, ValueError) for cause in causes) and status == 422
    is_refused = rejected or "UnsupportedParams" in type(error).__name__
    untried = _untried_remedies(words, request, is_refused=is_refused) if request else ()

    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Failure("certificate", _short_message(getattr(cause, "verify_message", words)))
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return Failure("unreachable", "the connection was refused")
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return Failure("unreachable", "the host's name was not found")
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in (errno.EMFILE, errno.ENFILE):
            return Failure("open_files", "too many open files")
    if any(isinstance(cause, ClientConnectorError) for cause in causes):
        return Failure("unreachable", "no connection could be made")
    is_daily = status == 429 and _DAILY.search(words) and not _MENTIONS_MINUTES.search(words)
    kind: FailureKind = "server"
    if status == 402 and _IN_FLIGHT.search(evidence):
        kind = "rate_limit"
    elif (
        status == 402
        or (_NO_CREDIT.search(evidence) and not _THINKING_BUDGET.search(words))
        or (_QUOTA.search(words) and not in_body)
        or (is_daily and (retry_after or inf) > _LONGEST_DAILY_WAIT)
    ):
        kind = "quota"
    elif _BAD_KEY.search(words) or (status == 401 and not _NO_ACCESS.search(words)):
        kind = "key"
    elif status in (401, 403):
        kind = "forbidden"
    elif _PER_MINUTE.search(words) and (status == 413 or _TOO_LARGE.search(words)):
        kind = "too_large"
    elif status == 429 and not _TOO_LARGE.search(words):
        kind = "rate_limit"
    elif status == 413 or _OVERFLOW.search(evidence):
        kind = "overflow"
    elif untried:
        return Failure("parameter", gist, remedies=untried)
    elif rejected and (_NO_MODEL.search(evidence) or (status == 404 and "model" in gist.lower())):
        kind = "model"
    elif rejected and not garbled:
        kind = "request"
    return Failure(kind, gist, retry_after)


def _untried_remedies(
    words: str, request: Request, *, is_refused: bool
) -> tuple[tuple[str, Change], ...]:
    suggested = list(remedies(words, request.sampling_to_send)) if is_refused else []
    if _NO_SYSTEM_ROLE.search(words):
        suggested = [(SYSTEM, "merged")]
    return tuple(remedy for remedy in suggested if remedy not in request.changes)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name in "retry-after-ms", "x-ms-retry-after-ms":
        with suppress(LookupError, ValueError):
            if 0 < (milliseconds := float(headers[name])) < inf:
                return milliseconds / 1000
    if not (value := headers.get("retry-after")):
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
