"""Plays an improvement's stages and asks its coach, on one harness and under one budget."""

import secrets
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from robotwars_agents.errors import Stop
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.files.json_lines import Appender
from robotwars_agents.improvement.budget import MOST_PROPOSALS
from robotwars_agents.improvement.record import CoachFailed, ImprovementRecord, Proposed
from robotwars_agents.improvement.stages import Stage
from robotwars_agents.match.control import RunControl
from robotwars_agents.models.exchange import Failure, Request, Waiting
from robotwars_agents.players.player import Answer, DecisionLog
from robotwars_agents.tracing.langsmith import without_langsmith
from robotwars_agents.tracing.spans import TRACE_FILE


class Doing(NamedTuple):
    """The improvement has begun on this. MatchesFinished then counts its matches, if it has any."""

    what: str


@dataclass
class StageRunner:
    """Plays stages and asks the coach.

    `play` and `propose` reuse whatever the folder holds, and raise Stop if they cannot finish.
    """

    harness: Harness
    record: ImprovementRecord
    control: RunControl

    async def play(self, stage: Stage, what: str) -> tuple[Evaluation | Comparison, list[Row]]:
        # A comparison stops its own run at the verdict, so each stage has a signal of its own.
        stop = self.control.stop
        own = RunControl(self.control.on_progress)

        def pass_on_stop() -> None:
            if stop.reason:
                own.stop.set(stop.reason, abandon=stop.is_abandoned)

        self.control.on_progress(Doing(what))
        experiment = stage.experiment.model_copy(update={"limits": self.harness.pool.limits})
        stop.listeners.add(pass_on_stop)
        try:
            pass_on_stop()
            # The search tries advice itself, on all of a personality's matches together.
            summary, scoring = await self.harness.score_experiment(
                experiment,
                self.record.folder / stage.folder,
                own,
                tries_advice=experiment.stops_at_verdict,
            )
        finally:
            stop.listeners.discard(pass_on_stop)
        if summary.status == "stopped":
            raise own.stop.reason or Stop(str(summary.reason))
        return summary, scoring.scored

    async def propose(self, number: int, attempt: int, prompt: str) -> Proposed:
        record = self.record
        coach = record.task.coach
        stored = [each for each in record.all(Proposed) if each.number == number]
        if attempt < len(stored):
            return stored[attempt]
        self.control.on_progress(Doing(f"Draft {number}: asking the coach"))
        await self.harness.load([coach], self.control)
        client = await self.harness.client(self.control, record.folder)
        request = Request(
            warrior=coach.name,
            seat=coach.id,
            conversation=secrets.token_hex(16),
            model=coach.model,
            system=coach.system,
            prompt=prompt,
            sampling=coach.sampling.given(),
            seed=record.task.experiment.seed + number + attempt * MOST_PROPOSALS,
        )
        with (
            self.harness.tracing(request.conversation, self._write_trace) as tracer,
            closing(coach.responder(client)) as responder,
            without_langsmith(),
        ):
            reply = await responder.respond(request, DecisionLog([], tracer, self._write_failure))
        proposed = Proposed(number=number, prompt=prompt, **reply.model_dump())
        record.write(proposed)
        return proposed

    def _write_failure(self, attempt: Answer | Failure | Waiting) -> None:
        if isinstance(attempt, Failure):
            self.record.write(CoachFailed(message=attempt.message, usage=attempt.usage))

    def _write_trace(self, spans: bytes) -> None:
        with closing(Appender(self.record.folder / TRACE_FILE)) as file:
            file.append(spans)
