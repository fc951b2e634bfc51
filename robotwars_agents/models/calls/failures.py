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
from dataclasses import dataclass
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
_TRANSIENT = 408, 409, 424, 425, 429, 498, 499  # client errors that a later attempt may not get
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
    r"model_not_found|invalid model|\bmodel.{0,100}(not found|does not exist)", re.IGNORECASE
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


@dataclass(frozen=True)
class _Evidence:
    """What an error shows of its cause."""

    status: int
    text: str  # the whole message, with no key and no traceback
    text_and_codes: str  # the text, and the error codes of the response and the exceptions
    message: str  # the short form that a user sees
    retry_after: float | None
    has_delay_in_body: bool
    is_garbled: bool  # whether the client could not parse the response

    @property
    def is_rejected(self) -> bool:
        """Whether it is a client error that another attempt would get too."""
        return 400 <= self.status < 500 and self.status not in _TRANSIENT


def note_billing(failure: Failure, status: int | None, seconds: float) -> None:
    """Marks a failure as slow, and as possibly billed, if it is.

    Any 200 may be billed, and so may a server's error that came after a wait.
    """
    is_cut = status in _CUT_BY_A_GATEWAY or _SAYS_CUT.search(failure.message)
    slow_after = WAITS.slow_cut if is_cut else SLOW_SECONDS
    if seconds >= slow_after and (status == 200 or failure.kind == "server"):
        failure.is_slow = True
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
    evidence = _gather_evidence(causes, received, headers, keys)
    if failure := _connection_failure(causes, evidence.text):
        return failure
    if kind := _access_or_limit_kind(evidence):
        return Failure(kind, evidence.message, evidence.retry_after)
    if request:
        is_refused = evidence.is_rejected or "UnsupportedParams" in type(error).__name__
        if untried := _untried_remedies(evidence.text, request, is_refused=is_refused):
            return Failure("parameter", evidence.message, remedies=untried)
    return Failure(_remaining_kind(evidence), evidence.message, evidence.retry_after)


def _gather_evidence(
    causes: list[BaseException], received: Body, headers: Mapping[str, str], keys: Keys
) -> _Evidence:
    """Reads a chain of exceptions, outermost first, and any response that came with it."""
    text = keys.redact(str(causes[0]))[:20_000].partition("Traceback (most recent")[0]
    code = (error_in(received) or {}).get("code")  # LiteLLM's message may leave it out.
    codes_of_causes = [getattr(cause, "code", "") for cause in causes]
    # The innermost status is the one that came over the wire.
    statuses = [getattr(cause, "status_code", None) for cause in causes]
    status = next((each for each in reversed(statuses) if isinstance(each, int)), 500)
    delay_in_body = _DELAY_IN_BODY.search(text)
    retry_after = _retry_after(headers)
    if not retry_after:
        retry_after = float(delay_in_body[1]) if delay_in_body else None
    return _Evidence(
        status=status,
        text=text,
        text_and_codes=f"{text} {code} {codes_of_causes}",
        message=_short_message(keys.redact_error(text)),
        retry_after=retry_after,
        has_delay_in_body=delay_in_body is not None,
        is_garbled=status == 422 and any(isinstance(cause, ValueError) for cause in causes),
    )


def _connection_failure(causes: list[BaseException], text: str) -> Failure | None:
    """The failure if no connection was made, or else None."""
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Failure("certificate", _short_message(getattr(cause, "verify_message", text)))
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return Failure("unreachable", "the connection was refused")
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return Failure("unreachable", "the host's name was not found")
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in (errno.EMFILE, errno.ENFILE):
            return Failure("open_files", "too many open files")
    if any(isinstance(cause, ClientConnectorError) for cause in causes):
        return Failure("unreachable", "no connection could be made")
    return None


def _access_or_limit_kind(evidence: _Evidence) -> FailureKind | None:
    """The kind of an error about credit, access, a rate or a size, or None for any other."""
    status = evidence.status
    text = evidence.text
    if status == 402 and _IN_FLIGHT.search(evidence.text_and_codes):
        return "rate_limit"
    if _is_out_of_quota(evidence):
        return "quota"
    if _BAD_KEY.search(text) or (status == 401 and not _NO_ACCESS.search(text)):
        return "key"
    if status in (401, 403):
        return "forbidden"
    if _PER_MINUTE.search(text) and (status == 413 or _TOO_LARGE.search(text)):
        return "too_large"
    if status == 429 and not _TOO_LARGE.search(text):
        return "rate_limit"
    if status == 413 or _OVERFLOW.search(evidence.text_and_codes):
        return "overflow"
    return None


def _is_out_of_quota(evidence: _Evidence) -> bool:
    text = evidence.text
    if evidence.status == 402:
        return True
    if _NO_CREDIT.search(evidence.text_and_codes) and not _THINKING_BUDGET.search(text):
        return True
    if _QUOTA.search(text) and not evidence.has_delay_in_body:
        return True
    if evidence.status == 429 and _DAILY.search(text) and not _MENTIONS_MINUTES.search(text):
        return not evidence.retry_after or evidence.retry_after > _LONGEST_DAILY_WAIT
    return False


def _remaining_kind(evidence: _Evidence) -> FailureKind:
    """The kind of an error that no limit and no setting explains."""
    if not evidence.is_rejected:
        return "server"
    if _NO_MODEL.search(evidence.text_and_codes):
        return "model"
    if evidence.status == 404 and "model" in evidence.message.lower():
        return "model"
    return "server" if evidence.is_garbled else "request"


def _untried_remedies(
    text: str, request: Request, *, is_refused: bool
) -> tuple[tuple[str, Change], ...]:
    suggested = list(remedies(text, request.sampling_to_send)) if is_refused else []
    if _NO_SYSTEM_ROLE.search(text):
        suggested = [(SYSTEM, "merged")]
    return tuple(remedy for remedy in suggested if remedy not in request.changes)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and then its causes, up to ten in all."""
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name in "retry-after-ms", "x-ms-retry-after-ms":
        with suppress(LookupError, ValueError):
            milliseconds = float(headers[name])
            if 0 < milliseconds < inf:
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


def _short_message(text: str) -> str:
    in_body = _MESSAGE_IN_BODY.search(text)
    message = in_body[1] if in_body else _LITELLM_PREFIX.sub("", text)
    return " ".join(message.split())[:300].rstrip(".") or "no details"
