"""Savings that reach the whole process, and so are only for one that is ours alone."""

import gc
import sys
from asyncio import AbstractEventLoop
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

# Others may fetch credentials or model details as they prepare a request.
_PREPARED_OFFLINE = ("openai/", "anthropic/")


def tune(loop: AbstractEventLoop) -> None:
    """For when the models are loaded. Neither change to LiteLLM's work alters a call."""
    if "litellm" in sys.modules:
        _price_only_once()
        loop.set_default_executor(_FewerThreads())
    gc.freeze()  # Sweeping all that LiteLLM imported would stall the calls in flight.
    gc.set_threshold(20_000)  # Most of what a call allocates lives until its reply.


def _price_only_once() -> None:
    """We price a reply by its route. LiteLLM would price it too, at five times the work."""
    from litellm.integrations.custom_logger import CustomLogger

    from robotwars_agents.models.quiet_litellm import litellm

    class AlreadyPriced(CustomLogger):
        async def async_post_call_success_deployment_hook(
            self, request_data: Any, response: Any, call_type: Any
        ) -> None:
            response._hidden_params["response_cost"] = 1  # Nobody reads it; a 0 is looked into.

    litellm.callbacks.append(AlreadyPriced())


class _FewerThreads(ThreadPoolExecutor):
    """LiteLLM prepares each request in a thread, and the trip costs a tenth of the call's CPU."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        if not _is_quick(work):
            return super().submit(work, *arguments, **options)
        done: Future[Any] = Future()
        done.set_result(work(*arguments, **options))  # An error goes straight to who awaits it.
        return done


def _is_quick(work: object) -> bool:
    match work:
        case partial(args=[partial(keywords={"acompletion": True, "model": str(model)})]):
            return model.startswith(_PREPARED_OFFLINE)
    return False
