"""The matches of an experiment that neither its folder nor a cache holds, or holds outdated."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError, option
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row, by_match, is_finished, note_results
from robotwars_agents.experiment.spec import Experiment, stored_experiment
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.text import counted
from robotwars_agents.match.migration.entrants import continues
from robotwars_agents.match.record import MATCHES_FOLDER, SUPERSEDED_FOLDER, FileRecord
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import MOST_UNREADABLE, unversioned_agents
from robotwars_agents.players.warrior import warriors_among

_LATENESS_LIMITS = "timeout", "on_timeout", "concurrency"  # They decide whether a player forfeits.
_AGENT_PLAYED = "an agent played that may have changed since"


class Unplayed:
    """The matches of an experiment that must be played, as an iterable.

    `is_repeat` says that a command or a call has asked for the experiment anew. The stored matches
    of an agent that has no version are then outdated, since the agent may have changed.
    """

    def __init__(
        self, stored: Scoring, cache: MatchCache | None, *, is_repeat: bool = False
    ) -> None:
        self._experiment = stored.experiment
        self._schedule = stored.schedule
        self._cache = cache
        self._finished: dict[str, list[Row]] = {}
        self.outdated: set[str] = set()  # the keys of stored matches that must be played again
        self._causes: set[str] = set()
        self._set_up_wrongly = _set_up_wrongly(stored)
        if is_repeat and stored.out:
            repeated = _unversioned_agents_matches(self._experiment, stored.out)
            if repeated:
                self.outdated |= repeated
                self._causes.add(_AGENT_PLAYED)
        for match, rows in by_match(stored.rows):
            if causes := set(self._why_outdated(rows)):
                self.outdated.add(match.key)
                self._causes |= causes
            elif is_finished(rows) and match.key not in self.outdated:
                self._finished[match.key] = rows

    def __iter__(self) -> Iterator[ScheduledMatch]:
        if self.last_round:  # The folder and the cache hold all that the run needs.
            return
        for one_round in self._schedule.rounds():
            yield from (scheduled for scheduled in one_round if not self._rows(scheduled))

    def is_stored(self, scheduled: ScheduledMatch) -> bool:
        """Whether the folder itself has this match, finished and fit to be scored."""
        return scheduled.key in self._finished

    @property
    def outdated_note(self) -> str:
        advice = ""
        if _AGENT_PLAYED in self._causes:
            advice = f" To reuse its matches, give the same {option('agent_version')} each time."
        return (
            f"Played again: {counted(len(self.outdated), 'stored match')} in which "
            f"{' or '.join(sorted(self._causes))}. {SUPERSEDED_FOLDER}/ has the old records."
            f"{advice}"
        )

    @cached_property
    def last_round(self) -> int | None:
        """The round at which the run ends, if with the cache it can get there without playing."""
        if not self._cache:
            return None
        scoring = Scoring(self._experiment, None)
        for number, one_round in enumerate(scoring.schedule.rounds(), 1):
            matches = [self._rows(scheduled) for scheduled in one_round]
            if not all(matches):
                break
            scoring.add(matches)
            if not scoring.can_go_on:
                return number
        return None

    @cached_property
    def experiment(self) -> Experiment | None:
        """The experiment with only the entrants that must play, or None if none must.

        The other entrants need no API key.
        """
        everyone = self._experiment.entrants
        keys: set[str] = set()
        for scheduled in self:
            keys |= {seat.entrant.key for seat in scheduled.seats.values() if seat.scored}
            if len(keys) == len(everyone):
                break
        entrants = [entrant for entrant in everyone if entrant.key in keys]
        return self._experiment.model_copy(update={"entrants": entrants}) if entrants else None

    def _rows(self, scheduled: ScheduledMatch) -> list[Row]:
        rows = self._finished.get(scheduled.key, [])
        if self._cache and not rows:
            rows = self._cache.read(scheduled)
            note_results(self._schedule, rows)
        return rows

    def _why_outdated(self, rows: list[Row]) -> Iterator[str]:
        limits = self._experiment.limits
        if rows[0].match.has_changed_code:
            yield "a Python bot loaded a file that has changed"
        for row in rows:
            if row.unreadable and row.name in self._set_up_wrongly:
                yield "an agent was set up wrongly"
            for old_limits, seconds in row.forfeits:
                for name in _LATENESS_LIMITS:
                    if getattr(old_limits, name) != getattr(limits, name):
                        yield f"a player forfeited under another {name}"
                if row.model and seconds not in self._deadlines(row.name):
                    yield "a player forfeited under another timeout"

    def _deadlines(self, name: str) -> set[float]:
        """The reply timeouts that this player has now. A models file may give it its own."""
        warriors = [each for each in warriors_among(self._experiment.players) if each.id == name]
        listed = [timeout for each in warriors for timeout in each.timeouts] or [None]
        return set(map(self._experiment.limits.reply_timeout, listed))


def _set_up_wrongly(stored: Scoring) -> set[str]:
    """The agents whose unreadable replies stopped the run.

    Those replies must not count once the run goes on.
    """
    if stored.complete:
        return set()
    unreadable: Counter[str] = Counter()
    readable = set()
    for row in stored.rows:
        unreadable[row.name] += row.unreadable
        if row.decisions and not row.unreadable:
            readable.add(row.name)
    return {name for name, count in unreadable.items() if count >= MOST_UNREADABLE} - readable


def _unversioned_agents_matches(experiment: Experiment, out: Path) -> set[str]:
    """The keys of the stored matches that were played by an agent that has no version.

    The agents of a stopped run are left out, so that it can go on. Matches outside the schedule
    are included, or a longer schedule could pick them up later.
    """
    agents = unversioned_agents(experiment.players)
    if not agents:
        return set()
    earlier = stored_experiment(out)
    if not earlier:
        return set()
    is_same_game = (earlier.game, earlier.game_source) == (experiment.game, experiment.game_source)
    if is_same_game and not score_stored(earlier, out).complete:
        agents = [each for each in agents if not _is_among(each, earlier.players)]
    if not agents:
        return set()
    keys = set()
    for folder in out.glob(f"{MATCHES_FOLDER}/*"):
        with suppress(BadRecord, InputError):  # One that is scheduled is reported when it is read.
            setup = next(iter(FileRecord(folder)))
            played = setup.players if setup.type == "setup" else []
            if any(_is_among(agent, played) for agent in agents):
                keys.add(folder.name)
    return keys


def _is_among(agent: Entrant, recorded: Sequence[Entrant]) -> bool:
    return any(continues(agent, each) for each in recorded)
