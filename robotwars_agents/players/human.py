"""A person, as an entrant and as a player."""

import re
import time
from dataclasses import dataclass
from typing import Literal

from robotwars_agents.games.protocol import Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.players import prompts
from robotwars_agents.players.entrant import Entrant, EntrantContext, Requested
from robotwars_agents.players.player import (
    Answer,
    AskedOnce,
    MatchContext,
    Player,
    Question,
    free_answer,
)

_MOST_EXAMPLES = 8
# The rules tell a model how to word its reply. A person only clicks or types an action.
_HOW_TO_REPLY = re.compile(
    r"\n+You may think first\..*\nAction: <.*>"
    r"| A reply that gives none of them forfeits the match\."
)


class HumanEntrant(Entrant):
    """A person, and the rules that they are shown."""

    is_person = True

    kind: Literal["human"] = "human"
    rules: str

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        return cls(id=name, rules=context.rules["full"])

    def player(self, match: MatchContext) -> Player:
        return HumanPlayer(self, match)

    @property
    def origin(self) -> str:
        return "human"

    @property
    def about(self) -> str:
        return "a person"


@dataclass
class HumanPlayer(AskedOnce):
    """Asks a person until the answer is valid, with no deadline."""

    entrant: HumanEntrant
    match: MatchContext

    async def ask(self, step: int, observation: Json) -> Answer:
        prompt, problem = prompts.turn_prompt(self.match.game, "full", observation), None
        rules, started = _HOW_TO_REPLY.sub("", self.entrant.rules), time.monotonic()
        while True:
            question = Question(self.entrant.id, rules, prompt, observation, problem)
            async with self.match.client.stop.waiting():
                text = await self.match.ask_person(question)
            decision = read_reply(self.match.game, observation, text)
            if not decision.invalid:
                return free_answer(text, started, prompt=prompt)
            problem = decision.why if decision.invalid == "illegal" else self._hint(observation)

    def _hint(self, observation: Json) -> str:
        """An example of each kind of action, which helps more than the grammar's reason."""
        examples = {}
        for choice in self.match.game.choices(observation):
            kind = choice.picks[0] if isinstance(choice.picks[0], str) else choice.reply.split()[0]
            examples[kind] = f"{choice.reply} {choice.most or ''}".strip()
        return f"type one action, such as {' or '.join(list(examples.values())[:_MOST_EXAMPLES])}"
