"""Steps a game. Live play, replay, puzzles and `Match` all do so through this one class."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Self

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Json, Outcome
from robotwars_agents.games.replies import read_reply


def bot_chance(seed: int, player: str, step: int) -> Chance:
    """A built-in bot's random choices at one step, the same however the match is run."""
    return Chance(seed, "bot", player, step)


class Stepper:
    """A game at one position. It decides by itself for the players that are in `bots`."""

    def __init__(
        self, game: AnyGame, position: Json, seed: int, bots: Mapping[str, Bot[Json]] | None = None
    ) -> None:
        self.game = game
        self.seed = seed
        self.bots = bots or {}
        self._memories: dict[str, Json] = {}
        self.move_to(position, steps=0)

    @classmethod
    def start(
        cls, game: AnyGame, players: list[str], bots: Mapping[str, Bot[Json]], seed: int
    ) -> Self:
        """A new match."""
        return cls(game, game.start(players, seed), seed, bots)

    def fork(self, position: Json, seed: int) -> Self:
        """A copy to step apart from this one. `position` may differ only in what nobody sees."""
        forked = copy(self)
        forked.position = position
        forked.seed = seed
        forked._memories = dict(self._memories)
        return forked

    def move_to(self, position: Json, steps: int) -> None:
        self.position = position
        self.steps = steps
        self._seen: dict[str, Json] = {}
        vars(self).pop("outcome", None)  # This clears the cached property.

    @cached_property
    def outcome(self) -> Outcome | None:
        return self._find_outcome()

    @property
    def turn(self) -> int:
        """The turn to which the next step belongs."""
        return self.game.turn(self.position)

    @property
    def to_act(self) -> list[str]:
        """Who must decide now, bots included."""
        return [] if self.outcome else list(self.game.to_act(self.position))

    def observe(self, player: str) -> Json:
        """What a player knows now."""
        if player not in self._seen:
            self._seen[player] = self.game.observe(self.position, player)
        return self._seen[player]

    def observations(self) -> dict[str, Json]:
        """What each player who must act knows."""
        return {player: self.observe(player) for player in self.to_act}

    def step(self, decisions: Mapping[str, Decision]) -> list[Json]:
        """Plays one step and gives its events. `decisions` need not include those of the bots."""
        if self.bots:
            decisions = {each: decisions.get(each) or self._ask_bot(each) for each in self.to_act}
        position, events = self.game.settle(self.position, decisions)
        self.move_to(position, self.steps + 1)
        return events

    def _find_outcome(self) -> Outcome | None:
        return self.game.outcome(self.position)

    def _ask_bot(self, bot: str) -> Decision:
        seen = self.observe(bot)
        chance = bot_chance(self.seed, bot, self.steps + 1)
        reply, self._memories[bot] = self.bots[bot].decide(seen, self._memories.get(bot), chance)
        return read_reply(self.game, seen, reply)


def random_match(game: AnyGame, players: list[str], seed: int) -> Stepper:
    """A match in which everyone plays as the bot `random`."""
    return Stepper.start(game, players, dict.fromkeys(players, game.builtin_bots["random"]), seed)
