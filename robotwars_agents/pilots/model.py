"""A warrior file on a language model, as a pilot."""

from collections.abc import Sequence
from dataclasses import dataclass

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.models.client import ModelClient, Overflow
from robotwars_agents.models.exchange import Request
from robotwars_agents.pilots.entrant import WarriorEntrant
from robotwars_agents.pilots.protocol import Answer, DecisionLog, Pilot
from robotwars_agents.prompting import prompts


@dataclass
class ModelPilot(Pilot):
    """Asks a model. Its memory holds the turns before the last, which the observation has."""

    entrant: WarriorEntrant
    game: AnyGame
    client: ModelClient
    match_id: str
    seed: int
    reask: int

    async def decide(
        self, step: int, observation: Json, memory: Json, log: DecisionLog
    ) -> tuple[Decision, Json]:
        answers, why = log.answers, None
        for asked in range(self.reask + 1):
            if asked == len(answers):
                earlier = _recalled(memory, answers)
                log.answered(await self._ask(step, observation, earlier, why, log))
            decision = answers[asked].decision(self.game, observation)
            self._warn_if_cut_off(answers[asked], decision)
            if not decision.invalid:
                break
            why = decision.why
        return decision, self.remember(step, observation, memory, answers)

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        latest = self.game.recap(observation)
        earlier = _recalled(memory, answers) + ([] if latest is None else [latest])
        return _last(earlier, self.entrant.memory - 1)

    def _warn_if_cut_off(self, answer: Answer, decision: Decision) -> None:
        entrant = self.entrant
        has_stop = entrant.sampling.stop or (entrant.params or {}).get("stop")
        may_have_stopped = has_stop and answer.finish == "stop" and "stop" not in answer.adjusted
        if may_have_stopped and decision.invalid in ("empty", "truncated", "unparsable"):
            advice = "a reply ended before its action; if its `stop` cut it off, remove that"
        elif decision.invalid == "truncated":
            advice = (
                "a reply was cut off; raise max_tokens in its file, or lower its reasoning_effort"
            )
        else:
            return
        self.client.warn(f"{entrant.name} on {entrant.model}: {advice}")

    async def _ask(
        self,
        step: int,
        observation: Json,
        earlier: list[Json],
        why: str | None,
        log: DecisionLog,
    ) -> Answer:
        entrant = self.entrant
        while True:
            prompt = prompts.turn_prompt(self.game, entrant.edition, observation, earlier)
            prompt = prompts.shipped_prompt("reask.md", report=prompt, why=why) if why else prompt
            request = Request(
                warrior=entrant.name,
                seat=entrant.id,
                conversation=self.match_id,
                model=entrant.model,
                system=entrant.system,
                prompt=prompt,
                sampling=entrant.sampling.given(),
                runnable=entrant.given,
                with_params=entrant.params is not None,
                lead_in=entrant.lead_in,
                grammar=self.game.grammar(observation) if entrant.constrained else None,
                seed=Chance(self.seed, "sampling", entrant.id, step).draw(len(log.answers)),
            )
            try:
                reply = await self.client.ask(request, log.tracer, log.write)
            except Overflow:
                if not earlier:
                    raise
                self.client.warn(
                    f"{entrant.name} on {entrant.model}: the context is full; memory is cut"
                )
                earlier = earlier[1:]
            else:
                return Answer(**reply.model_dump(), report=request.prompt, reminders=len(earlier))


def _recalled(memory: list[Json] | None, answers: Sequence[Answer]) -> list[Json]:
    """The memory, less whatever an overflow has dropped from it."""
    return _last(memory or [], answers[-1].reminders) if answers else memory or []


def _last(items: list[Json], count: int) -> list[Json]:
    return items[-count:] if count > 0 else []
