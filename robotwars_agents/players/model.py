"""A warrior file on a language model, as a pilot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from robotwars_agents.games import gbnf, legal
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.models.client import ModelClient, Overflow
from robotwars_agents.models.exchange import Request
from robotwars_agents.players import prompts
from robotwars_agents.players.entrant import MAX_EMBEDDED_NOTES, WarriorEntrant
from robotwars_agents.players.protocol import Answer, DecisionLog, Pilot


class _Memory(TypedDict):
    recaps: list[Json]
    notes: str


@dataclass
class ModelPilot(Pilot):
    """Asks a model. It remembers the turns before the last one, and the warrior's notes."""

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
                recalled = self._recalled(memory, answers)
                log.answered(await self._ask(step, observation, recalled, why, log))
            decision = answers[asked].decision(self.game, observation)
            self._warn_if_cut_off(answers[asked], decision)
            if not decision.invalid:
                break
            why = decision.why
        return decision, self.remember(step, observation, memory, answers)

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        latest, recalled = self.game.recap(observation), self._recalled(memory, answers)
        recaps = recalled["recaps"] + ([] if latest is None else [latest])
        return recalled | {"recaps": _last(recaps, self.entrant.memory - 1)}

    def _recalled(self, memory: _Memory | list[Json] | None, answers: Sequence[Answer]) -> _Memory:
        """The memory with these answers' notes, and less whatever an overflow has dropped."""
        if not isinstance(memory, dict):  # An older checkpoint holds only the recaps.
            memory = _Memory(recaps=memory or [], notes="")
        recaps = _last(memory["recaps"], answers[-1].reminders) if answers else memory["recaps"]
        return _Memory(recaps=recaps, notes=self.entrant.notes_after(memory["notes"], answers))

    def _grammar(self, observation: Json) -> str:
        actions = self.game.guarded_actions if self.entrant.guarded else self.game.legal_actions
        return gbnf.reply(
            legal.grammar(actions(observation)), min(self.entrant.notes, MAX_EMBEDDED_NOTES)
        )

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
        memory: _Memory,
        why: str | None,
        log: DecisionLog,
    ) -> Answer:
        entrant, earlier = self.entrant, memory["recaps"]
        while True:
            prompt = entrant.turn_prompt(self.game, observation, earlier, memory["notes"])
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
                grammar=self._grammar(observation) if entrant.constrained else None,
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


def _last(items: list[Json], count: int) -> list[Json]:
    return items[-count:] if count > 0 else []
