"""What there is to show for a match, which may still be playing."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import asdict, astuple
from itertools import count
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.players.player import Question
from robotwars_agents.report.web.frames import Frames, Object
from robotwars_agents.report.web.site import Site
from robotwars_agents.report.wording.resuming import way_to_resume
from robotwars_agents.review.kept import kept_review


class BrowserPlayer:
    """Holds the question that the page shows, until the page answers it."""

    def __init__(self, game: AnyGame, people: tuple[str, ...]) -> None:
        self._game, self._numbers, self._lock = game, count(1), threading.Lock()
        self.people = people
        if len(self.people) > 1 and not game.is_open:
            raise InputError("--browser: two people would see each other's secrets; enter one")
        self.question: dict[str, Any] | None = None
        self._reply: Future[str] = Future()

    async def ask(self, question: Question) -> str:
        choices = self._game.choices(question.observation)
        drawing = self._game.draw_observation(question.observation)
        with self._lock:
            self._reply = Future()
            self.question = {
                "number": next(self._numbers),
                "player": question.player,
                "when": drawing.caption.partition(", ")[2].capitalize(),
                "marks": [[*cell, mark] for cell, mark in drawing.marks.items()],
                "rules": question.rules,
                "report": question.report,
                "problem": question.problem,
                "talk": question.talk,
                "choices": [astuple(choice) for choice in choices],
            }
        try:
            return await asyncio.wrap_future(self._reply)
        finally:
            self.question = None

    def answer(self, number: int, reply: str) -> bool:
        """Says whether the reply was taken. `number` keeps a stale tab from answering."""
        with self._lock:
            is_current = (question := self.question) and question["number"] == number
            if not (is_current and self._reply.set_running_or_notify_cancel()):
                return False
            self.question = None
            self._reply.set_result(reply)
            return True


class MatchSite(Site):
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

    def read_review(self) -> bool:
        """Takes in a review that was made after the match, and says whether there is one."""
        with self._lock:
            self._whole = Frames(self._folder)
            return kept_review(self._whole.replay) is not None

    def initial_data(self) -> Object:
        return self._since(0, self._folder, is_whole=False)

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        return None if key else self._since(frame, self._folder, is_whole=is_whole)

    def report(self, version: str) -> None:
        return None

    def answer(self, number: int, reply: str) -> bool:
        return self._player is not None and self._player.answer(number, reply)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        """The file may be shared, so it has only the last part of the folder's path."""
        return self._since(0, Path(self._folder.resolve().name), is_whole=False), {}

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
        return update
