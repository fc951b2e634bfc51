"""Several runs on one Harness."""

import asyncio
from pathlib import Path

import pytest

from robotwars_agents.errors import Stop
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.runner import EvaluationOpened, MatchesFinished
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.match.control import RunControl, StepTaken
from tests.support.command import SOON
from tests.support.players import Scripted

DUEL = {"against": "bot:idle", "max_turns": 3}


def on_harness(work, **options):
    async def run():
        async with Harness(options, "awaiting", pytest.fail) as harness:
            return await work(harness)

    return asyncio.run(run())


def test_runs_share_one_budget_and_a_folder_is_counted_once():
    model = Scripted()

    async def work(harness):
        async def evaluate(matches, out):
            options = DUEL | {"matches": matches, "out": out, "agent_version": "1"}
            return await harness.evaluate({"mine": model}, options, RunControl(), False)

        first, longer = await evaluate(1, "a"), await evaluate(2, "a")
        match = await harness.play([model, "bot:idle"], {"max_turns": 3}, RunControl(), False)
        return first, longer, match, await evaluate(1, "b")

    *finished, last = on_harness(work, max_calls=10)
    assert [result.status for result in finished] == ["finished"] * 3
    assert (last.reason, last.calls, len(model.seen)) == ("the cap of 10 calls is reached", 1, 10)


def test_a_verdict_or_a_stop_ends_only_its_own_run():
    async def work(harness):
        others_ended, stopped = asyncio.Event(), RunControl()

        async def patient(view):
            await others_ended.wait()
            return "STAY"

        def stop_after_a_step(event):
            if isinstance(event, StepTaken):
                stopped.stop.set(Stop("enough"))

        stopped.on_progress = stop_after_a_step
        waiting = harness.evaluate(patient, DUEL | {"matches": 2}, RunControl(), False)
        waiting, test = asyncio.create_task(waiting), {"seed": 1, "max_turns": 30}
        others = asyncio.gather(
            harness.compare("bot:idle", "bot:hunter", test, RunControl(), False),
            harness.play(["bot:idle"] * 2, {}, stopped, False),
        )
        _, held_up = await asyncio.wait([others], timeout=SOON)
        others_ended.set()
        assert not held_up, "a run waited for another run's player"
        return *await others, await waiting

    comparison, match, evaluation = on_harness(work)
    assert (comparison.verdict, match.reason, match.turns) == ("b", "enough", 1)
    assert (evaluation.status, evaluation.matches) == ("finished", 2)


def test_progress_comes_through_one_callback():
    events = []

    async def work(harness):
        await harness.play(["bot:idle"] * 2, {"max_turns": 1}, RunControl(events.append), False)
        await harness.evaluate("bot:idle", DUEL | {"matches": 2}, RunControl(events.append), False)

    on_harness(work)
    of_the_match = ["Planned", "MatchState", "Asking", "Decided", "Decided", "StepTaken"]
    assert [type(event).__name__ for event in events[:6]] == of_the_match
    assert isinstance(events[6], EvaluationOpened)
    assert events[7:] == [MatchesFinished(done, 2) for done in range(3)]


def test_a_stop_does_not_walk_the_rest_of_the_schedule(monkeypatch):
    walked, rounds, model = [], Schedule.rounds, Scripted()
    monkeypatch.setattr(
        Schedule, "rounds", lambda kind: (walked.append(r) or r for r in rounds(kind))
    )

    async def work(harness):
        options = DUEL | {"matches": 200_000, "out": "out"}
        return await harness.evaluate({"mine": model}, options, RunControl(), False)

    stopped = on_harness(work, max_calls=7)
    assert (stopped.status, stopped.calls) == ("stopped", 7) and len(walked) < 10
    again = on_harness(work, max_calls=7)
    assert (again.status, again.calls) == ("stopped", 7) and len(walked) < 30


def test_a_stop_still_counts_the_matches_that_later_rounds_hold():
    model, options = Scripted(), DUEL | {"matches": 6, "out": "out"}

    async def work(harness):
        return await harness.evaluate({"mine": model}, options, RunControl(), False)

    on_harness(work)
    first_match = Path("out/results.csv").read_text().splitlines()[1].split(",")[1].strip('"')
    Path("out", first_match, "match.jsonl").unlink()
    Path("out/summary.json").unlink()
    stopped = on_harness(work, max_calls=0)
    assert (stopped.status, stopped.matches, stopped.calls) == ("stopped", 0, 15)
