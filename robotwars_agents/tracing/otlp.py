"""A span as an OTLP JSON export request.

The SDK's way there, through protobuf, costs ten times as much. A test holds the two equal.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan
from pydantic_core import to_json

from robotwars_agents.files.text import encodable

_PARENT_IS_LOCAL = 0x100


def export_request(span: ReadableSpan, resource: list[Any]) -> bytes:
    """One span as a line of OTLP JSON. `resource` is its resource's `attributes`."""
    status = {
        "message": encodable(span.status.description or ""),
        "code": span.status.status_code.value,
    }
    fields = {
        "traceId": f"{span.context.trace_id:032x}",
        "spanId": f"{span.context.span_id:016x}",
        "name": encodable(span.name),
        "kind": span.kind.value + 1,
        "startTimeUnixNano": str(span.start_time),
        "endTimeUnixNano": str(span.end_time),
        "attributes": attributes(span.attributes or {}),
        "status": {key: value for key, value in status.items() if value},
        "flags": _PARENT_IS_LOCAL,
    }
    if span.parent:
        fields["parentSpanId"] = f"{span.parent.span_id:016x}"
    if span.dropped_attributes:
        fields["droppedAttributesCount"] = span.dropped_attributes
    scope = {"name": span.instrumentation_scope.name} if span.instrumentation_scope else {}
    scopes = [{"scope": scope, "spans": [fields]}]
    request = {"resourceSpans": [{"resource": {"attributes": resource}, "scopeSpans": scopes}]}
    return to_json(request, ensure_ascii=True)


def attributes(pairs: Mapping[str, Any]) -> list[Any]:
    """Attributes as OTLP's list of keys and typed values."""
    return [{"key": encodable(key), "value": _value(value)} for key, value in pairs.items()]


def _value(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        return {"stringValue": encodable(value)}
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, Sequence):
        return {"arrayValue": {"values": list(map(_value, value))}}
    return {"doubleValue": value}
