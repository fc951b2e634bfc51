"""A Python bot file as a pilot. An error in the bot counts as an invalid reply."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from robotwars_agents.errors import option
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.pilots.asking import AskingPilot, answer
from robotwars_agents.pilots.bot_files import BotProcess, BotResponse
from robotwars_agents.pilots.entrant import FileEntrant
from robotwars_agents.pilots.protocol import Answer


@dataclass
class FilePilot(AskingPilot):
    """Asks a bot file, in a process that lasts for the match."""

    entrant: FileEntrant
    game: AnyGame
    seed: int
    client: ModelClient
    _process: BotProcess | None = None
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
        if said.raised:
            self.client.warn(
                f"{self.entrant.source}: {said.raised}; that counts as an invalid reply"
            )
            return answer(said.raised, started, "raised", thoughts=said.printed)
        if said.late:
            self.client.warn(
                f"{self.entrant.source}: took longer than {option('timeout')}, and forfeits"
            )
        return answer(
            said.said or "", started, "late" if said.late else "stop", thoughts=said.printed
        )

    def close(self) -> None:
        if self._process:
            self._process.close()

    async def _decide(self, step: int, observation: Json) -> tuple[BotResponse, float]:
        timeout, chance = (
            self.client.pool.limits.timeout,
            Chance(self.seed, "file", self.entrant.id),
        )
        if not (self._process and self._process.is_running):
            process = self._process = BotProcess(self.entrant.given, self.game)
            if failure := await in_own_thread(lambda: process.load(chance.draw(0), timeout)):
                process.close()
                return BotResponse(raised=failure), time.monotonic()
        process, started = self._process, time.monotonic()
        said = await in_own_thread(lambda: process.decide(observation, chance.draw(step), timeout))
        return said, started
