"""A model call as spans, in OpenTelemetry's GenAI conventions."""

from opentelemetry.trace import Span, SpanKind, Tracer

from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.exchange import InnerStep, Reply, Request, Usage
from robotwars_agents.tracing import spans

# Where the GenAI conventions name a provider differently from LiteLLM.
_PROVIDER_NAMES = {
    "azure": "azure.ai.openai",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "vertex_ai": "gcp.vertex_ai",
    "mistral": "mistral_ai",
    "xai": "x_ai",
    "ollama_chat": "ollama",
    "local": "llama.cpp",
}
_OPERATIONS = {"model": ("chat", SpanKind.CLIENT), "tool": ("execute_tool", SpanKind.INTERNAL)}


def request_attributes(request: Request, route: Route | None = None) -> spans.Attributes:
    """What a span says of a request. An agent has no route, and is sent no settings."""
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.agent.name": request.warrior,
        "gen_ai.conversation.id": request.conversation,
        "gen_ai.request.model": request.model,
        "robotwars.model": request.model,
        **spans.prompt_attributes(request.system, request.prompt),
    }
    if not route:
        return attributes
    sampling = {k.replace("stop", "stop_sequences"): v for k, v in request.sampling_to_send.items()}
    return {
        **attributes,
        "gen_ai.provider.name": _PROVIDER_NAMES.get(route.provider, route.provider),
        "gen_ai.request.model": route.model_name,
        **{f"gen_ai.request.{key}": value for key, value in sampling.items()},
    }


def reply_attributes(reply: Reply) -> spans.Attributes:
    """What a span says of a reply, apart from its usage."""
    return {
        "gen_ai.response.model": reply.response_model,
        "gen_ai.response.finish_reasons": [reply.finish],
        **spans.reply_attributes(reply.text, reply.reasoning, reply.finish),
    }


def _usage_attributes(usage: Usage) -> spans.Attributes:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.reasoning.output_tokens": usage.reasoning_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
        "robotwars.cost_usd": usage.cost_usd,
    }


def trace_usage(tracer: Tracer, span: Span, usage: Usage, started_ns: int) -> None:
    """Puts an attempt's usage on its span, and adds a child span for each of an agent's steps.

    If any step is a model call, the child spans carry the usage instead, so that it counts once.
    """
    if not any(step.kind == "model" for step in usage.inner):
        spans.annotate(span, _usage_attributes(usage))
    elif usage.cost_usd:  # A cost that the agent reported, or an estimate, belongs to no step.
        rest = round(usage.cost_usd - sum(step.cost_usd or 0 for step in usage.inner), 12)
        spans.annotate(span, {"robotwars.cost_usd": rest or None})
    for step in usage.inner:
        start = started_ns + int(step.started * 1e9)
        operation, kind = _OPERATIONS[step.kind]
        child = tracer.start_span(f"{operation} {step.name}", kind=kind, start_time=start)
        spans.annotate(child, {"gen_ai.operation.name": operation, **_step_attributes(step)})
        if step.error:
            spans.fail(child, "raised", step.error)
        child.end(start + int(step.seconds * 1e9))


def _step_attributes(step: InnerStep) -> spans.Attributes:
    if step.kind == "tool":
        return {"gen_ai.tool.name": step.name, **spans.tool_attributes(step.input, step.output)}
    said = "\n".join(filter(None, [step.output, step.tool_calls]))
    return {
        "gen_ai.provider.name": _PROVIDER_NAMES.get(step.provider or "", step.provider),
        "gen_ai.request.model": step.name,
        **_usage_attributes(Usage.model_validate(step.model_dump())),
        **spans.prompt_attributes("", step.input),
        **spans.reply_attributes(said, step.reasoning, "tool_call" if step.tool_calls else "stop"),
    }
