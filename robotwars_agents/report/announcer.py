"""The announcer: a task that comments on each turn of a match, and never makes the match wait."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opentelemetry.trace import NoOpTracer

from robotwars_agents.errors import InputError, Stop, log
from robotwars_agents.games.grammar import gbnf
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.commentary import Comment, last_model, store_comment, store_status
from robotwars_agents.match.lines import Stepped
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.spending import run_id
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.costs.limiter import Call, Permit
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import EntrantContext
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.prompted import PromptedEntrant, models_of, prompted_among
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.texts.text_warrior import document_of
from robotwars_agents.tracing.langsmith import without_langsmith
from robotwars_agents.waits import WAITS

_MARKDOWN_FILE = re.compile(r"(?i)\.md(@|$)")
_MOST_TURNS_BEHIND = 10  # Past this, one comment covers all the turns that were missed.
_MOST_LINES = 8  # of each kind, in one prompt
_MOST_SILENT_REPLIES = 3
_LONGEST_COMMENT = 400  # characters
_ONE_SENTENCE = "action ::= [A-Za-z] [^.!?\\n]{10,110} [.!]"


def model_of_the_run(spec: str, folder: Path) -> str | None:
    """The model for an announcer that joins a resumed match, where there is no `--model`.

    That is the model that the announcer last had, or else the one that all the warriors share.
    None leaves the choice to the announcer's file.
    """
    record = FileRecord(folder)
    if not (record.exists() and _MARKDOWN_FILE.search(spec)):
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
    if not _MARKDOWN_FILE.search(spec):
        raise InputError(f"--announcer {spec}: should be FILE.md or FILE.md@PROVIDER/MODEL")
    if parse_spec(spec)[0].model:
        model = None  # The model after the @ is used instead.
    rules = prompts.shipped_prompt("announcer.md")
    context = EntrantContext(game, pool, model, fixed_rules={"full": rules, "brief": rules})
    found = prompted_among(read_entrants([spec], context))
    if len(found) != 1:
        raise InputError(f"--announcer {spec}: should be one file")
    return found[0]


@dataclass
class _Turn:
    """What happened in one turn."""

    number: int
    step: int = 0  # the turn's last step
    actions: list[tuple[str, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    said: list[Speech] = field(default_factory=list)


class Announcer:
    """Comments on a match's turns, from a task in the background.

    Make it on the match's event loop, `add` each step, and `close` it afterwards. Its calls count
    against the match's caps and rate limits.
    """

    def __init__(
        self,
        entrant: PromptedEntrant,
        match: MatchState,
        folder: Path,
        pool: ModelPool,
        match_stop: StopSignal,
    ) -> None:
        self.on_comment: Callable[[int, str], None] = lambda turn, text: None
        self._entrant = entrant
        self._match = match
        self._match_stop = match_stop
        self._folder = folder
        self._warn = pool.warn
        self._pool = pool.in_the_background()
        self._client = ModelClient(self._pool, StopSignal(), self._permit, log.warning)
        # It must not take a player's place at a server that has no more places than players.
        sharing = models_of(match.setup.players).count(entrant.model)
        self.waits_for_the_end = not pool.has_room_beside(entrant.model, sharing)
        self._open_turn: _Turn | None = None
        self._unannounced: deque[_Turn] = deque()
        self._has_news = asyncio.Event()
        self._spent = Spend()  # on the comment that is under way
        self._silent_replies = 0  # in a row
        self._task = asyncio.create_task(self._run())

    def add(self, step: Stepped) -> None:
        """Takes the step that the match has just played."""
        match = self._match
        turn = self._open_turn or _Turn(step.turn)
        turn.step = step.step
        turn.actions += [(player, str(made)) for player, made in step.decisions.items()]
        # A person who is playing may read the comments, and must learn no secret from them.
        people = [player.id for player in match.setup.players if player.is_person]
        turn.said += [each for each in step.said if all(map(each.is_known_to, people))]
        turn.lines += filter(None, map(match.game.narrate, step.events))
        if match.outcome:
            turn.lines.append(match.outcome.summary)
        if match.outcome or match.turn != step.turn:
            self._unannounced.append(turn)
            self._has_news.set()
            self._open_turn = None
        else:
            self._open_turn = turn

    def finish(self) -> None:
        """Waits a little for the last comments. Call it while the event loop is not running."""
        seconds = WAITS.for_the_announcer
        with suppress(KeyboardInterrupt):
            self._task.get_loop().run_until_complete(asyncio.wait([self._task], timeout=seconds))
        if not self._task.done():
            self.close()
            self._set_status(failure=f"it was still not done {seconds:g} s after the match ended")
            self._warn(f"the announcer was cut off {seconds:g} s after the match ended")

    def close(self) -> None:
        """Cancels the task and any call under way. Call it while the event loop is not running."""
        if self._task.cancel():
            self._task.get_loop().run_until_complete(asyncio.wait([self._task]))

    async def _run(self) -> None:
        try:
            await in_own_thread(self._load)
            with without_langsmith():
                while turn := await self._next_turn():
                    await self._comment_on(turn)
        except Exception as error:  # Whatever goes wrong, the match goes on.
            self._set_status(failure=str(error))
            self._warn(f"the announcer has stopped: {error}")

    def _load(self) -> None:
        self._entrant.prepare(self._pool)
        self._pool.load([self._entrant.model])

    async def _next_turn(self) -> _Turn | None:
        """Waits for a turn to comment on. None says that there will be no more."""
        while not self._match.outcome and (self.waits_for_the_end or not self._unannounced):
            self._has_news.clear()
            await self._has_news.wait()
        if not self._unannounced or (self._match_stop.reason and not self._match.outcome):
            return None
        if len(self._unannounced) <= _MOST_TURNS_BEHIND:
            return self._unannounced.popleft()
        # It has fallen far behind, so one comment covers all the turns that it missed.
        latest = self._unannounced[-1]
        latest.lines = [line for turn in self._unannounced for line in turn.lines]
        self._unannounced.clear()
        return latest

    async def _comment_on(self, turn: _Turn) -> None:
        """Asks the model for a comment, and stores it.

        What was spent is stored even if nothing was said, so that a resume keeps to the caps.
        """
        comment = Comment(step=turn.step, turn=turn.number, text="")
        self._spent = Spend()
        seconds = WAITS.silent_announcer
        overdue = asyncio.get_running_loop().call_later(
            seconds, partial(self._set_status, waited=seconds)
        )
        try:
            reply = await self._client.ask(self._request(turn), NoOpTracer(), lambda failure: None)
            comment["text"] = self._text_of(reply)
        finally:
            overdue.cancel()
            if self._spent.calls:
                store_comment(self._folder, comment, self._spent, self._entrant)
        if comment["text"]:
            self.on_comment(turn.number, comment["text"])

    def _request(self, turn: _Turn) -> Request:
        entrant = self._entrant
        prompt = prompts.shipped_prompt(
            "announcer-report.md",
            turn=turn.number,
            actions=turn.actions[-_MOST_LINES:],
            said=turn.said[-_MOST_LINES:],
            news=turn.lines[-_MOST_LINES:],
        )
        return Request(
            warrior=entrant.name,
            seat=entrant.id,
            conversation=self._match.setup.id,
            model=entrant.model,
            system=entrant.system,
            prompt=prompt,
            sampling=entrant.sampling.given(),
            grammar=gbnf.reply(_ONE_SENTENCE, notes=0),
            seed=turn.step,
        )

    def _text_of(self, reply: Reply) -> str:
        """The comment in a reply. Raises Stop once several replies in a row have held none."""
        _, answer, is_unclosed = split_reasoning(reply.text)
        self._silent_replies = 0 if answer.strip() else self._silent_replies + 1
        if self._silent_replies == _MOST_SILENT_REPLIES:
            replies = f"{_MOST_SILENT_REPLIES} replies in a row"
            if is_unclosed or reply.finish == "length":
                advice = "raise max_tokens in its file, or lower its reasoning_effort"
                raise Stop(f"{replies} were cut off before any comment; {advice}")
            raise Stop(f"{replies} held no comment")
        return " ".join(answer.split())[:_LONGEST_COMMENT]

    @asynccontextmanager
    async def _permit(self, call: Call) -> AsyncIterator[Permit]:
        async with self._pool.limiter.background_permit(run_id(self._folder), call) as permit:
            try:
                yield permit
            finally:
                self._spent += permit.spent

    def _set_status(self, failure: str | None = None, waited: float | None = None) -> None:
        with suppress(OSError):  # Only the page needs it.
            store_status(self._folder, failure, waited)
