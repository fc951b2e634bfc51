"""A store of matches, with a folder for each. An experiment's folder is one, and so is a cache."""

from pathlib import Path

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row, replay_rows
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.match.record import MATCHES_FOLDER, Record, open_record


class MatchStore:
    """Finds a scheduled match's record. With no folder, each record is a new one in memory."""

    _advice_on_damage = "; delete that match's folder to play it again"

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def record(self, scheduled: ScheduledMatch) -> Record:
        """The match's record here, which may not be begun."""
        return open_record(self.folder / self._name_of(scheduled) if self.folder else None)

    def read(self, scheduled: ScheduledMatch) -> list[Row]:
        """The rows of the match as it stands here. One that is not begun has none."""
        record = self.record(scheduled)
        try:
            return replay_rows(scheduled, record) if record.exists() else []
        except BadRecord as error:
            raise BadRecord(f"{error}{self._advice_on_damage}") from None

    def _name_of(self, scheduled: ScheduledMatch) -> str:
        return scheduled.folder


def score_stored(experiment: Experiment, out: Path | None) -> Scoring:
    """Scores the records that a folder holds, and plays nothing."""
    scoring = Scoring(experiment, out)
    if not (out and (out / MATCHES_FOLDER).is_dir()):
        return scoring
    store = MatchStore(out)
    # Counting the folders saves walking a long schedule to its end.
    unseen = len(list((out / MATCHES_FOLDER).iterdir())) + len(experiment.superseded)
    for one_round in scoring.schedule.rounds():
        found = sum((out / scheduled.folder).exists() for scheduled in one_round)
        if not unseen or (scoring.complete and not found):  # The rest of the schedule is unplayed.
            break
        scoring.add([store.read(scheduled) for scheduled in one_round])
        unseen -= found
    return scoring
