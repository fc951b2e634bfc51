"""The matches of a design that neither its folder nor a cache holds."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from robotwars_agents.experiment.cache import MatchCache
from robotwars_agents.experiment.kinds import kind_of
from robotwars_agents.experiment.outdated import OutdatedMatches
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring import Scoring, stored_match
from robotwars_agents.experiment.spec import Experiment


class Unplayed:
    """Give `add` each of the folder's matches first."""

    def __init__(self, design: Experiment, out: Path | None, cache: MatchCache | None) -> None:
        self._design, self._out, self._cache = design, out, cache
        self.outdated = OutdatedMatches(design)
        self._finished: set[str] = set()

    def add(self, match: MatchSummary, is_scored: bool) -> None:
        self.outdated.add(match, is_scored)
        if match.finished and match.scheduled.key not in self.outdated.keys:
            self._finished.add(match.scheduled.key)

    def __iter__(self) -> Iterator[ScheduledMatch]:
        for one_round in () if self.last_round else kind_of(self._design).rounds():
            for scheduled in one_round:
                if not (self.is_stored(scheduled) or (self._cache and self._cache.read(scheduled))):
                    yield scheduled

    def is_stored(self, scheduled: ScheduledMatch) -> bool:
        """Whether the folder itself has this match, finished and fit to be scored."""
        return scheduled.key in self._finished

    @cached_property
    def last_round(self) -> int | None:
        """The round at which the run ends, if with the cache it can get there without playing."""
        if not self._cache:
            return None
        scoring = Scoring(self._design, self._out)
        for number, one_round in enumerate(scoring.kind.rounds(), 1):
            matches = [
                stored_match(self._out, each) if self.is_stored(each) else self._cache.read(each)
                for each in one_round
            ]
            if not all(matches):
                break
            scoring.add(matches)
            if not scoring.can_go_on:
                return number
        return None

    @cached_property
    def design(self) -> Experiment | None:
        """The design with only the entrants that must play, who alone need a key; or None."""
        everyone, keys = self._design.entrants, set[str]()
        for scheduled in self:
            keys |= {seat.entrant.key for seat in scheduled.seats.values() if seat.scored}
            if len(keys) == len(everyone):
                break
        entrants = [entrant for entrant in everyone if entrant.key in keys]
        return self._design.model_copy(update={"entrants": entrants}) if entrants else None
