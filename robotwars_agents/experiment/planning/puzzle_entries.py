"""The puzzles of a suite file: each is written out, or names a turn of a record."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.files.text import encodable
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.registry import check_player_count
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.puzzle import Puzzle, fits
from robotwars_agents.match.record import RECORD_FILE, FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.setup import MAX_SEED
from robotwars_agents.players.entrant import Id

_Text = Annotated[str, AfterValidator(encodable)]
_Patterns = Annotated[
    list[Annotated[_Text, Field(pattern=r"\S", max_length=200)]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
_Steps = list[dict[str, Decision]]


class PuzzleEntry(BaseModel):
    """One item under `puzzles`. docs/improving.md describes its keys."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: Id | None = None
    skill: Id = "kept"
    player: Id | None = None
    record: Path | None = None
    turn: int | None = Field(default=None, ge=0)
    decision: int = Field(default=1, ge=1)
    seed: int | None = Field(default=None, ge=-MAX_SEED, le=MAX_SEED)
    plays: dict[Id, str] = {}
    require: _Patterns = []
    forbid: _Patterns = []
    why: _Text = ""

    def replay(self, folder: Path) -> Replay | None:
        """Opens the entry's record, if it names one. Its path is relative to `folder`."""
        if not self.record:
            return None
        path = folder / self.record.expanduser()
        try:
            return Replay(FileRecord(path.parent if path.name == RECORD_FILE else path))
        except BadRecord as error:
            raise InputError(str(error)) from None

    def puzzle(self, game: AnyGame, folder: Path, default_name: str) -> Puzzle:
        """Plays up to the question. Raises InputError if that fails or the answers cannot apply."""
        self._check_keys()
        if replay := self.replay(folder):
            seed = replay.setup.seed
            players = [player.id for player in replay.setup.players]
            solver = self._solver(replay.setup)
            steps, seen = self._recorded_steps(game, replay, solver)
        else:
            seed = self.seed or 0
            players = list(self.plays)
            solver = self.player or ""
            steps, seen = self._written_steps(game, seed, solver)
        return Puzzle(
            name=self.name or default_name,
            skill=self.skill,
            seed=seed,
            players=players,
            solver=solver,
            steps=steps,
            require=[_checked_pattern(game, seen, pattern) for pattern in self.require],
            forbid=[_checked_pattern(game, seen, pattern) for pattern in self.forbid],
            why=self.why,
        )

    def _check_keys(self) -> None:
        is_recorded = self.record is not None and self.turn is not None
        is_written = self.seed is not None and bool(self.plays)
        if is_recorded == is_written:
            raise InputError("give either record and turn, or seed and plays")
        if is_written and self.player not in self.plays:
            raise InputError(f"player should be one of {', '.join(self.plays)}")
        if not (self.require or self.forbid):
            raise InputError("give require or forbid, or every valid answer would be right")
        if self.require and all(self._forbids(pattern) for pattern in self.require):
            raise InputError("all that it requires is also forbidden, so no answer would be right")

    def _forbids(self, required: str) -> bool:
        return any(fits(forbidden, required) for forbidden in self.forbid)

    def _solver(self, setup: Setup) -> str:
        """The id of the player who is asked: the one that is named, or else the scored one."""
        if self.player:
            found = [each.id for each in setup.players if self.player in (each.id, each.name)]
        else:
            found = setup.scored
        if len(found) != 1:
            ids = ", ".join(player.id for player in setup.players)
            raise InputError(f"player should be one of {ids}")
        return found[0]

    def _recorded_steps(self, game: AnyGame, replay: Replay, solver: str) -> tuple[_Steps, Json]:
        """A record's steps up to the question, and what the solver then sees."""
        if (replay.game.name, replay.game.settings) != (game.name, game.settings):
            raise InputError(
                f"{self.record} has another game or other settings than this suite; "
                "keep it in a suite file of its own"
            )
        steps: _Steps = []
        asked = 0  # the solver's decisions so far on the puzzle's turn
        try:
            for step in replay:
                steps.append(dict(step.line.decisions))
                if step.line.turn == self.turn and solver in steps[-1]:
                    asked += 1
                if asked == self.decision:
                    del steps[-1][solver]
                    return steps, step.observations[solver]
        except BadRecord as error:
            raise InputError(str(error)) from None
        raise InputError(f"{solver} makes no decision {self.decision} on turn {self.turn}")

    def _written_steps(self, game: AnyGame, seed: int, solver: str) -> tuple[_Steps, Json]:
        """The steps that `plays` spells out, and what the solver sees after them."""
        plays = {name: deque(_actions(text)) for name, text in self.plays.items()}
        if len(plays) < 2:
            raise InputError("plays should have at least two players")
        check_player_count(game, len(plays))
        match = Stepper.start(game, list(plays), {}, seed)
        steps: _Steps = []
        while acting := match.to_act:
            is_question = solver in acting and not plays[solver]
            scripted = [player for player in acting if not (is_question and player == solver)]
            steps.append({player: _next_play(match, player, plays[player]) for player in scripted})
            if is_question and not any(plays.values()):
                return steps, match.observe(solver)
            if is_question:
                raise InputError(f"plays goes on after {solver} is asked; remove the rest")
            match.step(steps[-1])
        raise InputError(f"the match ends before {solver} is asked")


def _actions(text: str) -> list[str]:
    return [action.strip() for action in text.split(";") if action.strip()]


def _next_play(match: Stepper, player: str, plays: deque[str]) -> Decision:
    turn = match.turn
    if not plays:
        raise InputError(f"plays has nothing for {player} on turn {turn}")
    decision = read_reply(match.game, match.observe(player), plays.popleft())
    if decision.invalid:
        raise InputError(f"{player}'s play on turn {turn} is not valid: {decision.why}")
    return decision


def _checked_pattern(game: AnyGame, seen: Json, pattern: str) -> str:
    """The pattern in its standard spelling. Raises InputError if no legal action fits it.

    Such a pattern is a typo, which would pass or fail every answer.
    """
    words = pattern.split()
    for action in _candidates(game, seen, words):
        if fits(pattern, action):
            return " ".join(words)
    if "+" not in pattern:
        respelt = read_reply(game, seen, pattern).action
        if respelt:  # The pattern was a whole action, in another spelling.
            return respelt
    raise InputError(
        f"no action that is legal on that turn fits {pattern!r}; check its spelling, and in a "
        "[list] put quotes around a pattern that has a comma"
    )


def _candidates(game: AnyGame, seen: Json, words: list[str]) -> Iterator[str]:
    """Legal actions that a pattern may fit: those to click, and its own words completed."""
    last = words[-1].rstrip("+")
    for choice in game.choices(seen):
        if not choice.most:
            number = ""
        elif last.isdecimal() and 1 <= int(last) <= choice.most:
            number = last
        else:
            number = str(choice.most)
        yield f"{choice.reply} {number}"
    for ending in [last], [last, "1"]:
        yield read_reply(game, seen, " ".join(words[:-1] + ending)).action or ""
