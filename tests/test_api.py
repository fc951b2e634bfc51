import asyncio
import json

import pytest

from robotwars_agents import InputError, aplay, play
from tests.support import records

HOST = """
import asyncio
import json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from robotwars_agents import play

play("team", max_turns=1)
assert isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)

provider, kept = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(kept))
trace.set_tracer_provider(provider)
with provider.get_tracer("host").start_as_current_span("host"):
    play("team", max_turns=1)
names = {span.context.span_id: span.name for span in kept.get_finished_spans()}
print(json.dumps({s.name: s.parent and names[s.parent.span_id] for s in kept.get_finished_spans()}))
"""


def test_as_a_library_it_uses_the_hosts_tracer_and_prints_and_writes_nothing(rwars, match, home):
    done = rwars.python(HOST)
    assert done.err == ""
    parents = json.loads(done.out)
    assert (parents["match robotwars"], parents["invoke_agent ann"]) == ("host", "turn 1")
    assert parents["chat openai/gpt-4o-mini"].startswith("invoke_agent")
    assert [path.name for path in home.iterdir()] == ["team"]


def test_play_agrees_with_the_command(rwars):
    result = play(["bot:sniper", "bot:idle"], seed=7, max_turns=50, width=4)
    flags = "--seed", 7, "--max-turns", 50, "--width", 4, "--json"
    printed = rwars("run", "-w", "bot:sniper", "-w", "bot:idle", *flags).json
    assert (result.winner, result.turns) == (printed["winner"], printed["turns"])
    assert (result.players["sniper"].score, result.out) == (1, None)


def test_play_works_inside_a_running_event_loop():
    async def notebook():
        return play(["bot:sniper", "bot:idle"], seed=7), await aplay(
            ["bot:sniper", "bot:idle"], seed=7
        )

    waited, awaited = asyncio.run(notebook())
    assert waited == awaited and waited.winner == "sniper"


def test_called_again_with_the_same_out_it_carries_on(match, provider):
    entrants = {"mine": "team/ann.md", "rival": "bot:idle"}
    stopped = play(entrants, max_turns=5, max_calls=2, out="out")
    assert (stopped.status, stopped.reason) == ("stopped", "the cap of 2 calls is reached")
    result = play(entrants, max_turns=5, out="out")
    assert (result.status, result.seed, len(provider.calls)) == ("finished", stopped.seed, 5)
    stored = records.lines("out")
    assert play(entrants, max_turns=5, out="out") == result
    with pytest.raises(InputError, match="holds a different match"):
        play(entrants, max_turns=6, out="out")
    assert records.lines("out") == stored


@pytest.mark.parametrize(
    ("entrants", "options", "problem"),
    [
        (["bot:idle"] * 2, {"max_turn": 5}, "no setting 'max_turn'"),
        (["bot:idle"] * 2, {"seed": "7"}, "whole number"),
        (["bot:idle", 7], {}, "an entrant is a string or a path"),
        ({1: "bot:idle", 2: "bot:idle"}, {}, "an id is a string"),
    ],
)
def test_bad_input_raises(entrants, options, problem):
    with pytest.raises(InputError, match=problem):
        play(entrants, **options)
