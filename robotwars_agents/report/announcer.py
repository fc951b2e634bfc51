"""Starts the announcer's process, and reads its comments."""

import json
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.files.json_lines import as_json
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.commentary import Comment, last_model, store_comment, store_failure
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.spending import run_id
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import EntrantContext
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.prompted import PromptedEntrant, models_of, prompted_among
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.texts.text_warrior import document_of
from robotwars_agents.waits import WAITS

_FILE = re.compile(r"(?i)\.md(@|$)")


def model_of_the_run(spec: str, folder: Path) -> str | None:
    """The model for an announcer that joins a resumed match, where there is no `--model`.

    It is the one that it had, or else the one that all the warriors share. None leaves the choice
    to its file.
    """
    if not ((record := FileRecord(folder)).exists() and _FILE.search(spec)):
        return None
    file = parse_spec(spec)[0]
    if earlier := last_model(folder, file.id):
        return earlier
    if document_of(file.what).front_matter.data.get("model"):
        return None
    shared = set(models_of(Replay(record).setup.players))
    return shared.pop() if len(shared) == 1 else None


def load_announcer(spec: str, game: AnyGame, model: str | None, pool: ModelPool) -> PromptedEntrant:
    """Reads an announcer's file, which is a warrior file with other rules."""
    if not _FILE.search(spec):
        raise InputError(f"--announcer {spec}: should be FILE.md or FILE.md@PROVIDER/MODEL")
    model = None if parse_spec(spec)[0].model else model
    rules = prompts.shipped_prompt("announcer.md")
    context = EntrantContext(game, pool, model, fixed_rules={"full": rules, "brief": rules})
    if len(found := prompted_among(read_entrants([spec], context))) != 1:
        raise InputError(f"--announcer {spec}: should be one file")
    return found[0]


class Announcer:
    """A commentator in a process of its own. It asks here before each call, to share the caps."""

    def __init__(
        self, entrant: PromptedEntrant, match: MatchState, folder: Path, pool: ModelPool
    ) -> None:
        self.on_comment: Callable[[int, str], None] = lambda turn, text: None
        self._warn, self._is_closed = pool.warn, False
        self._entrant, self._folder, self._limiter = entrant, folder, pool.limiter
        self._run, self._charged = run_id(folder), list[Spend]()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "robotwars_agents.report.announcer_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        game = match.game.source and match.game.source.packed
        config = pickle.dumps((entrant, game, folder, match.steps, pool.limits, pool.models_file))
        self._listener = threading.Thread(target=self._listen, args=(config,), daemon=True)
        self._listener.start()

    def wait(self) -> None:
        """Gives it a little time to finish, once the match has."""
        with suppress(KeyboardInterrupt):
            self._listener.join(WAITS.for_the_announcer)
            if self._listener.is_alive():
                self._warn(f"the announcer is cut off, {WAITS.for_the_announcer} s after the match")

    def close(self) -> None:
        self._is_closed = True
        self._process.kill()
        self._listener.join()
        for charged in self._charged:  # It was cut off during a call, which may still be billed.
            with suppress(OSError):
                store_comment(
                    self._folder, Comment(step=0, turn=0, text=""), charged, self._entrant
                )

    def _allow(self, likely_cost: float) -> str | None:
        """Counts a call against the caps, or gives the reason why it may not be made."""
        try:
            self._limiter.charge(self._run, charged := Spend(1, likely_cost))
        except Stop as stop:
            return str(stop)
        self._charged.append(charged)
        return None

    def _listen(self, config: bytes) -> None:
        why = None
        with suppress(OSError, ValueError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(config)
            process.stdin.flush()
            for said in map(json.loads, process.stdout):
                if "asks" in said:
                    process.stdin.write(as_json(self._allow(said["asks"])) + b"\n")
                    process.stdin.flush()
                elif "spent" in said:
                    self._limiter.correct(self._run, self._charged.pop(), Spend(**said["spent"]))
                elif not (why := said.get("error")):
                    self.on_comment(said["turn"], said["text"])
        if why or (self._process.returncode and not self._is_closed):
            with suppress(OSError):
                store_failure(self._folder, why := why or "its process ended")
            self._warn(f"the announcer has stopped: {why}")
