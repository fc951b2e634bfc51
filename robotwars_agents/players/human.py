"""A person, as an entrant and as a player."""

import re
import time
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from robotwars_agents.games.grammar.free_text import PLACEHOLDER
from robotwars_agents.games.grammar.wrapping import without_notes_or_speech
from robotwars_agents.games.protocol import Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.talk import MAX_TALK, Inbox, speech_lines
from robotwars_agents.players.entrant import Entrant, EntrantContext, Requested
from robotwars_agents.players.player import (
    Answer,
    AskedOnce,
    MatchContext,
    Player,
    Question,
    free_answer,
)
from robotwars_agents.players.texts import prompts

_MOST_EXAMPLES = 8  # of actions, in a hint
_USUAL_TALK = 500  # A person has no file in which to set a limit.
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
    talk: int = Field(default=_USUAL_TALK, ge=0, le=MAX_TALK)

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        return cls(id=name, rules=context.rules["full"], talk=context.game.talk or _USUAL_TALK)

    def player(self, match: MatchContext) -> Player:
        return HumanPlayer(self, match)

    @property
    def origin(self) -> str:
        return "human"

    @property
    def talk_limit(self) -> int:
        return self.talk

    @property
    def about(self) -> str:
        return "a person"


@dataclass
class HumanPlayer(AskedOnce):
    """Asks a person until the answer is valid, with no deadline."""

    entrant: HumanEntrant
    match: MatchContext

    async def ask(self, step: int, observation: Json, heard: Inbox | None) -> Answer:
        started = time.monotonic()
        game = self.match.game
        me = self.entrant.id
        has_listeners = any(listener != me for listener in self.match.listeners)
        prompt = prompts.with_talk(prompts.turn_prompt(game, "full", observation), heard, limit=0)
        question = Question(
            player=me,
            rules=_HOW_TO_REPLY.sub("", self.entrant.rules),
            report=prompt,
            observation=observation,
            problem=None,
            talk=self.entrant.talk if has_listeners else 0,
        )
        while True:
            async with self.match.client.stop.waiting():
                typed = await self.match.ask_person(question)
            text = question.saying + typed
            decision = read_reply(game, observation, text)
            if not decision.invalid:
                return free_answer(text, started, prompt=prompt)
            problem = decision.why if decision.invalid == "illegal" else self._hint(observation)
            if _is_only_speech(typed):
                problem = None if question.talk else "only bots play here, and they hear nothing"
            saying = "".join(f"{line}\n" for line in speech_lines(text)) if question.talk else ""
            question = replace(question, problem=problem, saying=saying)

    def _hint(self, observation: Json) -> str:
        """An example of each kind of action, which helps more than the grammar's reason."""
        examples = {}
        for choice in self.match.game.choices(observation):
            first_pick = choice.picks[0]
            kind = first_pick if isinstance(first_pick, str) else choice.reply.split()[0]
            example = choice.reply
            if choice.takes_text:
                example += PLACEHOLDER
            elif choice.most:
                example += f" {choice.most}"
            examples[kind] = example.strip()
        shown = list(examples.values())[:_MOST_EXAMPLES]
        return f"type one action, such as {' or '.join(shown)}"


def _is_only_speech(typed: str) -> bool:
    return bool(speech_lines(typed)) and not without_notes_or_speech(typed).strip()
