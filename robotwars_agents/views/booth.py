"""The announcer's own process. It follows the record, and takes only the time that others leave."""

import asyncio
import json
import os
import sys
import threading
from collections import deque
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from opentelemetry.trace import NoOpTracer

from robotwars_agents.errors import BadRecord, InputError, Stop
from robotwars_agents.files.json_lines import Appender
from robotwars_agents.games.replies import split_reasoning
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.record import GrowingRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.models.exchange import Request
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import WarriorEntrant
from robotwars_agents.prompting import prompts
from robotwars_agents.views.commentary import COMMENTARY_FILE, Call

_MOST_TURNS_BEHIND = 10
_MOST_NEWS = 8
_LONGEST_CALL = 400
_ONE_SENTENCE = "action ::= [A-Za-z] [^.!?\\n]{10,110} [.!]"


@dataclass
class _Turn:
    number: int
    step: int = 0
    actions: list[tuple[str, str]] = field(default_factory=list)
    news: list[str] = field(default_factory=list)


class _Booth:
    def __init__(self, voice: WarriorEntrant, folder: Path, arena: Arena) -> None:
        self._voice, self._folder, self._arena = voice, folder, arena
        self._replay = Replay(GrowingRecord(folder))
        self._waiting: deque[_Turn] = deque()
        self._open: _Turn | None = None

    async def call_the_match(self, since: int) -> None:
        with closing(Appender(self._folder / COMMENTARY_FILE)) as kept:
            while True:
                self._follow(since)
                if self._waiting:
                    if call := await self._call(self._next_turn()):
                        kept.append(call)
                        print(json.dumps(call), flush=True)
                elif self._replay.outcome:
                    return
                else:
                    await asyncio.sleep(0.05)

    def _follow(self, since: int) -> None:
        replay, game = self._replay, self._replay.game
        for step in (step.line for step in replay if step.line.step > since):
            turn = self._open = self._open or _Turn(step.turn)
            turn.step = step.step
            turn.actions += [(player, str(made)) for player, made in step.decisions.items()]
            turn.news += filter(None, map(game.narrate, step.events))
            if outcome := replay.outcome:
                turn.news.append(outcome.summary)
            if outcome or game.turn(replay.position) != step.turn:
                self._waiting.append(turn)
                self._open = None

    def _next_turn(self) -> _Turn:
        """When it has fallen far behind, one call covers all the turns that it missed."""
        if len(self._waiting) <= _MOST_TURNS_BEHIND:
            return self._waiting.popleft()
        latest = self._waiting[-1]
        latest.news = [line for turn in self._waiting for line in turn.news]
        self._waiting.clear()
        return latest

    async def _call(self, turn: _Turn) -> Call | None:
        voice = self._voice
        request = Request(
            warrior=voice.name,
            conversation=self._replay.setup.id,
            model=voice.model,
            system=voice.system,
            prompt=prompts.announcer_report(
                turn.number, turn.actions[-_MOST_NEWS:], turn.news[-_MOST_NEWS:]
            ),
            sampling=voice.sampling.given(),
            grammar=_ONE_SENTENCE,
            seed=turn.step,
        )
        reply = await self._arena.client.ask(request, NoOpTracer(), lambda failure: None)
        text = " ".join(split_reasoning(reply.text)[1].partition("<think>")[0].split())
        return Call(step=turn.step, turn=turn.number, text=text[:_LONGEST_CALL]) if text else None


def _leave_with_the_match() -> None:
    os.read(0, 1)  # Nothing more is sent, so this returns when the match's process is gone.
    os._exit(0)


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    brief = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_leave_with_the_match, daemon=True).start()
    voice, listed = WarriorEntrant(**brief["voice"]), brief["models_file"]
    try:
        with Arena(lambda warning: None) as arena:
            arena.admit(
                [voice], Limits(**brief["limits"]), ModelsFile(listed and Path(listed), arena.warn)
            )
            arena.load(progress=False)
            asyncio.run(_Booth(voice, Path(brief["folder"]), arena).call_the_match(brief["since"]))
    except (InputError, Stop, BadRecord, OSError) as error:
        print(json.dumps({"silenced": str(error)}), flush=True)


if __name__ == "__main__":
    main()
