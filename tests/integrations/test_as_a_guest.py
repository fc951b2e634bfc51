"""What a host program may expect of a library."""

import json
import sys
from pathlib import Path

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from robotwars_agents import match_graph
from tests.integrations.test_match_graph import WAYS
from tests.support.players import Scripted

IMPORTED = """
import sys
before = set(sys.modules)
import robotwars_agents
packages = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*packages - sys.stdlib_module_names)
"""


def leaves_nothing_behind(rwars, model, rounds):
    done = rwars.program(sys.executable, Path(__file__).with_name("good_guest.py"), model, rounds)
    assert (done.code, done.err) == (0, "")
    statuses, logged, logging_is_the_same, held = json.loads(done.out)
    assert (statuses, logged, logging_is_the_same) == (["finished"], [], True)
    assert all(last <= first for first, last in zip(held[0], held[-1], strict=True)), held
    assert [path.name for path in rwars.cwd.iterdir()] == ["team"]


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openai/m", "anthropic/m"])
def test_it_prints_writes_logs_and_leaks_nothing(rwars, match, provider, model):
    provider.keep_connections_open()
    rwars.env |= {"ANTHROPIC_API_BASE": provider.url, "ANTHROPIC_API_KEY": provider.key}
    leaves_nothing_behind(rwars, model, 5)


def test_importing_it_imports_nothing_else(rwars):
    assert rwars.program(sys.executable, "-c", IMPORTED).out == "robotwars_agents\n"


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "batch", "subgraph"])
def test_a_graphs_spans_nest_under_the_hosts(way, monkeypatch, caplog):
    provider, kept = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # The setter works only once.
    tracer = provider.get_tracer("host")

    def own_span(messages):
        with tracer.start_as_current_span("inside"):
            return "STAY"

    graph = match_graph({"mine": Scripted(script=own_span), "it": "bot:idle"}, max_turns=2)
    with tracer.start_as_current_span("host"):
        WAYS[way](graph, {})
    spans = {span.context.span_id: span for span in kept.get_finished_spans()}
    chain = [span for span in spans.values() if span.name == "inside"][-1:]
    while chain[-1].parent:
        chain.append(spans[chain[-1].parent.span_id])
    assert [span.name for span in chain] == [
        *(
            "inside",
            "chat agent:Scripted",
            "invoke_agent mine",
            "turn 2",
            "match robotwars",
            "host",
        )
    ]
    assert chain[-2].attributes["robotwars.status"] == "finished" and not caplog.records
