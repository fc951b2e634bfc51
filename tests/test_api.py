import asyncio
import json
import re
import sys
from dataclasses import asdict

import pytest

import robotwars_agents
from robotwars_agents import InputError, acompare, aevaluate, aplay, compare, evaluate, play
from robotwars_agents.games import GAMES
from robotwars_agents.options import GameSettings
from tests.support import records
from tests.support.shared import ROOT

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


@pytest.fixture
def host(once, rwars, match):
    return once(lambda: rwars.python(HOST))


def test_as_a_library_it_uses_the_hosts_tracer(host):
    parents = json.loads(host.out)
    assert (parents["match robotwars"], parents["invoke_agent ann"]) == ("host", "turn 1")
    assert parents["chat openai/gpt-4o-mini"].startswith("invoke_agent")


def test_as_a_library_it_prints_and_writes_nothing(host, home):
    assert host.err == ""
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
    result = play(entrants, max_turns=5, max_calls=5, out="out")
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


def test_the_awaited_twins_agree_and_the_result_types_are_exported():
    async def both():
        return await asyncio.gather(aevaluate("bot:hunter", **many), acompare(*sides, **test))

    many, sides = {"matches": 3}, ("bot:idle", "bot:ghost")
    test = {"seed": 1, "max_pairs": 3, "max_turns": 5}
    evaluation, comparison = asyncio.run(both())
    assert (evaluation, comparison) == (evaluate("bot:hunter", **many), compare(*sides, **test))
    results = {
        "Evaluation": evaluation,
        "Comparison": comparison,
        "Scorecard": evaluation.leaderboard[0],
        "Result": play(sides, max_turns=1),
        "Estimate": compare(*sides, dry_run=True),
    }
    assert all(isinstance(each, getattr(robotwars_agents, name)) for name, each in results.items())


def test_a_dry_run_is_the_commands_and_calls_and_writes_nothing(rwars, match, provider, home):
    printed = rwars("eval", "-w", "team", "--matches", 2, "--dry-run", "--json").json
    assert asdict(evaluate("team", matches=2, dry_run=True, out="out")) == printed
    test = acompare("team/ann.md", "team/bob.md", max_pairs=2, max_turns=3, dry_run=True)
    assert (asyncio.run(test).calls, printed["calls"]) == (24, 360)
    assert not provider.calls and not (home / "out").exists()


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda: play("bot:idle"), "entrants: a match needs"),
        (lambda: play(["bot:idle"] * 3, game="rockwar"), "game='robotwars'"),
        (lambda: play(game="chess"), "game: there is no game"),
        (lambda: play(width=1, height=1), "width=1 by height=1"),
        (lambda: play(retry_for=-1), "retry_for should be"),
        (lambda: play(reask=99), "reask should be"),
        (lambda: play(model=" "), "model is empty"),
        (lambda: play(model="big"), "model: model 'big'"),
        (lambda: play(model="ollama/m", max_cost=1), "max_cost needs a price"),
        (lambda: play(max_cots=1), "did you mean 'max_cost'"),
        (lambda: play(suite="quick"), "no keyword and no setting 'suite'"),
        (lambda: evaluate("bot:idle", fail_under=2), "fail_under should be"),
        (lambda: evaluate("bot:idle", suite="nope"), "no such suite"),
        (lambda: evaluate("bot:idle", suite="tournament"), "entrants: too few"),
        (lambda: evaluate("bot:idle", workers=0), "workers should be"),
        (lambda: evaluate("bot:idle", workers=2, cluster="x"), "workers and cluster"),
        (
            lambda: evaluate("bot:idle", out=play(["bot:idle"] * 2, max_turns=1, out="o").out),
            "out='o'",
        ),
        (lambda: compare("bot:idle", "bot:idle", max_pairs=0), "max_pairs should be"),
        (lambda: compare("bot:idle", "bot:idle", rules_b="r.md"), "r.md: cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_keyword_and_never_a_flag(call, keyword):
    with pytest.raises(InputError) as raised:
        call()
    assert keyword in str(raised.value) and not re.search(r"(^| )--?[a-z]", str(raised.value))


def test_every_games_settings_are_typed_keywords():
    every = {name for game in GAMES.values() for name in game.Settings.model_fields}
    assert set(GameSettings.__annotations__) == every


TYPED = """
import robotwars_agents as rw

winner: str | None = rw.play(["bot:idle", "bot:ghost"], seed=7, max_turns=5).winner
card: rw.Scorecard = rw.evaluate({"a": lambda view: "STAY"}, abilities=False).leaderboard[0]
calls: int = rw.compare("a.md", "b.md", dry_run=True).input_tokens
rw.play(max_turn=5)
rw.evaluate(matchs=5)
rw.compare("a.md", "b.md", margin="wide")
rw.match_graph(out="here")
rw.evalute()
"""


@pytest.mark.slow
def test_mypy_catches_a_misspelt_keyword(rwars, write):
    rwars.env["MYPYPATH"] = str(ROOT)
    only_ours = "--follow-imports", "silent", "--no-site-packages"
    done = rwars.program(sys.executable, "-m", "mypy", *only_ours, write("typed.py", TYPED))
    assert re.findall(r"typed.py:(\d+): error", done.out) == ["7", "8", "9", "10", "11"], done.out
