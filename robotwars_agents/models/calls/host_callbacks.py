"""Shows each of our model calls to a host's LangChain callbacks, as the run of a chat model.

That is how usage handlers, `stream_mode="messages"`, LangSmith and Langfuse learn of a call.
"""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from robotwars_agents.errors import described
from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.exchange import Failure, Reply, Request

if TYPE_CHECKING:
    from langchain_core.callbacks import AsyncCallbackManager, AsyncCallbackManagerForLLMRun
    from langchain_core.messages.ai import UsageMetadata
    from langchain_core.outputs import LLMResult

_SERIALIZED = {"lc": 1, "type": "not_implemented", "id": ["robotwars_agents", "ModelClient"]}


class ModelCallError(Exception):
    """What a host is told of an attempt that brought no reply. It holds no key."""


@asynccontextmanager
async def chat_model_run(request: Request, route: Route) -> AsyncIterator[Callable[[Reply], None]]:
    """Reports one attempt. Give its reply to the function that this yields."""
    replies: list[Reply] = []
    callbacks = _listening_callbacks()
    if not callbacks:
        yield replies.append
        return
    run = await _start(callbacks, request, route)
    try:
        yield replies.append
    except BaseException as error:
        why = f"{error.kind}: {error.message}" if isinstance(error, Failure) else described(error)
        await run.on_llm_error(ModelCallError(why))
        raise
    await run.on_llm_end(_result(replies[0], route.model_name, f"lc_run--{run.run_id}"))


def _listening_callbacks() -> "AsyncCallbackManager | None":
    """The callbacks of the node that makes the call, or None if they have no handler."""
    if "langchain_core.runnables.config" not in sys.modules:
        return None
    from langchain_core.runnables import config

    inherited = config.var_child_runnable_config.get() or {}
    callbacks = inherited.get("callbacks")
    handlers = getattr(callbacks, "handlers", callbacks)  # Callbacks are a manager or a list.
    # Inside a run, LangChain has already gathered every handler there is.
    if callbacks is not None and not handlers:
        return None
    manager = config.get_async_callback_manager_for_config(config.ensure_config())
    return manager if manager.handlers else None


async def _start(
    callbacks: "AsyncCallbackManager", request: Request, route: Route
) -> "AsyncCallbackManagerForLLMRun":
    from langchain_core.messages import HumanMessage, SystemMessage

    model = route.model_name
    sampling = request.sampling_to_send
    metadata = {"ls_model_type": "chat", "ls_provider": route.provider, "ls_model_name": model}
    for setting in "temperature", "max_tokens", "stop":
        if setting in sampling:
            metadata[f"ls_{setting}"] = sampling[setting]
    metadata |= {"robotwars_warrior": request.warrior, "robotwars_match": request.conversation}
    callbacks.add_metadata(metadata, inherit=False)
    [run] = await callbacks.on_chat_model_start(
        dict(_SERIALIZED),
        [[SystemMessage(request.system), HumanMessage(request.prompt)]],
        name=request.model,
        invocation_params={"_type": "litellm-chat", "model": model, **sampling},
        options={},
        batch_size=1,
    )
    return run


def _result(reply: Reply, model: str, message_id: str) -> "LLMResult":
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, LLMResult

    metadata: dict[str, Any] = {
        "model_name": reply.response_model or model,
        "finish_reason": reply.finish,
        "cost_usd": reply.cost_usd,
    }
    message = AIMessage(
        reply.text,
        id=message_id,
        additional_kwargs={"reasoning_content": reply.reasoning} if reply.reasoning else {},
        response_metadata=metadata,
        usage_metadata=_usage(reply),
    )
    return LLMResult(generations=[[ChatGeneration(message=message)]], llm_output=metadata)


def _usage(reply: Reply) -> "UsageMetadata | None":
    if reply.input_tokens is None or reply.output_tokens is None:
        return None
    usage: UsageMetadata = {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    if reply.cached_tokens is not None:
        usage.setdefault("input_token_details", {})["cache_read"] = reply.cached_tokens
    if reply.cache_write_tokens is not None:
        usage.setdefault("input_token_details", {})["cache_creation"] = reply.cache_write_tokens
    if reply.reasoning_tokens is not None:
        usage["output_token_details"] = {"reasoning": reply.reasoning_tokens}
    return usage
