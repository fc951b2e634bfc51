"""Which failures are worth another attempt, after how long, and what to say on giving up."""

from collections import Counter
from urllib.parse import urlsplit

from tenacity import RetryCallState, wait_random_exponential

from robotwars_agents.errors import ERROR_OUTPUT, Stop, Warn, option
from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.exchange import Failure, Request
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.waits import WAITS

_SLOW_ATTEMPTS = 3  # Few, since a provider may bill a reply that never arrived.
_FIRST_CONTACT_ATTEMPTS = 3  # for each route of a model that has never answered
_FIRST_AGENT_ATTEMPTS = 5  # An agent that has never answered is more likely broken than unlucky.
_LONGEST_RETRY_AFTER = 120  # in seconds
_MOST_ADJUSTMENTS = 300  # more than there are ways to drop the eight settings


class RetryPolicy:
    """Tenacity's `retry` and `wait` for one request."""

    def __init__(self, model: str, pool: ModelPool, warn: Warn) -> None:
        self._model = model
        self._pool = pool
        self._limits = pool.limits
        self._warn = warn
        self._failures: Counter[str] = Counter()  # by kind
        self.slow_failures = 0

    def retry(self, state: RetryCallState) -> bool:
        failure = state.outcome.exception() if state.outcome else None
        if not isinstance(failure, Failure):
            return False
        self._failures[failure.kind] += 1
        times = self._failures[failure.kind]
        if failure.is_slow:
            self.slow_failures += 1
            if self.slow_failures >= _SLOW_ATTEMPTS:
                return False
        endpoint = self._pool.endpoints.get(self._model)
        has_answered = self._model in self._pool.answered
        match failure.kind:
            case "parameter":
                return times < _MOST_ADJUSTMENTS
            case "late":
                return self._limits.on_timeout == "stop"
            case "unreachable" if not has_answered:
                routes = len(endpoint.routes) if endpoint else 1
                return times < _FIRST_CONTACT_ATTEMPTS * routes
            case "raised" if not has_answered and times >= _FIRST_AGENT_ATTEMPTS:
                return False
            case "rate_limit" | "server" | "unreachable" | "raised":
                longest = max(self._limits.retry_for, _LONGEST_RETRY_AFTER)
                in_time = state.idle_for < self._limits.retry_for
                return in_time and (failure.retry_after or 0) <= longest
        return False

    def wait(self, state: RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        assert isinstance(failure, Failure)
        if failure.kind == "parameter":
            return 0
        back_off = wait_random_exponential(multiplier=WAITS.first_back_off, max=8)
        seconds = (failure.retry_after or 0) + back_off(state)
        if failure.kind == "raised":  # A cap may end the run before the failures do.
            self._warn(f"{self._model} failed ({failure.message}); trying again")
        elif state.idle_for + seconds > WAITS.noticeable_retries:
            trouble = "is rate limited" if failure.kind == "rate_limit" else "is failing"
            self._warn(f"{self._model} {trouble}; waiting and trying again")
        return seconds


def giving_up(
    failure: Failure, request: Request, route: Route | None, slow: int, timeout: float
) -> Stop:
    """The Stop for a failure that will not be retried, with any fix that is certain.

    `slow` is how many of the request's attempts failed slowly. An agent has no route.
    """
    remedy = ""
    if failure.kind == "late":
        problem = f"{slow} attempts ran out of time" if slow > 1 else "it ran out of time"
        fix = f"raise {option('timeout')}"
        remedy = f"--timeout {max(2 * timeout, 60):g}"
    elif route and failure.kind != "raised":
        problem, fix = _provider_trouble(failure, request, route, slow)
    else:
        problem = "it failed" if failure.kind == "raised" else "its last model call failed"
        fix = "mend the cause and resume, or start again if its file changes"
    cause = f"{request.who}: {problem} ({failure.message})"
    reason = f"{cause}; {fix}" if fix else cause
    if failure.output:
        reason += ERROR_OUTPUT + failure.output
    return Stop(reason, remedy)


def _provider_trouble(
    failure: Failure, request: Request, route: Route, slow: int
) -> tuple[str, str]:
    """The problem in plain words, and its fix."""
    shorter = "a lower max_tokens or " if "max_tokens" in request.sampling else ""
    server = urlsplit(route.deployment.api_base or "").netloc.rpartition("@")[2]
    later = f"in {failure.retry_after:.0f} s" if failure.retry_after else "later"
    if failure.kind == "server" and failure.is_slow and slow > 1:
        return (
            f"{slow} attempts failed after a wait, and each may have been billed",
            f"if a gateway cuts slow replies, have its limit raised; or resume {later}",
        )
    if route.provider == "ollama_chat":
        get_the_model = f"run `ollama pull {route.deployment.model.partition('/')[2]}`"
    else:
        get_the_model = (
            "check that the account or server has it, or start again with the right name"
        )
    by_kind = {
        "key": ("the key was refused", f"check {route.key_source}"),
        "quota": (
            "the quota or credit is used up",
            "top up the account or raise its budget, or wait for it to reset",
        ),
        "model": ("the provider does not know this model", get_the_model),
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
        "server": ("the provider keeps failing", f"resume {later}"),
        "open_files": (
            "this process can open no more connections",
            f"raise the limit with `ulimit -n`, or lower {option('concurrency')}",
        ),
        "unreachable": (
            f"nothing answers at {server or 'its address'}",
            "start the server, or check the address and the connection",
        ),
    }
    return by_kind.get(failure.kind, ("the request was rejected", ""))
