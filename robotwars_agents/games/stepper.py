"""A match in memory, with no record and no model."""

from collections.abc import Mapping

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Json, Outcome
from robotwars_agents.games.replies import read_reply


def bot_chance(seed: int, player: str, step: int) -> Chance:
    """A baseline's random choices at one step, which are the same however the match is run."""
    return Chance(seed, "bot", player, step)


class Stepper:
    """Steps a game, and decides for the players that are in `bots`."""

    def __init__(
        self, game: AnyGame, players: list[str], bots: Mapping[str, Bot[Json]], seed: int
    ) -> None:
        self.game, self._bots, self._seed = game, bots, seed
        self.state, self._steps = game.start(players, seed), 0
        self._memories: dict[str, Json] = {}

    @property
    def outcome(self) -> Outcome | None:
        return self.game.outcome(self.state)

    @property
    def to_act(self) -> list[str]:
        """Who must decide now, bots included."""
        return [] if self.outcome else list(self.game.to_act(self.state))

    def observations(self) -> dict[str, Json]:
        """What each of them knows."""
        return {player: self.game.observe(self.state, player) for player in self.to_act}

    def step(self, decisions: Mapping[str, Decision]) -> list[Json]:
        """Takes a decision from each who must act and is no bot, and gives the step's events."""
        every = {player: decisions.get(player) or self._ask(player) for player in self.to_act}
        self.state, events = self.game.settle(self.state, every)
        self._steps += 1
        return events

    def _ask(self, bot: str) -> Decision:
        seen, chance = (
            self.game.observe(self.state, bot),
            bot_chance(self._seed, bot, self._steps + 1),
        )
        reply, self._memories[bot] = self._bots[bot].decide(seen, self._memories.get(bot), chance)
        return read_reply(self.game, seen, reply)


def random_match(game: AnyGame, players: list[str], seed: int) -> Stepper:
    """A match in which everyone plays as the bot `random`."""
    return Stepper(game, players, dict.fromkeys(players, game.builtin_bots["random"]), seed)
