"""One of a game's built-in bots, as an entrant and as a player."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from robotwars_agents.errors import InputError, option
from robotwars_agents.games import GAMES
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import bot_chance
from robotwars_agents.players.entrant import Entrant, EntrantContext, Requested
from robotwars_agents.players.player import Answer, DecisionLog, MatchContext, Player


class BotEntrant(Entrant):
    """One of the game's built-in bots."""

    is_instant, needs_graph = True, False

    kind: Literal["bot"] = "bot"
    bot: str
    version: int

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        return cls(id=name, bot=asked.what, version=builtin_bot(context.game, asked.what).version)

    def player(self, match: MatchContext) -> Player:
        bot = match.game.builtin_bots.get(self.bot)
        if bot is None or bot.version != self.version:
            raise InputError(
                f"this release has no version {self.version} of bot:{self.bot}; "
                "resume with the release that began the match"
            )
        return BotPlayer(self.id, bot, match)

    @property
    def origin(self) -> str:
        return f"bot:{self.bot}"

    @property
    def builtin(self) -> tuple[str, int]:
        return self.bot, self.version


@dataclass
class BotPlayer(Player):
    """Asks a built-in bot. Its replies are not recorded, since the seed repeats them."""

    id: str
    bot: Bot[Json]
    match: MatchContext

    async def decide(
        self, step: int, observation: Json, memory: Json, log: DecisionLog
    ) -> tuple[Decision, Json]:
        reply, memory = self._play(step, observation, memory)
        return read_reply(self.match.game, observation, reply), memory

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        return self._play(step, observation, memory)[1]

    def _play(self, step: int, observation: Json, memory: Json) -> tuple[str, Json]:
        return self.bot.decide(observation, memory, bot_chance(self.match.seed, self.id, step))


def builtin_bot(game: AnyGame, name: str) -> Bot[Json]:
    """The game's bot of this name. Raises InputError if it has none."""
    if name in game.builtin_bots:
        return game.builtin_bots[name]
    others = (
        f", or add {option('game', g.name)}" for g in GAMES.values() if name in g.builtin_bots
    )
    mine = f", or enter bot:{name}.py" * os.path.isfile(f"{name}.py")  # noqa: PTH113
    raise InputError(
        f"bot:{name}: there is no such bot; choose from {', '.join(game.builtin_bots)}"
        + (mine or next(others, ""))
    )
