"""Pilots that are simply asked for a line: a person, or Python code."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.models.exchange import Finish, Reply
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.players import prompts
from robotwars_agents.players.entrant import HumanEntrant
from robotwars_agents.players.protocol import Answer, DecisionLog, Pilot

_MOST_EXAMPLES = 8


@dataclass(frozen=True)
class Question:
    """All that a person is shown."""

    player: str
    rules: str
    report: str
    observation: Json
    problem: str | None  # what was wrong with their last answer


AskPerson = Callable[[Question], Awaitable[str]]


class AskingPilot(Pilot):
    """Asks once, records the answer, and remembers nothing."""

    game: AnyGame

    async def decide(
        self, step: int, observation: Json, memory: Json, decision_log: DecisionLog
    ) -> tuple[Decision, Json]:
        if not decision_log.answers:
            decision_log.answered(await self.ask(step, observation))
        else:  # The answer was recorded before a stop, so this pilot has not seen the observation.
            self.remember(step, observation, memory, decision_log.answers)
        return decision_log.answers[-1].decision(self.game, observation), None

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        return None

    async def ask(self, step: int, observation: Json) -> Answer:
        raise NotImplementedError


def answer(
    text: str, started: float, finish: Finish = "stop", *, prompt: str = "", thoughts: str = ""
) -> Answer:
    """The Answer of a player that calls no model, and so costs nothing."""
    reply = Reply.of(text, thoughts, finish, time.monotonic() - started, cost_usd=0)
    return Answer(**reply.model_dump(), report=prompt, reminders=0)


@dataclass
class HumanPilot(AskingPilot):
    """Asks a person until the answer is valid, with no deadline."""

    entrant: HumanEntrant
    game: AnyGame
    ask_person: AskPerson
    stop: StopSignal

    async def ask(self, step: int, observation: Json) -> Answer:
        prompt, problem = prompts.turn_prompt(self.game, "full", observation), None
        started = time.monotonic()
        while True:
            question = Question(self.entrant.id, self.entrant.rules, prompt, observation, problem)
            async with self.stop.waiting():
                text = await self.ask_person(question)
            decision = read_reply(self.game, observation, text)
            if not decision.invalid:
                return answer(text, started, prompt=prompt)
            problem = decision.why if decision.invalid == "illegal" else self._hint(observation)

    def _hint(self, observation: Json) -> str:
        """An example of each kind of action, which helps more than the grammar's reason."""
        examples = {}
        for choice in self.game.choices(observation):
            kind = choice.picks[0] if isinstance(choice.picks[0], str) else choice.reply.split()[0]
            examples[kind] = f"{choice.reply} {choice.most or ''}".strip()
        return f"type one action, such as {' or '.join(list(examples.values())[:_MOST_EXAMPLES])}"
