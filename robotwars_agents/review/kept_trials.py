"""Each entrant's trials take seconds, so they are played once and kept in the run's folder."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.players.expert_processes import on_another_core
from robotwars_agents.review.kept import DecisionsReviewed, OnReview
from robotwars_agents.review.review import Review, judged_among
from robotwars_agents.review.trials import Trials, decisions_in, steps_for, try_advice
from robotwars_agents.waits import WAITS

TRIALS_FILE = ".trials.json"

_MOST_STEPS_FOR_ALL = 400_000  # shared between a run's entrants
_STEPS_BETWEEN_REPORTS = 1000
_SECONDS_BETWEEN_REPORTS = 0.1


class _Entry(BaseModel):
    digest: str  # of all that the trials were made from
    steps: int
    trials: Trials


_ENTRIES = TypeAdapter(dict[str, _Entry])


class _Progress:
    def __init__(self, on_review: OnReview, total: int) -> None:
        self._on_review = on_review
        self._total = total
        self._reported = 0
        self.done = 0  # the steps of the entrants that are finished

    def on_steps(self, taken: int) -> None:
        if self.done + taken >= self._reported + _STEPS_BETWEEN_REPORTS:
            self.report(taken)

    def report(self, taken: int = 0) -> None:
        self._reported = min(self._total, max(self._reported, self.done + taken))
        self._on_review(DecisionsReviewed(self._reported, self._total))


def _result_of(future: Future[Trials], progress: _Progress) -> Trials | None:
    """Waits for trials in another process, and reports progress. Gives None if it failed."""
    while wait([future], _SECONDS_BETWEEN_REPORTS).not_done:
        progress.report()
    return None if future.exception() else future.result()


class KeptTrials:
    """The trials of a run's entrants, by their names. With no folder, they are kept in memory."""

    def __init__(self, game: AnyGame, folder: Path | None = None) -> None:
        self._game = game
        self._path = folder / TRIALS_FILE if folder else None
        self._entries: dict[str, _Entry] = {}
        if self._path:
            with suppress(OSError, ValueError):  # They are then played again.
                self._entries = _ENTRIES.validate_json(self._path.read_bytes())

    def of(self, name: str, reviews: Sequence[Review]) -> Trials | None:
        """An entrant's trials, if they were made from exactly these matches."""
        entry = self._entries.get(name)
        return entry.trials if entry and entry.digest == self._digest(reviews) else None

    def play(
        self,
        entrants: Mapping[str, Sequence[Review]],
        on_review: OnReview,
        quick_for: Collection[str] = (),
    ) -> None:
        """Plays the trials that are lacking. `on_review` may raise to end the work."""
        if not (self._game.expert and self._game.expert.adviser):
            return
        judged = {name: judged_among(reviews) for name, reviews in entrants.items()}
        wanted = self._steps_to_play(judged, quick_for)
        # The first entrant's trials are played in this process.
        elsewhere = {
            name: on_another_core(try_advice, self._game, judged[name], wanted[name])
            for name in list(wanted)[1:]
            if wanted[name] >= WAITS.trial_steps_worth_a_process
        }
        progress = _Progress(on_review, sum(wanted.values()))
        try:
            for name, steps in wanted.items():
                trials = _result_of(elsewhere[name], progress) if name in elsewhere else None
                if not trials:
                    trials = try_advice(self._game, judged[name], steps, progress.on_steps)
                digest = self._digest(judged[name])
                self._entries[name] = _Entry(digest=digest, steps=steps, trials=trials)
                self._store()
                progress.done += steps
        finally:
            for future in elsewhere.values():
                future.cancel()

    def _steps_to_play(
        self, judged: Mapping[str, Sequence[Review]], quick_for: Collection[str]
    ) -> dict[str, int]:
        """The steps for each entrant whose trials are missing, out of date or too short."""
        wanted = {}
        for name, reviews in judged.items():
            most = WAITS.quick_trial_steps if name in quick_for else WAITS.most_trial_steps
            steps = steps_for(reviews, min(most, _MOST_STEPS_FOR_ALL // len(judged)))
            if steps and not (self.of(name, reviews) and self._entries[name].steps >= steps):
                wanted[name] = steps
        return wanted

    def _store(self) -> None:
        if self._path:
            with suppress(OSError):  # The folder may be only for reading.
                replace_whole({self._path: [_ENTRIES.dump_json(self._entries)]})

    def _digest(self, reviews: Sequence[Review]) -> str:
        judged = judged_among(reviews)
        expert_name = self._game.expert.name if self._game.expert else None
        players = [(review.bot, review.rivals) for review in judged]
        made_from = expert_name, self._game.settings, players, decisions_in(judged)
        return sha256(repr(made_from).encode()).hexdigest()
