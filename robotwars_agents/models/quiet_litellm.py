"""LiteLLM, set up to fetch nothing, load no `.env` and print nothing.

Importing it takes seconds, so this module is imported only once a model is really needed.
"""

import logging
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_IMPORTED_BY_HOST = "litellm" in sys.modules

os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
if not _IMPORTED_BY_HOST:
    # Without keep-alive probes, a NAT drops a connection that waits in silence.
    os.environ.setdefault("AIOHTTP_SO_KEEPALIVE", "true")
    os.environ.setdefault("AIOHTTP_TCP_KEEPIDLE", "30")

import litellm  # noqa: E402
from litellm.litellm_core_utils.pattern_match_deployments import PatternMatchRouter  # noqa: E402

litellm.suppress_debug_info = True
if not _IMPORTED_BY_HOST:
    # Importing LiteLLM has just put filters on other libraries' loggers, such as asyncio's.
    for _name, _logger in list(logging.root.manager.loggerDict.items()):
        if isinstance(_logger, logging.Logger) and not _name.startswith("LiteLLM"):
            _logger.filters = [
                f for f in _logger.filters if not type(f).__module__.startswith("litellm")
            ]
if not _IMPORTED_BY_HOST and "LITELLM_LOG" not in os.environ:
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)

# This variable is private to LiteLLM, so a release that lacks it must not break every call.
_INTERNAL: ContextVar[bool] = getattr(litellm.utils, "is_internal_call", ContextVar("unused"))

__all__ = [
    "key_variable",
    "known_params",
    "litellm",
    "match_wildcards",
    "without_callbacks",
]


@contextmanager
def without_callbacks() -> Iterator[None]:
    """Skips LiteLLM's callbacks, whose one global queue breaks under two event loops."""
    token = _INTERNAL.set(True)
    try:
        yield
    finally:
        _INTERNAL.reset(token)


def match_wildcards(entries: Mapping[int, tuple[str, str]], name: str) -> dict[int, str]:
    """Asks the Router's own matcher which entries, each a pattern and a model, serve this name."""
    router = PatternMatchRouter()
    for index, (pattern, model) in entries.items():
        router.add_pattern(pattern, {"index": index, "litellm_params": {"model": model}})
    found = router.get_deployments_by_pattern(name)
    return {entry["index"]: entry["litellm_params"]["model"] for entry in found}


def known_params() -> Collection[str]:
    """The keys that LiteLLM defines for `litellm_params`."""
    return set(litellm.GenericLiteLLMParams.model_fields)


def key_variable(provider: str) -> str | None:
    """The key's variable for a provider that LiteLLM routes from a table rather than by code."""
    known = litellm.JSONProviderRegistry.get(provider)
    return known.api_key_env if known else None
