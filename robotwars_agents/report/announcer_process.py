"""The announcer's own process. It follows the record, at the lowest priority."""

import asyncio
import json
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from opentelemetry.trace import NoOpTracer

from robotwars_agents.errors import USES_FLAGS, BadRecord, InputError, Stop, log
from robotwars_agents.games.grammar import gbnf
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.registry import add_game
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.commentary import Comment, store_comment
from robotwars_agents.match.record import GrowingRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.costs.limiter import Call, Limiter, Permit
from robotwars_agents.models.exchange import Request
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.players.prompted import PromptedEntrant
from robotwars_agents.players.roster import prepare_all
from robotwars_agents.players.texts import prompts

_MOST_TURNS_BEHIND = 10
_MOST_LINES = 8
_MOST_SILENT_REPLIES = 3
_LONGEST_COMMENT = 400
_ONE_SENTENCE = "action ::= [A-Za-z] [^.!?\\n]{10,110} [.!]"


@dataclass
class _Turn:
    number: int
    step: int = 0
    actions: list[tuple[str, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    said: list[Speech] = field(default_factory=list)


class _Commentator:
    def __init__(self, announcer: PromptedEntrant, folder: Path, client: ModelClient) -> None:
        self._announcer, self._folder, self._client = announcer, folder, client
        self._replay = Replay(GrowingRecord(folder))
        self._waiting: deque[_Turn] = deque()
        self._open: _Turn | None = None
        self._silent_replies = 0  # in a row

    async def commentate(self, since: int) -> None:
        while True:
            self._follow(since)
            if self._waiting:
                await self._comment_on(self._next_turn())
            elif self._replay.outcome:
                return
            else:
                await asyncio.sleep(0.05)

    def _follow(self, since: int) -> None:
        replay, game = self._replay, self._replay.game
        # A person who is playing may read the comments, and must learn no secret from them.
        people = [player.id for player in replay.setup.players if player.is_person]
        for step in (step.line for step in replay if step.line.step > since):
            turn = self._open = self._open or _Turn(step.turn)
            turn.step = step.step
            turn.actions += [(player, str(made)) for player, made in step.decisions.items()]
            turn.said += (each for each in step.said if all(map(each.is_known_to, people)))
            turn.lines += filter(None, map(game.narrate, step.events))
            if outcome := replay.outcome:
                turn.lines.append(outcome.summary)
            if outcome or game.turn(replay.position) != step.turn:
                self._waiting.append(turn)
                self._open = None

    def _next_turn(self) -> _Turn:
        """When it has fallen far behind, one comment covers all the turns that it missed."""
        if len(self._waiting) <= _MOST_TURNS_BEHIND:
            return self._waiting.popleft()
        latest = self._waiting[-1]
        latest.lines = [line for turn in self._waiting for line in turn.lines]
        self._waiting.clear()
        return latest

    async def _comment_on(self, turn: _Turn) -> None:
        """Stores what was spent even if nothing was said, so that a resume keeps to the caps."""
        limiter, comment = (
            self._client.pool.limiter,
            Comment(step=turn.step, turn=turn.number, text=""),
        )
        before = limiter.spent
        try:
            comment["text"] = await self._ask(turn)
        finally:
            if (spent := limiter.spent - before).calls:
                store_comment(self._folder, comment, spent, self._announcer)
        if comment["text"]:
            _tell(comment)

    async def _ask(self, turn: _Turn) -> str:
        announcer = self._announcer
        told = {
            "actions": turn.actions[-_MOST_LINES:],
            "said": turn.said[-_MOST_LINES:],
            "news": turn.lines[-_MOST_LINES:],
        }
        request = Request(
            warrior=announcer.name,
            seat=announcer.id,
            conversation=self._replay.setup.id,
            model=announcer.model,
            system=announcer.system,
            prompt=prompts.shipped_prompt("announcer-report.md", turn=turn.number, **told),
            sampling=announcer.sampling.given(),
            grammar=gbnf.reply(_ONE_SENTENCE, notes=0),
            seed=turn.step,
        )
        reply = await self._client.ask(request, NoOpTracer(), lambda failure: None)
        _, answer, is_unclosed = split_reasoning(reply.text)
        self._silent_replies = 0 if answer.strip() else self._silent_replies + 1
        if self._silent_replies == _MOST_SILENT_REPLIES:
            replies = f"{_MOST_SILENT_REPLIES} replies in a row"
            if is_unclosed or reply.finish == "length":
                advice = "raise max_tokens in its file, or lower its reasoning_effort"
                raise Stop(f"{replies} were cut off before any comment; {advice}")
            raise Stop(f"{replies} held no comment")
        return " ".join(answer.split())[:_LONGEST_COMMENT]


def _tell(message: Mapping[str, object]) -> None:
    print(json.dumps(message), flush=True)


def _listen(refusals: SimpleQueue[str | None]) -> None:
    """Takes the answers of the match's process, and exits once that is gone."""
    with open(0, "rb", closefd=False) as answers:  # `sys.stdin` would hold up a normal exit.
        for line in answers:
            refusals.put(json.loads(line))
    os._exit(0)


@asynccontextmanager
async def _permit(
    limiter: Limiter, refusals: SimpleQueue[str | None], call: Call
) -> AsyncIterator[Permit]:
    """This process keeps its own rate limits, and the match's process keeps the caps."""
    async with limiter.permit("announcer", call) as permit:
        _tell({"asks": permit.likely_cost or 0})
        if refusal := refusals.get():
            raise Stop(refusal)
        try:
            yield permit
        finally:
            _tell({"spent": vars(permit.spent)})


def main() -> None:
    """Reads its configuration from standard input, and prints a line of JSON for each comment."""
    if hasattr(os, "nice"):
        os.nice(19)
    USES_FLAGS.set(True)
    announcer, game, folder, since, limits, models_file = pickle.load(sys.stdin.buffer)
    refusals = SimpleQueue[str | None]()
    threading.Thread(target=_listen, args=(refusals,), daemon=True).start()
    try:
        if game:
            add_game(GameSource.unpack(game))
        pool = ModelPool(limits, models_file, log.warning)
        prepare_all([announcer], pool)
        pool.load([announcer.model])
        client = ModelClient(
            pool, StopSignal(), partial(_permit, pool.limiter, refusals), log.warning
        )
        asyncio.run(_Commentator(announcer, folder, client).commentate(since))
    except (InputError, Stop, BadRecord, OSError) as error:
        _tell({"error": str(error)})


if __name__ == "__main__":
    main()
