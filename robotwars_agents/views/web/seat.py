"""A person's seat in the browser. The match asks on its loop, and the server's threads answer."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import astuple
from itertools import count
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.pilots.asking import Question
from robotwars_agents.pilots.entrant import Entrant


class Seat(Watcher):
    def __init__(self, game: AnyGame, players: Sequence[Entrant]) -> None:
        self._game, self._numbers, self._lock = game, count(1), threading.Lock()
        self.people = tuple(player.id for player in players if player.kind == "human")
        if len(self.people) > 1 and not game.is_open:
            raise InputError("--browser: two people would see each other's secrets; enter one")
        self.question: dict[str, Any] | None = None
        self._reply: Future[str] = Future()

    async def ask(self, question: Question) -> str:
        choices = self._game.choices(question.observation)
        with self._lock:
            self._reply = Future()
            self.question = {
                "number": next(self._numbers),
                "player": question.player,
                "when": self._game.sketch(question.observation)
                .caption.partition(", ")[2]
                .capitalize(),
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
        """The number keeps a double click, or a stale tab, from answering the next question."""
        with self._lock:
            question = self.question
            if not (
                question
                and question["number"] == number
                and self._reply.set_running_or_notify_cancel()
            ):
                return False
            self.question = None
            self._reply.set_result(reply)
            return True
