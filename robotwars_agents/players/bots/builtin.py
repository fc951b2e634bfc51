"""One of a game's built-in bots, as an entrant and as a player."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from robotwars_agents.errors import InputError, option
from robotwars_agents.games import GAMES
from robotwars_agents.games.experts.ladder import BOT_NAMES
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import bot_chance
from robotwars_agents.games.talk import Inbox
from robotwars_agents.players.entrant import BuiltinBot, Entrant, EntrantContext, Requested
from robotwars_agents.players.expert_processes import decision_of
from robotwars_agents.players.player import Answer, DecisionLog, MatchContext, Player


class BotEntrant(Entrant):
    """One of the game's built-in bots."""

    is_instant = True
    needs_graph = False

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
        return BotPlayer(self.id, self.bot, bot, match)

    @property
    def origin(self) -> str:
        return f"bot:{self.bot}"

    @property
    def builtin(self) -> BuiltinBot:
        return BuiltinBot(self.bot, self.version)


@dataclass
class BotPlayer(Player):
    """Asks a built-in bot. Its replies are not recorded, since the seed repeats them."""

    id: str
    name: str  # the bot's own
    bot: Bot[Json]
    match: MatchContext

    async def decide(
        self, step: int, observation: Json, memory: Json, heard: Inbox | None, log: DecisionLog
    ) -> tuple[Decision, Json]:
        if self.bot.is_slow:
            reply = await self._play_on_another_core(step, observation)
        else:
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
        if self.bot.is_slow:  # A slow bot keeps no memory.
            return None
        _, memory = self._play(step, observation, memory)
        return memory

    async def _play_on_another_core(self, step: int, observation: Json) -> str:
        match = self.match
        chance = bot_chance(match.seed, self.id, step)
        async with match.client.stop.waiting():
            return await asyncio.wrap_future(
                decision_of(match.game, self.name, observation, chance)
            )

    def _play(self, step: int, observation: Json, memory: Json) -> tuple[str, Json]:
        return self.bot.decide(observation, memory, bot_chance(self.match.seed, self.id, step))


def why_no_ladder(game: AnyGame) -> str:
    """A clause that says why a game has no ladder of bots, and what to do about that."""
    if game.source:
        return game.why_no_expert
    lack = f"{game.title} has no ladder" if game.expert else game.why_no_expert
    with_ladders = [name for name, kind in GAMES.items() if _has_ladder(kind(kind.Settings()))]
    return f"{lack}; choose {' or '.join(with_ladders)} as {option('game')}"


def _has_ladder(game: AnyGame) -> bool:
    return bool(game.expert and game.expert.ladder)


def builtin_bot(game: AnyGame, name: str) -> Bot[Json]:
    """The game's bot of this name. Raises InputError if it has none."""
    if name in game.builtin_bots:
        return game.builtin_bots[name]
    if name in BOT_NAMES:
        raise InputError(f"bot:{name}: {why_no_ladder(game)}")
    raise InputError(
        f"bot:{name}: there is no such bot; choose from {', '.join(game.builtin_bots)}"
        + _other_way_to_enter(name)
    )


def _other_way_to_enter(name: str) -> str:
    """The end of a message that points to a file or another game's bot of this name, if any."""
    if os.path.isfile(f"{name}.py"):  # noqa: PTH113
        return f", or enter bot:{name}.py"
    for game in GAMES.values():
        if name in game.baselines:
            return f", or add {option('game', game.name)}"
    return ""
