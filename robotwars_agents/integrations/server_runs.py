"""The MCP server's matches and trials, which go on in the background between tool calls."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from robotwars_agents.experiment.runner import MatchesFinished
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.result import Result
from robotwars_agents.players.player import Question


class AgentMatch:
    """A match that plays in the background, and waits whenever it is the agent's turn."""

    def __init__(self, play: Callable[[RunControl], Awaitable[Result]]) -> None:
        self.control = RunControl(ask=self._ask)
        self._question: asyncio.Future[Question] = asyncio.Future()
        self._reply: asyncio.Future[str] | None = None  # None until the question has been shown
        self._answered: asyncio.Future[str] = asyncio.Future()
        self.task = asyncio.ensure_future(play(self.control))

    @property
    def awaited(self) -> list[asyncio.Future[Any]]:
        """The futures to wait for. One is done once there is something to tell the agent."""
        return [self._question, self.task]

    def answer(self, action: str) -> bool:
        """Plays the agent's action, and says whether it was taken.

        It is not taken if the agent has yet to see the turn.
        """
        if not self._reply or self._reply.done():
            return False
        self._reply.set_result(action)
        self._question = asyncio.Future()
        self._reply = None
        return True

    def show(self) -> Question | Result:
        """The turn that waits for the agent, or the result."""
        if self.task.done():
            return self.task.result()
        self._reply = self._answered
        return self._question.result()

    async def _ask(self, question: Question) -> str:
        self._answered = asyncio.Future()
        self._question.set_result(question)
        return await self._answered


class AgentTrial:
    """A trial or a comparison. If its call is cancelled and repeated, it carries on."""

    def __init__(
        self, name: str, play: Callable[[RunControl], Awaitable[Evaluation | Comparison]]
    ) -> None:
        self.name = name
        self._play = play
        self.progress = MatchesFinished(0, 0)
        self.was_told = False  # whether the agent has had its result
        self.start()

    def start(self) -> None:
        self.control = RunControl(self._on_progress)
        self.is_cancelled = False
        self.task = asyncio.ensure_future(self._play(self.control))

    def _on_progress(self, event: object) -> None:
        if isinstance(event, MatchesFinished):
            self.progress = event
