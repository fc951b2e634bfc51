"""A baseline bot as a pilot."""

from collections.abc import Sequence

from robotwars_agents.errors import InputError
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import bot_chance
from robotwars_agents.players.entrant import BotEntrant
from robotwars_agents.players.protocol import Answer, DecisionLog, Pilot


class BotPilot(Pilot):
    """Asks a baseline bot. Its replies are not recorded, since the seed repeats them."""

    def __init__(self, entrant: BotEntrant, game: AnyGame, seed: int) -> None:
        bot = game.builtin_bots.get(entrant.bot)
        if bot is None or bot.version != entrant.version:
            raise InputError(
                f"this release has no version {entrant.version} of bot:{entrant.bot}; "
                "resume with the release that began the match"
            )
        self._bot, self._id, self._game, self._seed = bot, entrant.id, game, seed

    async def decide(
        self, step: int, observation: Json, memory: Json, decision_log: DecisionLog
    ) -> tuple[Decision, Json]:
        reply, memory = self._play(step, observation, memory)
        return read_reply(self._game, observation, reply), memory

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        return self._play(step, observation, memory)[1]

    def _play(self, step: int, observation: Json, memory: Json) -> tuple[str, Json]:
        return self._bot.decide(observation, memory, bot_chance(self._seed, self._id, step))
