"""Which trace a match is in when a host program plays it. docs/tracing.md has the table."""

from pathlib import Path

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from robotwars_agents import match_graph, play
from tests.integrations.test_match_graph import PEACE, parent_of
from tests.support import records


def by_play():
    return play(PEACE, max_turns=1, out="out").out


def by_a_graph():
    graph = match_graph(PEACE, max_turns=1, records="out")
    return graph.invoke({})["result"]["out"]


def by_a_subgraph():
    graph = parent_of(match_graph(PEACE, max_turns=1, records="out"))
    return graph.invoke({"seed": 1})["result"]["out"]


@pytest.mark.parametrize("play_a_match", [by_play, by_a_graph, by_a_subgraph])
@pytest.mark.parametrize("has_host_span", [True, False])
def test_a_hosts_provider_chooses_the_trace_and_the_matchs_id_is_an_attribute(
    play_a_match, has_host_span, home, monkeypatch
):
    exported = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exported))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # The setter works only once.
    host = provider.get_tracer("host").start_span("host") if has_host_span else trace.INVALID_SPAN

    with trace.use_span(host):
        folder = play_a_match()

    match_id = records.lines(folder)[0]["id"]
    spans = exported.get_finished_spans()
    [match] = [span for span in spans if span.name == "match robotwars"]
    assert {span.context.trace_id for span in spans} == {match.context.trace_id}
    assert match.context.trace_id != int(match_id, 16)
    assert match.attributes["gen_ai.conversation.id"] == match_id
    assert not Path(folder, "trace.jsonl").exists()
    if has_host_span:
        assert match.parent == host.get_span_context()
        assert match.context.trace_id == host.get_span_context().trace_id
    else:
        assert match.parent is None
