"""The matches of an experiment that neither its folder nor a cache holds, or holds outdated."""

from collections.abc import Iterator
from functools import cached_property

from robotwars_agents.experiment.cache import MatchCache
from robotwars_agents.experiment.rows import Row, by_match, is_finished
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring import Scoring
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.text import counted
from robotwars_agents.match.record import SUPERSEDED_FOLDER
from robotwars_agents.players.entrant import prompted_among

_DECIDE_LATENESS = "timeout", "on_timeout", "concurrency"


class Unplayed:
    """Iterate over it for the matches that must be played."""

    def __init__(self, stored: Scoring, cache: MatchCache | None) -> None:
        self._experiment, self._schedule, self._cache = stored.experiment, stored.schedule, cache
        self._finished: dict[str, list[Row]] = {}
        self.outdated: set[str] = set()  # the keys of stored matches that must be played again
        self._causes: set[str] = set()
        for match, rows in by_match(stored.rows):
            if causes := set(self._why_outdated(rows)):
                self.outdated.add(match.key)
                self._causes |= causes
            elif is_finished(rows):
                self._finished[match.key] = rows

    def __iter__(self) -> Iterator[ScheduledMatch]:
        for one_round in () if self.last_round else self._schedule.rounds():
            yield from (scheduled for scheduled in one_round if not self._rows(scheduled))

    def is_stored(self, scheduled: ScheduledMatch) -> bool:
        """Whether the folder itself has this match, finished and fit to be scored."""
        return scheduled.key in self._finished

    @property
    def outdated_note(self) -> str:
        return (
            f"Played again: {counted(len(self.outdated), 'stored match')} in which "
            f"{' or '.join(sorted(self._causes))}. {SUPERSEDED_FOLDER}/ has the old records."
        )

    @cached_property
    def last_round(self) -> int | None:
        """The round at which the run ends, if with the cache it can get there without playing."""
        if not self._cache:
            return None
        scoring = Scoring(self._experiment, None)
        for number, one_round in enumerate(self._schedule.rounds(), 1):
            if not all(matches := list(map(self._rows, one_round))):
                break
            scoring.add(matches)
            if not scoring.can_go_on:
                return number
        return None

    @cached_property
    def experiment(self) -> Experiment | None:
        """The experiment with only the entrants that must play, who alone need a key; or None."""
        everyone, keys = self._experiment.entrants, set[str]()
        for scheduled in self:
            keys |= {seat.entrant.key for seat in scheduled.seats.values() if seat.scored}
            if len(keys) == len(everyone):
                break
        entrants = [entrant for entrant in everyone if entrant.key in keys]
        return self._experiment.model_copy(update={"entrants": entrants}) if entrants else None

    def _rows(self, scheduled: ScheduledMatch) -> list[Row]:
        return self._finished.get(scheduled.key) or (
            self._cache.read(scheduled) if self._cache else []
        )

    def _why_outdated(self, rows: list[Row]) -> Iterator[str]:
        limits = self._experiment.limits
        if rows[0].match.has_changed_code:
            yield "a Python bot loaded a file that has changed"
        for row in rows:
            for then, seconds in row.forfeits:
                for name in _DECIDE_LATENESS:
                    if getattr(then, name) != getattr(limits, name):
                        yield f"a player forfeited under another {name}"
                if row.model and seconds not in self._deadlines(row.name):
                    yield "a player forfeited under another timeout"

    def _deadlines(self, name: str) -> set[float]:
        """Those that this player has now. A models file may give it its own."""
        limits, prompted = self._experiment.limits, prompted_among(self._experiment.players)
        return {limits.reply_timeout(t) for p in prompted if p.id == name for t in p.timeouts}
