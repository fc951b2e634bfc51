"""What there is to show for a match, which may still be playing."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from robotwars_agents.report.resuming import way_to_resume
from robotwars_agents.report.web.browser_player import BrowserPlayer
from robotwars_agents.report.web.document import document
from robotwars_agents.report.web.frames import Frames, Object


class MatchSite:
    """Serves one match. A person who is playing it gets only their own view until the end.

    `flags` are those that a resume should repeat.
    """

    def __init__(
        self, folder: Path, player: BrowserPlayer | None = None, flags: Sequence[str] = ()
    ) -> None:
        self._whole, self._player, self._lock = Frames(folder), player, threading.Lock()
        self._theirs = Frames(folder, player.people) if player else None
        self._folder, self._flags = folder, flags
        self.is_watched = False
        self.end_was_seen = threading.Event()

    def initial_data(self) -> Object:
        return self._since(0, self._folder, is_whole=False)

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        return None if key else self._since(frame, self._folder, is_whole=is_whole)

    def report(self, version: str) -> None:
        return None

    def answer(self, number: int, reply: str) -> bool:
        return self._player is not None and self._player.answer(number, reply)

    def as_file(self, tell: Callable[[str], None]) -> bytes:
        """The file may be shared, so it has only the last part of the folder's path."""
        return document(self._since(0, Path(self._folder.resolve().name), is_whole=False), {})

    def _since(self, frame: int, named: Path, *, is_whole: bool) -> Object:
        update: Object
        with self._lock:
            # Read the question first, so that the frames are never older than it.
            question = self._player and self._player.question
            if self._theirs:
                self._theirs.catch_up()
            if self._theirs and not self._theirs.is_over:
                shown, update = self._theirs, self._theirs.since(frame)
                # If it was answered meanwhile, the frames may be newer than it.
                is_open = self._player and question is self._player.question
                update["question"] = question if is_open else None
            else:
                shown, update = self._whole, self._whole.since(frame if is_whole else 0)
            replay = shown.replay
            if update["state"] == "stopped" and not replay.setup.scored:  # Else it is only a part.
                stop, players = replay.stopped, replay.setup.players
                resume = way_to_resume(self._folder, stop, players, named=named, flags=self._flags)
                update["resume"] = asdict(resume)
        self.is_watched = True
        if update["state"] != "playing":
            self.end_was_seen.set()
        return update
