"""Spans in the GenAI conventions. The names are spelled out: the SDK's constants are deprecated."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer

from robotwars_agents.files.paths import shareable

Attributes = Mapping[str, str | int | float | bool | list[str] | None]

SCOPE = "robotwars_agents"
TRACE_FILE = "trace.jsonl"

# Gives the tracer for one match, from the match's id and what writes its trace file.
Tracing = Callable[[str, Callable[[bytes], None]], AbstractContextManager[Tracer]]


def host_tracing(trace_id: str, write: object) -> AbstractContextManager[Tracer]:
    """The Tracing used inside a host program: spans go wherever its provider sends them."""
    return nullcontext(trace.get_tracer(SCOPE))


def captures_content() -> bool:
    """Whether spans may hold prompts and the words of models."""
    switch = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return switch.strip().lower() not in ("false", "0", "no_content", "event_only")


@contextmanager
def span(
    tracer: Tracer,
    name: str,
    attributes: Attributes,
    *,
    parent: Context | None = None,
    kind: SpanKind = SpanKind.INTERNAL,
) -> Iterator[Span]:
    """Opens a span, and makes it the current one inside the block."""
    # Exceptions are not recorded: their chains hold providers' own words, which can quote a key.
    opened = tracer.start_span(name, parent, kind, _without_none(attributes))
    token = context.attach(trace.set_span_in_context(opened))
    try:
        yield opened
    finally:
        context.detach(token)
        opened.end()


def annotate(span: Span, attributes: Attributes) -> None:
    """Sets attributes on a span, skipping any whose value is None."""
    span.set_attributes(_without_none(attributes))


def _without_none(attributes: Attributes) -> dict[str, Any]:
    return {key: value for key, value in attributes.items() if value is not None}


def fail(span: Span, kind: str, message: str) -> None:
    """Marks a span as failed."""
    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR, shareable(message))


def prompt_attributes(system: str, prompt: str) -> Attributes:
    """A prompt as span attributes, unless the user has turned content off."""
    if not captures_content():
        return {}
    # JSON strings, since Phoenix shows messages in no other form.
    return {
        "gen_ai.system_instructions": json.dumps([_part("text", system)]),
        "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [_part("text", prompt)]}]),
    }


def reply_attributes(text: str, reasoning: str | None, finish: str) -> Attributes:
    """A reply as span attributes, unless the user has turned content off."""
    if not captures_content():
        return {}
    parts = []
    if reasoning:
        parts.append(_part("reasoning", reasoning))
    parts.append(_part("text", text))
    message = {"role": "assistant", "parts": parts, "finish_reason": finish}
    return {"gen_ai.output.messages": json.dumps([message])}


def tool_attributes(arguments: str, result: str) -> Attributes:
    """A tool call as span attributes, unless the user has turned content off."""
    if not captures_content():
        return {}
    return {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}


def _part(kind: str, content: str) -> dict[str, str]:
    return {"type": kind, "content": content}
