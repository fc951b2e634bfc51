"""LiteLLM, set up to fetch nothing, load no `.env` and print nothing.

Importing it takes seconds, so this module is imported only once a model is really needed.
"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_THE_HOSTS = "litellm" in sys.modules

os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")

import litellm  # noqa: E402

litellm.suppress_debug_info = True
if not _IS_THE_HOSTS:  # It has just put filters on other libraries' loggers, such as asyncio's.
    for _name, _logger in list(logging.root.manager.loggerDict.items()):
        if isinstance(_logger, logging.Logger) and not _name.startswith("LiteLLM"):
            _logger.filters = [
                f for f in _logger.filters if not type(f).__module__.startswith("litellm")
            ]
if not (_IS_THE_HOSTS or "LITELLM_LOG" in os.environ):
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)

# This variable is private to LiteLLM, so a release that lacks it must not break every call.
_INTERNAL: ContextVar[bool] = getattr(litellm.utils, "is_internal_call", ContextVar("unused"))

__all__ = ["litellm", "without_callbacks"]


@contextmanager
def without_callbacks() -> Iterator[None]:
    """Skips LiteLLM's callbacks, whose one global queue breaks under two event loops."""
    token = _INTERNAL.set(True)
    try:
        yield
    finally:
        _INTERNAL.reset(token)
