"""Where the command line's spans go: a file, and any collector that the OTEL_* variables name."""

import logging
import os
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    SimpleSpanProcessor,
    SpanExporter,
    SpanExportResult,
)
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Tracer

from robotwars_agents.errors import Warn
from robotwars_agents.files.json_lines import Appender
from robotwars_agents.tracing.spans import SCOPE

TRACE_FILE = "trace.jsonl"

# The default queue of 2,048 drops spans in a burst. This one only costs what it holds.
_QUEUE_SIZE = 2**31 - 1
# Keeps a batch of long prompts under the 4 MB that gRPC servers accept.
_BATCH_SIZE = 64


@contextmanager
def exporting_tracer(folder: Path, trace_id: str, warn: Warn) -> Iterator[Tracer]:
    """A tracer on a provider of its own, which is never made the global one."""
    resource = Resource.create({SERVICE_NAME: "robotwars-agents"})
    provider = TracerProvider(
        ALWAYS_ON,
        resource.merge(OTELResourceDetector().detect()),
        shutdown_on_exit=False,
        id_generator=_OneTrace(trace_id),
    )
    file = _TraceFile(folder / TRACE_FILE)
    provider.add_span_processor(SimpleSpanProcessor(file))
    if collector := _named_collector():
        provider.add_span_processor(
            BatchSpanProcessor(collector, _QUEUE_SIZE, 1000, max_export_batch_size=_BATCH_SIZE)
        )
    try:
        yield provider.get_tracer(SCOPE)
    finally:
        if collector:
            collector.closing = True
        provider.force_flush()  # Unlike shutdown, this has no deadline after which it drops spans.
        provider.shutdown()
        if file.failure:
            warn(f"{folder / TRACE_FILE} is incomplete: {file.failure.strerror}")
        if collector and collector.refused:
            warn(
                f"{collector.refused} spans did not reach the collector, but are in {TRACE_FILE}; "
                "check OTEL_EXPORTER_OTLP_ENDPOINT"
            )


class _OneTrace(RandomIdGenerator):
    """Keeps a match in one trace however often it is resumed."""

    def __init__(self, trace_id: str) -> None:
        self._trace_id = int(trace_id, 16)

    def generate_trace_id(self) -> int:
        return self._trace_id


class _TraceFile(SpanExporter):
    """OTLP JSON, one export request a line, written as each span ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: Appender | None = None
        self.failure: OSError | None = None

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        request = MessageToDict(encode_spans(spans), use_integers_for_enums=True)
        for resource in request["resourceSpans"]:
            for span in (span for scope in resource["scopeSpans"] for span in scope["spans"]):
                # OTLP departs from protobuf's JSON here: ids are hex, not base64.
                for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                    span[key] = b64decode(span[key]).hex()
        try:
            self._lines = self._lines or Appender(self._path)
            self._lines.append(request)
        except OSError as error:
            self.failure = error
            return SpanExportResult.FAILURE
        return SpanExportResult.SUCCESS

    def shutdown(self) -> None:
        if self._lines:
            self._lines.close()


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


def _named_collector() -> _Collector | None:
    def setting(name: str) -> str | None:
        env = os.environ
        return env.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or env.get(f"OTEL_EXPORTER_OTLP_{name}")

    chosen = os.environ.get("OTEL_TRACES_EXPORTER")
    if not ("otlp" in chosen if chosen else setting("ENDPOINT")):
        return None
    # Its log of every retry would scribble over the board; failures are summed up at the end.
    logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)
    if setting("PROTOCOL") == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as grpc

        return _Collector(grpc.OTLPSpanExporter())
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as http

    return _Collector(http.OTLPSpanExporter())
