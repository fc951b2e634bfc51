"""A Python bot file as a pilot. An error in the bot counts as an invalid reply."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from robotwars_agents.errors import option
from robotwars_agents.files.paths import shareable
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.exchange import Finish
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.asking import AskingPilot, answer
from robotwars_agents.players.bot_process import BotProcess, BotResponse
from robotwars_agents.players.entrant import FileEntrant
from robotwars_agents.players.protocol import Answer


@dataclass
class FilePilot(AskingPilot):
    """Asks a bot file, in a process that lasts for the match."""

    entrant: FileEntrant
    game: AnyGame
    seed: int
    client: ModelClient
    _process: BotProcess | None = None
    _opened: list[str] = field(default_factory=list)  # since the last answer
    _missed: list[tuple[int, Json]] = field(default_factory=list)

    def remember(
        self, step: int, observation: Json, memory: Json, answers: Sequence[Answer]
    ) -> Json:
        """Keeps the step to show to the bot again, which is how a resume rebuilds its globals."""
        self._missed.append((step, observation))

    async def ask(self, step: int, observation: Json) -> Answer:
        async with self.client.stop.waiting(), self.client.pool.limiter.slots:
            for earlier in self._missed:
                await self._decide(*earlier)
            self._missed.clear()
            said, started = await self._decide(step, observation)
        redact, source = self.client.pool.keys.redact, self.entrant.source
        text = shareable(redact(said.raised)) if said.raised else redact(said.said or "")
        if said.raised:
            self.client.warn(f"{source}: {text}; that counts as an invalid reply")
        if said.late:
            self.client.warn(f"{source}: took longer than {option('timeout')}, and forfeits")
        finish: Finish = "raised" if said.raised else "late" if said.late else "stop"
        made = answer(text, started, finish, thoughts=shareable(redact(said.printed)))
        made.imports, self._opened = self.entrant.given.imports(self._opened), []
        return made

    def close(self) -> None:
        if self._process:
            self._process.close()

    async def _decide(self, step: int, observation: Json) -> tuple[BotResponse, float]:
        timeout, chance = (
            self.client.pool.limits.bot_timeout,
            Chance(self.seed, "file", self.entrant.id),
        )
        if not (self._process and self._process.is_running):
            process = self._process = BotProcess(self.entrant.given, self.game)
            loaded = await in_own_thread(lambda: process.load(chance.draw(0), timeout))
            self._opened += loaded.opened
            if loaded.raised:
                process.close()
                return loaded, time.monotonic()
        process, started = self._process, time.monotonic()
        said = await in_own_thread(lambda: process.decide(observation, chance.draw(step), timeout))
        self._opened += said.opened
        return said, started
