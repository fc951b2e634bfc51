import json
import re
import threading
from base64 import b64decode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import SpanKind

from robotwars_agents.match.record import FileRecord
from robotwars_agents.tracing import spans as tracing
from robotwars_agents.tracing.export import TraceExporter, attributes, export_request
from tests.support import records
from tests.support.provider import Say, error


def span_ids(request):
    scopes = [scope for resource in request.resource_spans for scope in resource.scope_spans]
    return [span.span_id.hex() for scope in scopes for span in scope.spans]


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.open.wait(60)
            body = self.rfile.read(int(self.headers["content-length"]))
            server.received += span_ids(otlp.ExportTraceServiceRequest.FromString(body))
            server.requests.add((self.path, self.headers["x-team"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.requests, server.open = [], set(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.open.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_one_trace_holds_the_match_its_turns_decisions_calls_and_steps(rwars, match):
    rwars(*match("-w", "bot:idle", turns=2))
    spans = records.spans("out")
    kinds = {span["spanId"]: span["name"].split()[0] for span in spans}
    assert Counter((kinds.get(s.get("parentSpanId")), kinds[s["spanId"]]) for s in spans) == {
        (None, "match"): 1,
        ("match", "turn"): 2,
        ("turn", "invoke_agent"): 8,
        ("invoke_agent", "chat"): 6,
        ("turn", "engine"): 2,
    }
    assert {span["traceId"] for span in spans} == {records.lines("out")[0]["id"]}
    assert all(re.fullmatch("[0-9a-f]{16}", span["spanId"]) for span in spans)


@pytest.fixture
def one_turn(once, rwars, match, provider):
    """A turn's calls. Ann's reply is valid, bob's is not, and cy's first call fails."""

    def make():
        def script(call):
            if call.warrior == "cy" and [c.warrior for c in provider.calls].count("cy") == 1:
                return error(500, "oops")
            return Say("stay", reasoning="Hmm.") if call.warrior == "ann" else "dance"

        provider.script = script
        rwars(*match(turns=1))
        return provider.calls

    return once(make)


def span_of(warrior, name):
    """Its attributes."""
    spans = records.spans("out")
    named = {(s["name"], s["attributes"].get("gen_ai.agent.name")): s["attributes"] for s in spans}
    return named[name, warrior]


def test_a_calls_span_carries_the_prompt_and_the_reply(one_turn):
    chat = span_of("ann", "chat openai/gpt-4o-mini")
    [call] = [call for call in one_turn if call.warrior == "ann"]
    assert json.loads(chat["gen_ai.system_instructions"])[0]["content"] == call.system
    assert json.loads(chat["gen_ai.input.messages"])[-1]["parts"][0]["content"] == call.report
    assert json.loads(chat["gen_ai.output.messages"])[0]["parts"] == [
        {"type": "reasoning", "content": "Hmm."},
        {"type": "text", "content": "stay"},
    ]


def test_a_calls_span_carries_the_provider_the_tokens_and_the_cost(one_turn):
    chat = span_of("ann", "chat openai/gpt-4o-mini")
    assert (chat["gen_ai.operation.name"], chat["gen_ai.provider.name"]) == ("chat", "openai")
    assert (chat["gen_ai.usage.input_tokens"], chat["gen_ai.usage.output_tokens"]) == ("100", "10")
    assert chat["robotwars.cost_usd"] == pytest.approx(21e-6)


def test_a_decisions_span_carries_the_action_or_why_it_is_invalid(one_turn):
    assert span_of("ann", "invoke_agent ann")["robotwars.action"] == "STAY"
    assert span_of("bob", "invoke_agent bob")["robotwars.invalid"] == "unparsable"


def test_a_failed_calls_span_carries_the_error(one_turn):
    spans = records.spans("out")
    failed = [s for s in spans if "error.type" in s["attributes"]]
    assert [span["status"] for span in failed] == [{"code": 2, "message": "oops"}]


def test_the_files_encoding_is_the_sdks_own():
    provider, kept = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    tracer = provider.get_tracer("ours")
    facts = {"s": "zoë", "i": -(2**63) + 1, "f": 0.5, "b": True, "l": ["a", "b"], "none": None}
    with (
        tracing.span(tracer, "outer", {"i": 0}),
        tracing.span(tracer, "in", facts, kind=SpanKind.CLIENT) as inner,
    ):
        tracing.fail(inner, "kind", "why")
    for each in kept.get_finished_spans():
        theirs = MessageToDict(encode_spans([each]), use_integers_for_enums=True)
        fields = theirs["resourceSpans"][0]["scopeSpans"][0]["spans"][0]
        for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:  # OTLP has these in hex.
            fields[key] = b64decode(fields[key]).hex()
        assert json.loads(export_request(each, attributes(each.resource.attributes))) == theirs


def test_the_standard_switch_turns_message_content_off(rwars, match, provider):
    rwars.env["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "false"
    provider.script = lambda call: Say("private words", reasoning="private thoughts")
    rwars(*match(turns=2))
    trace = Path("out/trace.jsonl").read_text()
    assert "gen_ai.usage.input_tokens" in trace
    assert "private" not in trace and "You are" not in trace


def test_a_collector_gets_every_span_over_http(rwars, match, collector):
    rwars.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url
    rwars.env["OTEL_EXPORTER_OTLP_HEADERS"] = "x-team=red"
    rwars(*match())
    assert collector.received == [span["spanId"] for span in records.spans("out")]
    assert collector.requests == {("/v1/traces", "red")}


def test_a_collector_gets_every_span_over_grpc(rwars):
    received = []

    class Service(otlp_grpc.TraceServiceServicer):
        def Export(self, request, context):
            received.extend(span_ids(request))
            return otlp.ExportTraceServiceResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    otlp_grpc.add_TraceServiceServicer_to_server(Service(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    rwars.env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = f"http://127.0.0.1:{port}"
    rwars.env["OTEL_EXPORTER_OTLP_PROTOCOL"] = "grpc"
    rwars("run", "-w", "bot:idle", "-w", "bot:idle", "--max-turns", 3, "--out", "out")
    server.stop(0)
    assert received == [span["spanId"] for span in records.spans("out")]


@pytest.mark.slow
def test_a_burst_that_outruns_the_collector_loses_no_span(collector, home, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "60")
    collector.open.clear()
    record, export = FileRecord(home), TraceExporter(pytest.fail)
    with record.writing(), closing(export), export.tracer("ab" * 16, record.write_trace) as tracer:
        for _ in range(10_000):
            tracer.start_span("burst").end()
        collector.open.set()
    assert len(collector.received) == len(records.spans(home)) == 10_000


def test_text_that_no_encoder_takes_still_leaves_a_trace(rwars):
    rwars.env["OTEL_RESOURCE_ATTRIBUTES"] = "caf\udce9=caf\udce9"
    assert (
        rwars("run", "-w", "bot:idle", "-w", "bot:idle", "--max-turns", 1, "--out", "o").code == 0
    )
    assert len(records.spans("o")) == 5


def test_a_dead_collector_costs_one_warning(rwars, match, closed_port):
    rwars.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{closed_port}"
    rwars.env["OTEL_EXPORTER_OTLP_TIMEOUT"] = "1"
    done = rwars(*match())
    [warning] = done.lines("warning")
    assert done.code == 0 and f"{len(records.spans('out'))} spans did not reach" in warning


@pytest.mark.parametrize("name", ["OTEL_ATTRIBUTE_COUNT_LIMIT", "OTEL_EXPORTER_OTLP_COMPRESSION"])
def test_a_malformed_variable_is_named(rwars, closed_port, name):
    rwars.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{closed_port}"
    rwars.env |= {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", name: "lots"}
    done = rwars("run", "-w", "bot:idle", "-w", "bot:idle")
    assert done.code == 2 and name in done.lines("error")[0]


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "openai/unpriced"])
def test_the_matchs_span_has_the_scores_and_any_known_total_cost(rwars, match, model):
    players = rwars(*match("--model", model, "-w", "bot:idle")).json["players"]
    [facts] = [s["attributes"] for s in records.spans("out") if s["name"] == "match robotwars"]
    assert json.loads(facts["robotwars.scores"]) == {p: players[p]["score"] for p in players}
    costs = [each["cost_usd"] for each in players.values()]
    total = None if "unpriced" in model else pytest.approx(sum(costs))
    assert facts.get("robotwars.total_cost_usd") == total
