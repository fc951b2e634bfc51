"""A Python bot file, as an entrant and as a player. An error in it is an invalid reply."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.paths import shareable, shortened
from robotwars_agents.files.text import printable
from robotwars_agents.games import GAMES
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.talk import Inbox
from robotwars_agents.models.exchange import Finish
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.bots.code import BotFile, read_bot
from robotwars_agents.players.bots.process import BotProcess, BotResponse, failure_to_load
from robotwars_agents.players.entrant import CodeEntrant, Entrant, EntrantContext, Requested
from robotwars_agents.players.player import Answer, AskedOnce, MatchContext, Player, free_answer


class FileEntrant(CodeEntrant):
    """A Python bot file."""

    needs_graph = False
    open_files = 4  # the pipes of its process

    kind: Literal["file"] = "file"
    source: str  # its path

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        file = read_bot(asked.what)
        source = printable(shortened(asked.what))
        made = cls(id=name, given=file, source=source, fingerprint=file.fingerprint)
        made.check_loads(context.game, context.pool)
        return made

    def player(self, match: MatchContext) -> Player:
        return BotFilePlayer(self, match)

    @property
    def origin(self) -> str:
        return f"{self.source} ({self.fingerprint})"

    @property
    def flags_to_resume(self) -> list[str]:
        # A record holds no absolute path, so a bot outside the working folder is under `...`.
        is_outside = self.given and self.source.startswith("...")
        path = Path(self.given.path if is_outside else self.source)
        return ["--bots", str(path.parent)]

    def prepare(self, pool: ModelPool) -> None:
        if self.given is None:
            raise InputError(
                f"{self.name} is the Python bot {self.source}, which is run only if you "
                f"name it; add {option('bots', 'PATH')}"
            )
        super().prepare(pool)

    def check_can_be_sent(self, *, is_local: bool) -> None:
        if self.given and self.given.has_helpers and not is_local:
            raise InputError(
                f"{self.name}: a cluster is sent this bot's file, but not what it imports; "
                f"make it one file, or use {option('workers')}"
            )

    def check_loads(self, game: AnyGame, pool: ModelPool) -> None:
        if not self.given:
            return
        if failure := failure_to_load(self.given, game, pool.limits.bot_timeout):
            lacking = re.search(r"No module named '(\w+)'", failure)
            hint = f"; add {option('game', lacking[1])}" if lacking and lacking[1] in GAMES else ""
            pool.add_users_code()
            raise InputError(f"{self.source}: {pool.keys.redact(failure)}{hint}")

    def attach(self, named: Sequence[object]) -> None:
        path = Path(self.source)
        files = [each for each in named if isinstance(each, BotFile)]
        same = [f for f in files if (f.path.name, f.fingerprint) == (path.name, self.fingerprint)]
        # Of several copies, the one at the recorded path comes first.
        same.sort(key=lambda file: shortened(file.path) != shortened(path.absolute()))
        if files and not same:
            raise InputError(
                f"{option('bots')}: {self.source} is not among these bots, or has changed since "
                "play began; name it as it was then, or start again"
            )
        self.given = same[0] if same else None

    def changed_files(self, imports: Mapping[str, str]) -> list[str]:
        return self.given.changed(imports) if self.given else []


@dataclass
class BotFilePlayer(AskedOnce):
    """Asks a bot file, in a process that lasts for the match."""

    entrant: FileEntrant
    match: MatchContext
    _process: BotProcess | None = None
    _opened: list[str] = field(default_factory=list)  # since the last answer
    _missed: list[tuple[int, Json]] = field(default_factory=list)  # steps that it has yet to see

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        """Keeps the step to show to the bot again, which is how a resume rebuilds its globals."""
        self._missed.append((step, observation))

    async def ask(self, step: int, observation: Json, heard: Inbox | None) -> Answer:
        async with self.match.client.stop.waiting(), self.match.client.pool.limiter.slots:
            for missed_step, missed_observation in self._missed:
                await self._decide(missed_step, missed_observation)
            self._missed.clear()
            response, started = await self._decide(step, observation)
        answer = self._as_answer(response, started)
        answer.imports = self.entrant.given.imports(self._opened)
        self._opened = []
        return answer

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _as_answer(self, response: BotResponse, started: float) -> Answer:
        """The answer to record, with no keys in it. It warns if the bot failed or was late."""
        redact = self.match.client.pool.keys.redact
        source = self.entrant.source
        finish: Finish
        if response.raised:
            finish = "raised"
            text = shareable(redact(response.raised))
            self.match.client.warn(f"{source}: {text}; that counts as an invalid reply")
        else:
            finish = "late" if response.late else "stop"
            text = redact(response.said or "")
        if response.late:
            self.match.client.warn(f"{source}: took longer than {option('timeout')}, and forfeits")
        return free_answer(text, started, finish, thoughts=shareable(redact(response.printed)))

    async def _decide(self, step: int, observation: Json) -> tuple[BotResponse, float]:
        """The bot's response, and when it was asked. Its process is started if none is running."""
        timeout = self.match.client.pool.limits.bot_timeout
        chance = Chance(self.match.seed, "file", self.entrant.id)
        if not (self._process and self._process.is_running):
            process = self._process = BotProcess(self.entrant.given, self.match.game)
            loaded = await in_own_thread(lambda: process.load(chance.draw(0), timeout))
            self._opened += loaded.opened
            if loaded.raised:
                process.close()
                return loaded, time.monotonic()
        process = self._process
        started = time.monotonic()
        seed = chance.draw(step)
        response = await in_own_thread(lambda: process.decide(observation, seed, timeout))
        self._opened += response.opened
        return response, started
