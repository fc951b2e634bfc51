"""The announcer, as the match sees it: a process that is started, listened to and let go."""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from robotwars_agents.errors import InputError, Warn
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import WarriorEntrant
from robotwars_agents.pilots.roster import Recruiter
from robotwars_agents.pilots.specs import seats
from robotwars_agents.prompting import prompts

_LAST_WORDS_SECONDS = 20


def hire(
    spec: str, game: AnyGame, model: str | None, listed: ModelsFile, warn: Warn
) -> WarriorEntrant:
    if not re.search(r"(?i)\.md(@|$)", spec):
        raise InputError(f"--announcer {spec}: should be FILE.md or FILE.md@PROVIDER/MODEL")
    model = None if seats(spec)[0].model else model
    hired, problems = Recruiter(game, prompts.announcer_brief(), model, listed, warn).recruit(
        [spec]
    )
    if problems or len(hired) != 1 or hired[0].kind != "warrior":
        raise InputError(*problems or [f"--announcer {spec}: should be one file"])
    return hired[0]


class Announcer:
    """In a process of its own, it shares no budget, lock or interpreter with the match."""

    def __init__(
        self,
        voice: WarriorEntrant,
        folder: Path,
        since: int,
        limits: Limits,
        listed: ModelsFile,
        warn: Warn,
    ) -> None:
        self.on_call: Callable[[int, str], None] = lambda turn, text: None
        self._warn, self._is_dismissed = warn, False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "robotwars_agents.views.booth"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        brief = {
            "voice": voice.model_dump(),
            "folder": str(folder),
            "since": since,
            "limits": limits.model_dump(),
            "models_file": listed.location,
        }
        self._listener = threading.Thread(target=self._listen, args=(brief,), daemon=True)
        self._listener.start()

    def hear_out(self) -> None:
        with suppress(KeyboardInterrupt):
            self._listener.join(_LAST_WORDS_SECONDS)
            if self._listener.is_alive():
                self._warn(f"the announcer is cut off, {_LAST_WORDS_SECONDS} s after the match")

    def close(self) -> None:
        self._is_dismissed = True
        self._process.kill()
        self._listener.join()

    def _listen(self, brief: object) -> None:
        why = None
        with suppress(OSError, ValueError), self._process as booth:
            assert booth.stdin and booth.stdout
            booth.stdin.write(json.dumps(brief).encode() + b"\n")
            booth.stdin.flush()
            for said in map(json.loads, booth.stdout):
                if not (why := said.get("silenced")):
                    self.on_call(said["turn"], said["text"])
        if why or (self._process.returncode and not self._is_dismissed):
            self._warn(f"the announcer has fallen silent: {why or 'its process ended'}")
