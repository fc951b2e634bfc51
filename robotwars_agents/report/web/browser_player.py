"""A person who plays in the browser. The match asks on its loop, and a server thread answers."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import astuple
from itertools import count
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.players.player import Question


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
