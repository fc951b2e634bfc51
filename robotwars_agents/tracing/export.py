"""Where the command line's spans go: a file, and any collector that the OTEL_* variables name."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    SpanExporter,
    SpanExportResult,
)
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Tracer
from pydantic_core import to_json

from robotwars_agents.errors import InputError, Warn
from robotwars_agents.files.text import counted, encodable
from robotwars_agents.proxies import bypass_proxy_for_loopback
from robotwars_agents.tracing.spans import SCOPE, TRACE_FILE

# The default queue of 2,048 drops spans in a burst. A larger limit costs nothing unused.
_QUEUE_SIZE = 2**31 - 1
# Keeps a batch of long prompts under the 4 MB that gRPC servers accept.
_BATCH_SIZE = 64
# The trace of the match that the current task is playing.
_TRACE_ID: ContextVar[int] = ContextVar("trace_id")
# OTLP's flags for a span whose parent is known not to be remote.
_PARENT_IS_LOCAL = 0x100


class TraceExporter:
    """Exports spans through a tracer provider of its own, and leaves the global one alone."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._files = _TraceFiles(warn)
        try:
            self._collector = _named_collector()
            resource = Resource.create({SERVICE_NAME: "robotwars-agents"})
            self._provider = TracerProvider(
                ALWAYS_ON,
                resource.merge(OTELResourceDetector().detect()),
                shutdown_on_exit=False,
                id_generator=_OneTracePerMatch(),
            )
        except Exception as error:  # The SDK has no one class for a setting that it rejects.
            raise InputError(f"an OTEL_* variable is wrong: {error}; correct or unset it") from None
        self._provider.add_span_processor(self._files)
        if self._collector:
            batches = BatchSpanProcessor(
                self._collector,
                max_queue_size=_QUEUE_SIZE,
                schedule_delay_millis=1000,
                max_export_batch_size=_BATCH_SIZE,
            )
            self._provider.add_span_processor(batches)

    @contextmanager
    def tracer(self, trace_id: str, write: Callable[[bytes], None]) -> Iterator[Tracer]:
        """A tracer for one match. Each span is also passed to `write`, as a line of OTLP JSON."""
        number = int(trace_id, 16)
        self._files.writers[number] = write
        token = _TRACE_ID.set(number)
        try:
            yield self._provider.get_tracer(SCOPE)
        finally:
            _TRACE_ID.reset(token)
            del self._files.writers[number]

    def close(self) -> None:
        """Waits for the collector to take every span, and warns of any that it did not."""
        if self._collector:
            self._collector.closing = True
        self._provider.force_flush()  # Unlike shutdown, it has no deadline for dropping spans.
        self._provider.shutdown()
        if self._collector and self._collector.refused:
            self._warn(
                f"{counted(self._collector.refused, 'span')} did not reach the collector, but "
                f"{TRACE_FILE} has the whole trace; check OTEL_EXPORTER_OTLP_ENDPOINT"
            )


class _OneTracePerMatch(RandomIdGenerator):
    """Gives every span of a match the same trace id, even after a resume."""

    def generate_trace_id(self) -> int:
        return _TRACE_ID.get()


class _TraceFiles(SpanProcessor):
    """Encodes each span as it ends, and hands it to the writer for its match."""

    def __init__(self, warn: Warn) -> None:
        self.writers: dict[int, Callable[[bytes], None]] = {}
        self._resource: list[object] = []
        self._warn = warn

    def on_end(self, span: ReadableSpan) -> None:
        if not self._resource:  # Every span has the same one, so it is encoded once.
            self._resource = attributes(span.resource.attributes)
        try:
            self.writers[span.context.trace_id](export_request(span, self._resource))
        except OSError as error:
            self._warn(f"{TRACE_FILE} is incomplete: {error.strerror}")

    def force_flush(self, timeout_millis: int = 0) -> bool:
        return True


class _Collector(SpanExporter):
    """Counts what does not arrive, and keeps a dead collector from holding up the exit."""

    def __init__(self, exporter: SpanExporter) -> None:
        self._exporter = exporter
        self._given_up = False
        self.closing = False
        self.refused = 0

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        if not self._given_up and self._exporter.export(spans) is SpanExportResult.SUCCESS:
            return SpanExportResult.SUCCESS
        self._given_up = self.closing
        self.refused += len(spans)
        return SpanExportResult.FAILURE

    def shutdown(self) -> None:
        self._exporter.shutdown()


def _otlp_setting(name: str) -> str | None:
    """The value of the OTLP variable for traces, or else of the general one."""
    for_traces = os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}")
    return for_traces or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}")


def _named_collector() -> _Collector | None:
    """The collector that the OTEL_* variables ask for, if they ask for one."""
    exporters = os.environ.get("OTEL_TRACES_EXPORTER")
    endpoint = _otlp_setting("ENDPOINT")
    wants_otlp = "otlp" in exporters if exporters else bool(endpoint)
    if not wants_otlp:
        return None
    bypass_proxy_for_loopback(endpoint)
    # The exporter's log of retries would print over the live board. `close` sums up the failures.
    logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)
    if _otlp_setting("PROTOCOL") == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as grpc

        return _Collector(grpc.OTLPSpanExporter())
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as http

    return _Collector(http.OTLPSpanExporter())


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
        "kind": span.kind.value + 1,  # OTLP keeps 0 for a kind that is not specified.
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
    return [{"key": encodable(key), "value": _typed_value(value)} for key, value in pairs.items()]


def _typed_value(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        return {"stringValue": encodable(value)}
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, Sequence):
        return {"arrayValue": {"values": list(map(_typed_value, value))}}
    return {"doubleValue": value}
