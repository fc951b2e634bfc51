"""What the entrants that read prompts have in common, and the player that asks them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypedDict

from pydantic import Field, field_serializer

from robotwars_agents.errors import FinalStop, option
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_notes
from robotwars_agents.games.talk import MAX_TALK, Inbox
from robotwars_agents.models.client import ModelClient, Overflow
from robotwars_agents.models.exchange import Reply, Request, warrior_on
from robotwars_agents.players.entrant import Entrant, EntrantContext
from robotwars_agents.players.player import (
    ACCEPTED_REPLIES,
    Answer,
    DecisionLog,
    MatchContext,
    Player,
    Responder,
    is_asked_again,
)
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.texts.prompts import Edition
from robotwars_agents.players.texts.warrior_file import MAX_MEMORY, MAX_NOTES, Bounds, Sampling

# An agent whose first replies are this many, and all unreadable, is taken to be set up wrongly.
MOST_UNREADABLE = 5

_LONGEST_SHOWN = 300  # characters of an unreadable reply, in an error


def is_none(value: object) -> bool:
    """Whether a field is unset. As `exclude_if`, it keeps the field out of records and keys."""
    return value is None


def is_unreadable(decision: Decision) -> bool:
    """Whether no action could be read, not even one that is against the rules."""
    return decision.invalid not in (None, "illegal")


class Memory(TypedDict):
    """What an entrant is reminded of in its turn prompt."""

    recaps: list[Json]
    notes: str


class PromptedEntrant(Entrant):
    """An entrant that is sent a system prompt, and then a prompt for each decision."""

    reads_prompts = True
    open_files = 2  # a connection, and an idle one

    source: str
    description: str
    sampling: Sampling  # Typed, so that a stored record cannot add other options to a call.
    memory: int = Field(ge=0, le=MAX_MEMORY)
    notes: int = Field(default=0, ge=0, le=MAX_NOTES)  # how many characters it may keep
    # How many characters it may say with a decision. A 0 is left out, so older keys stay the same.
    talk: int = Field(default=0, ge=0, le=MAX_TALK, exclude_if=lambda talk: not talk)
    edition: Edition
    system: str
    rules_chars: int | None = Field(default=None, ge=0)  # how much of `system` is the rules
    expect: dict[str, Bounds]
    factors: dict[str, str] = Field(default_factory=dict)  # its place in a sweep's grid
    lead_in: str = ""  # how its reply is begun for it
    # The user's own name for the state of an agent.
    version: str | None = Field(default=None, exclude_if=is_none)
    model_from: str = Field(default="", exclude=True)  # the file, flag or variable, for errors

    if TYPE_CHECKING:  # A warrior has these as fields, and an agent as properties.

        @property
        def model(self) -> str: ...

        @property
        def served(self) -> str | None: ...

    def player(self, match: MatchContext) -> Player:
        return PromptedPlayer(self, match, self.responder(match.client))

    def responder(self, client: ModelClient) -> Responder:
        """What answers its prompts in one seat."""
        raise NotImplementedError

    def grammar(self, game: AnyGame, observation: Json) -> str | None:
        """GBNF that holds its reply to a valid action, if its model takes one."""
        return None

    def cut_off_advice(self, answer: Answer, decision: Decision) -> str | None:
        """How to keep its replies from being cut off, if this one may have been."""
        return None

    @property
    def model_name(self) -> str:
        return self.model

    @property
    def who(self) -> str:
        return warrior_on(self.name, self.model)

    @property
    def origin(self) -> str:
        return self.source

    @property
    def talk_limit(self) -> int:
        return self.talk

    @property
    def is_agent(self) -> bool:
        """Whether it makes model calls of its own, and so may have changed in ways not seen."""
        return False

    @property
    def rules(self) -> str:
        """The rules that it reads. It is empty if its record does not say where they end."""
        return self.system[: self.rules_chars or 0]

    @property
    def personality(self) -> str:
        return self.system.removeprefix(self.rules).strip()

    def with_personality(self, text: str, rules: str) -> Self:
        """A copy whose system prompt is these rules and this text."""
        system = prompts.system_prompt(rules, text)
        return self.model_copy(update={"system": system, "rules_chars": len(rules)})

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        wording = prompts.wording(type(context.game), talks=bool(self.talk))
        return super().identity(context) | {"wording": wording}

    def turn_prompt(
        self,
        game: AnyGame,
        observation: Json,
        earlier: Sequence[Json] = (),
        notes: str = "",
        heard: Inbox | None = None,
        reasked: Decision | None = None,
    ) -> str:
        """The user message for one decision."""
        prompt = prompts.turn_prompt(game, self.edition, observation, earlier)
        prompt = prompts.with_talk(prompt, heard, self.talk, self.edition)
        if self.notes:
            prompt = prompts.shipped_prompt(
                "notes.md", report=prompt, limit=self.notes, notes=notes
            )
        if reasked:
            prompt = prompts.shipped_prompt("reask.md", report=prompt, why=reasked.why)
        return prompt

    def recalled(self, memory: Memory | None, answers: Sequence[Answer]) -> Memory:
        """The memory once it has given these answers to the current decision.

        It has any notes that they wrote, and only the recaps that fitted in the last prompt.
        """
        memory = memory or Memory(recaps=[], notes="")
        recaps = memory["recaps"]
        if answers:
            recaps = _last(recaps, answers[-1].reminders)
        return Memory(recaps=recaps, notes=self.notes_after(memory["notes"], answers))

    def memory_after(
        self, game: AnyGame, recalled: Memory, observation: Json, decision: Decision
    ) -> Memory:
        """The memory for its next decision."""
        latest = game.recap(observation, decision)
        recaps = list(recalled["recaps"])
        if latest is not None:
            recaps.append(latest)
        return recalled | {"recaps": _last(recaps, self.memory - game.turns_recalled)}

    def notes_after(self, notes: str, replies: Iterable[Reply]) -> str:
        """Its notes once it has given these replies. They last until it writes new ones."""
        if not self.notes:
            return notes
        for reply in replies:
            written = read_notes(reply.text)
            if written is not None:
                notes = written[: self.notes]
        return notes

    @field_serializer("sampling")
    def _only_what_is_set(self, sampling: Sampling) -> dict[str, object]:
        return sampling.given()


@dataclass
class PromptedPlayer(Player):
    """Asks a model, an agent or a program. It remembers its earlier turns and its notes."""

    entrant: PromptedEntrant
    match: MatchContext
    responder: Responder
    has_played: bool = False  # A puzzle's scripted steps do not count.

    async def decide(
        self, step: int, observation: Json, memory: Json, heard: Inbox | None, log: DecisionLog
    ) -> tuple[Decision, Json]:
        answers = log.answers
        decision = self._read(answers[-1], observation) if answers else None
        while not decision or is_asked_again(decision, len(answers), self.match.reask):
            recalled = self.entrant.recalled(memory, answers)
            log.answered(await self._ask(step, observation, recalled, heard, decision, log))
            decision = self._read(answers[-1], observation)
            if self.entrant.is_agent and self.match.reask != 0:
                self._check_set_up(answers[-1], decision)
        return decision, self.remember(step, observation, memory, answers, decision)

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        if answers:
            self.has_played = True
        recalled = self.entrant.recalled(memory, answers)
        return self.entrant.memory_after(self.match.game, recalled, observation, decision)

    def close(self) -> None:
        self.responder.close()

    def _read(self, answer: Answer, observation: Json) -> Decision:
        entrant = self.entrant
        decision = answer.decision(self.match.game, observation)
        if advice := entrant.cut_off_advice(answer, decision):
            self.match.client.warn(f"{entrant.who}: {advice}")
        return decision

    def _check_set_up(self, answer: Answer, decision: Decision) -> None:
        """Raises Stop if the agent's first replies in this run are all unreadable."""
        entrant = self.entrant
        pool = self.match.client.pool
        agent = entrant.served or entrant.model
        if agent in pool.readable_agents or decision.forfeit:
            return
        if not is_unreadable(decision):
            pool.readable_agents.add(agent)
            return
        pool.unreadable_replies[agent] += 1
        if pool.unreadable_replies[agent] >= MOST_UNREADABLE:
            shown = " ".join(answer.text.split())[:_LONGEST_SHOWN]
            raise FinalStop(
                f"{entrant.who}: its first {MOST_UNREADABLE} replies were all "
                f"unreadable, so it is probably set up wrongly. One was `{shown}`, and was refused "
                f"because {decision.why}. The text should end with `Action: <an action>`; "
                f"{ACCEPTED_REPLIES}. Fix the agent and start again, or give "
                f"{option('reask', 0)} to score it as it is"
            )

    async def _ask(
        self,
        step: int,
        observation: Json,
        memory: Memory,
        heard: Inbox | None,
        reasked: Decision | None,
        log: DecisionLog,
    ) -> Answer:
        """Asks for one reply, dropping the oldest recaps until the prompt fits the context."""
        entrant = self.entrant
        game = self.match.game
        earlier = memory["recaps"]
        notes = memory["notes"]
        while True:
            prompt = entrant.turn_prompt(game, observation, earlier, notes, heard, reasked)
            request = Request(
                warrior=entrant.name,
                seat=entrant.id,
                conversation=self.match.id,
                model=entrant.model,
                system=entrant.system,
                prompt=prompt,
                sampling=entrant.sampling.given(),
                step=step,
                earlier_replies=len(log.answers),
                has_played=self.has_played,
                lead_in=entrant.lead_in,
                grammar=entrant.grammar(game, observation),
                seed=Chance(self.match.seed, "sampling", entrant.id, step).draw(len(log.answers)),
            )
            try:
                reply = await self.responder.respond(request, log)
            except Overflow:
                if not earlier:
                    raise
                self.match.client.warn(
                    f"{entrant.who}: the context is full, "
                    "so its oldest turns are left out of the prompt"
                )
                earlier = earlier[1:]
            else:
                return Answer(**vars(reply), report=prompt, reminders=len(earlier), reasked=reasked)


def as_prompted(entrant: Entrant) -> PromptedEntrant | None:
    """The entrant itself if it reads prompts, and so has a system prompt and a model."""
    return entrant if isinstance(entrant, PromptedEntrant) else None


def prompted_among(entrants: Iterable[Entrant]) -> list[PromptedEntrant]:
    """The entrants that read prompts."""
    return [entrant for entrant in entrants if isinstance(entrant, PromptedEntrant)]


def unversioned_agents(entrants: Iterable[Entrant]) -> list[PromptedEntrant]:
    """The agents with no version, which may have changed since they played earlier matches."""
    return [each for each in prompted_among(entrants) if each.is_agent and not each.version]


def models_of(entrants: Iterable[Entrant]) -> list[str]:
    """The model of each entrant that has one."""
    return [each.model for each in prompted_among(entrants)]


def _last(items: list[Json], count: int) -> list[Json]:
    return items[-count:] if count > 0 else []
