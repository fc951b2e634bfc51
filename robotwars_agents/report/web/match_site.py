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
from robotwars_agents.report.web.outline import outline
from robotwars_agents.report.web.site import Site
from robotwars_agents.report.wording.resuming import way_to_resume
from robotwars_agents.review.kept import kept_review


class BrowserPlayer:
    """Holds the question that the page shows, until the page answers it."""

    def __init__(self, game: AnyGame, players: Sequence[str], people: tuple[str, ...]) -> None:
        if len(people) > 1 and game.has_secrets:
            problem = "--browser: two people would see each other's secrets; enter one"
            if game.source:
                problem += ". If the game has no secrets, give its class `has_secrets = False`"
            raise InputError(problem)
        self._game = game
        self._players = players
        self._page = asyncio.Lock()  # People who act at once take turns at the page.
        self._question_numbers = count(1)
        self._lock = threading.Lock()
        self.people = people
        self.question: dict[str, Any] | None = None
        self._reply: Future[str] = Future()

    async def ask(self, question: Question) -> str:
        shown = self._for_the_page(question)
        async with self._page:
            with self._lock:
                self._reply = Future()
                self.question = shown | {"number": next(self._question_numbers)}
            try:
                return await asyncio.wrap_future(self._reply)
            finally:
                self.question = None

    def _for_the_page(self, question: Question) -> Object:
        game = self._game
        seen = question.observation
        marks = game.draw_observation(seen).marks
        is_prompt_json = bool(game.source) and not game.source.template
        return {
            "player": question.player,
            "marks": [[*cell, mark] for cell, mark in marks.items()],
            "rules": question.rules,
            "report": question.report,
            "outline": outline(seen, self._players) if is_prompt_json else None,
            "problem": question.problem,
            "talk": question.talk,
            "choices": [astuple(choice) for choice in game.choices(seen)],
            "areas": list(game.click_areas(seen).items()),
        }

    def answer(self, number: int, reply: str) -> bool:
        """Says whether the reply was taken. `number` keeps a stale tab from answering."""
        with self._lock:
            question = self.question
            is_current = question is not None and question["number"] == number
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
        self._full_view = Frames(folder)
        self._own_view = Frames(folder, player.people) if player else None
        self._player = player
        self._folder = folder
        self._flags = flags
        self._lock = threading.Lock()
        self.is_watched = False

    def read_review(self) -> bool:
        """Takes in a review that was made after the match, and says whether there is one."""
        with self._lock:
            self._full_view = Frames(self._folder)
            return kept_review(self._full_view.replay) is not None

    def initial_data(self) -> Object:
        return self._since(0, self._folder, is_whole=False)

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        return None if key else self._since(frame, self._folder, is_whole=is_whole)

    def report(self, version: str) -> None:
        return None

    def answer(self, number: int, reply: str) -> bool:
        return self._player is not None and self._player.answer(number, reply)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        """The data for a file. That may be shared, so it has the folder's name and not its path."""
        return self._since(0, Path(self._folder.resolve().name), is_whole=False), {}

    def _since(self, frame: int, named: Path, *, is_whole: bool) -> Object:
        """The match from this frame on. `named` is the folder as a command should name it."""
        with self._lock:
            # Read the question first, so that the frames are never older than it.
            question = self._question()
            if self._own_view:
                self._own_view.catch_up()
            if self._own_view and not self._own_view.is_over:
                view = self._own_view
                update = view.since(frame)
                # If it was answered meanwhile, the frames may be newer than it.
                update["question"] = question if question is self._question() else None
            else:
                view = self._full_view
                update = view.since(frame if is_whole else 0)
            replay = view.replay
            # A match with scored players is part of a larger run, and is not resumed by itself.
            if update["state"] == "stopped" and not replay.setup.scored:
                players = replay.setup.players
                resume = way_to_resume(
                    self._folder, replay.stopped, players, named=named, flags=self._flags
                )
                update["resume"] = asdict(resume)
        self.is_watched = True
        return update

    def _question(self) -> Object | None:
        return self._player.question if self._player else None
