"""Which failures are worth another attempt, after how long, and what to say on giving up."""

from collections import Counter
from urllib.parse import urlsplit

from tenacity import RetryCallState, wait_random_exponential

from robotwars_agents.errors import ERROR_OUTPUT, Stop, Warn, option
from robotwars_agents.models.endpoint import Endpoint
from robotwars_agents.models.exchange import Failure, Request
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.routes import Route

_FIRST_CONTACT_ATTEMPTS = 3
_LONGEST_RETRY_AFTER = 120
_NOTICEABLE_WAIT = 5
_FIRST_BACK_OFF = 0.25
_MOST_ADJUSTMENTS = 300  # more than there are ways to drop the eight settings


class RetryPolicy:
    """Tenacity's `retry` and `wait` for one request."""

    def __init__(self, model: str, endpoint: Endpoint, limits: Limits, warn: Warn) -> None:
        self._model, self._endpoint, self._limits, self._warn = model, endpoint, limits, warn
        self._failures: Counter[str] = Counter()
        self.slow = 0

    def retry(self, state: RetryCallState) -> bool:
        failure = state.outcome.exception() if state.outcome else None
        if not isinstance(failure, Failure):
            return False
        self._failures[failure.kind] += 1
        self.slow += failure.is_slow
        times = self._failures[failure.kind]
        if failure.is_slow and self.slow >= self._endpoint.slow_attempts:
            return False
        match failure.kind:
            case "parameter":
                return times < _MOST_ADJUSTMENTS
            case "late":
                return self._limits.on_timeout == "stop"
            case "unreachable" if not self._endpoint.has_answered:
                return times < _FIRST_CONTACT_ATTEMPTS * len(self._endpoint.routes)
            case "rate_limit" | "server" | "unreachable":
                longest = max(self._limits.retry_for, _LONGEST_RETRY_AFTER)
                in_time = state.idle_for < self._limits.retry_for
                return in_time and (failure.retry_after or 0) <= longest
        return False

    def wait(self, state: RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        assert isinstance(failure, Failure)
        if failure.kind == "parameter":
            return 0
        seconds = (failure.retry_after or 0) + wait_random_exponential(_FIRST_BACK_OFF, 8)(state)
        if state.idle_for + seconds > _NOTICEABLE_WAIT:
            trouble = "is rate limited" if failure.kind == "rate_limit" else "is failing"
            self._warn(f"{self._model} {trouble}; waiting and trying again")
        return seconds


def giving_up(failure: Failure, request: Request, route: Route, slow: int, timeout: float) -> Stop:
    """The Stop for a failure that will not be retried, with any fix that is certain.

    `slow` is how many of the request's attempts failed slowly.
    """
    shorter = "a lower max_tokens or " * ("max_tokens" in request.sampling)
    server = urlsplit(route.deployment.api_base or "").netloc.rpartition("@")[2]
    later = f"in {failure.retry_after:.0f} s" if failure.retry_after else "later"
    problem, fix = {
        "key": ("the key was refused", f"check {route.key_source}"),
        "quota": (
            "the quota or credit is used up",
            "top up the account or raise its budget, or wait for it to reset",
        ),
        "model": (
            "the provider does not know this model",
            f"run `ollama pull {route.deployment.model.partition('/')[2]}`"
            if route.provider == "ollama_chat"
            else "check that the account or server has it, or start again with the right name",
        ),
        "overflow": (
            "the prompt does not fit the context even with no memory",
            f"give the model a larger context, or start again with {shorter}a shorter personality",
        ),
        "too_large": (
            "one request is more than the account's tokens a minute",
            "start again with a lower max_tokens, which the provider counts in advance",
        ),
        "forbidden": ("the provider did not allow the request", ""),
        "certificate": (
            "the server's certificate is not trusted",
            "if your company issued it, set SSL_CERT_FILE to a file of its CA certificates",
        ),
        "rate_limit": (
            "it is still rate limited",
            f"set rpm in the {option('models')} file, or resume {later}",
        ),
        "server": (
            f"{slow} attempts failed after a wait, and each may have been billed",
            f"if a gateway cuts slow replies, have its limit raised; or resume {later}",
        )
        if failure.is_slow and slow > 1
        else ("the provider keeps failing", f"resume {later}"),
        "open_files": (
            "this process can open no more connections",
            f"raise the limit with `ulimit -n`, or lower {option('concurrency')}",
        ),
        "unreachable": (
            f"nothing answers at {server or 'its address'}",
            "start the server, or check the address and the connection",
        ),
        "raised": ("it failed", "mend the cause and resume, or start again if its code changes"),
        "late": (
            f"{slow} attempts ran out of time" if slow > 1 else "it ran out of time",
            f"raise {option('timeout')}",
        ),
    }.get(failure.kind, ("the request was rejected", ""))
    remedy = f"--timeout {max(2 * timeout, 60):g}" if failure.kind == "late" else ""
    cause = f"{request.warrior} on {request.model}: {problem} ({failure.message})"
    reason = f"{cause}; {fix}" if fix else cause
    return Stop(reason + ERROR_OUTPUT + failure.output if failure.output else reason, remedy)
