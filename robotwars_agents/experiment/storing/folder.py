"""An experiment's folder: holding it during a run, and finding what it has to show."""

import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from robotwars_agents.errors import InputError, Stop, Warn
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import by_match
from robotwars_agents.experiment.scoring.summary import total_bill
from robotwars_agents.experiment.spec import (
    Experiment,
    store_experiment,
    stored_experiment,
    stored_experiments,
)
from robotwars_agents.experiment.storing.result_files import (
    INDEX,
    RESULT_FILES,
    STOP,
    SUMMARY,
    TABLE,
    finished_summary,
    write_results,
)
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.json_lines import as_json
from robotwars_agents.files.lock import locked
from robotwars_agents.files.working_folder import anchored
from robotwars_agents.match.lines import Stopped
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    MATCHES_FOLDER,
    SUPERSEDED_FOLDER,
    refuse_other_runs,
    refuse_overwrite,
    unwritable,
)
from robotwars_agents.match.spending import update_account
from robotwars_agents.models.limits import Spend

NEWER_RUN = (
    "This is the folder's last finished result. A newer run in it is not finished, and "
    "resuming the folder continues the newer run."
)

# A match's key, and the number of the last experiment that scored it.
_SUPERSEDED_NAME = re.compile(r"(?P<key>\w+)-design(?P<number>[0-9]+)")


class HeldFolder(ExitStack):
    """Holds a run's folder, which it locks at once if it exists. With none, it does nothing."""

    def __init__(self, out: Path | None) -> None:
        super().__init__()
        self._out = out
        self._is_locked = False
        if out and out.exists():
            self._lock(out)

    def _lock(self, out: Path) -> None:
        if self._is_locked:
            return
        with ExitStack() as held:
            held.enter_context(locked(out))
            self._refuse_another_kind(out)
            self.push(held.pop_all())
        self._is_locked = True

    def _refuse_another_kind(self, out: Path) -> None:
        """Raises InputError if the folder holds a run that this one cannot go on from."""
        raise NotImplementedError


class ExperimentFolder(HeldFolder):
    """The folder of an evaluation or a comparison."""

    def __init__(self, experiment: Experiment, out: Path | None) -> None:
        self._experiment = experiment
        self._has_set_aside = False
        super().__init__(out)

    def store_experiment(self) -> None:
        if self._out:
            self._lock(self._out)
            # The index is of the last experiment, and would pass this one off as finished.
            with suppress(OSError):  # Storing the experiment reports a folder that is read-only.
                (self._out / INDEX).unlink()
            store_experiment(self._experiment, self._out, is_new=self._has_set_aside)

    def note_spending(self, scoring: Scoring) -> None:
        """Enters what each finished match cost in the folder's account."""
        if not self._out:
            return
        finished = {}
        for match, rows in by_match(scoring.rows):
            if match.ending:
                finished[match.folder] = Spend() if match.is_reused else total_bill(rows).spent
        update_account(self._out, finished)

    def begin_playing(self) -> None:
        """Removes the last run's result files, but not a finished result."""
        if self._out:
            stale = (INDEX, STOP) if finished_summary(self._out) else RESULT_FILES
            for name in stale:
                (self._out / name).unlink(missing_ok=True)

    def set_aside(self, keys: Iterable[str]) -> None:
        """Moves these matches out of the schedule's way. They were paid for, so they are kept."""
        if self._out:
            self.begin_playing()
            self._has_set_aside = True
            label = f"design{len(stored_experiments(self._out))}"
            for key in keys:
                supersede(self._out / MATCHES_FOLDER / key, label)

    def publish(
        self, scoring: Scoring, summary: Evaluation | Comparison, stop: Stop, warn: Warn
    ) -> None:
        """Writes the result files, but never puts a stopped result over a finished one."""
        out = self._out
        if not out:
            return
        self.note_spending(scoring)
        try:
            if summary.status == "finished":
                (out / STOP).unlink(missing_ok=True)
            else:
                replace_whole({out / STOP: [as_json(Stopped.of(stop).model_dump())]})
            if summary.status == "stopped" and finished_summary(out):
                (out / INDEX).unlink(missing_ok=True)
                warn(f"{SUMMARY} and {TABLE} still hold the last finished result, not this one")
            else:
                write_results(out, scoring, summary)
        except OSError as error:
            warn(f"{unwritable(out / SUMMARY, error)}, and resume to write it")

    def _refuse_another_kind(self, out: Path) -> None:
        refuse_other_runs(out, but=EVALUATION_FILE)
        old = stored_experiment(out)
        if old and old.noun != self._experiment.noun:
            refuse_overwrite(out / EVALUATION_FILE, old.noun)


def supersede(match: Path, label: str) -> None:
    """Moves a match's folder to those that its evaluation no longer scores."""
    match = anchored(match)
    kept = match.parent.parent / SUPERSEDED_FOLDER
    try:
        kept.mkdir(exist_ok=True)
        match.rename(kept / f"{match.name}-{label}")
    except OSError as error:
        raise unwritable(kept, error) from None


def superseded_since(out: Path, experiment: int) -> dict[str, str]:
    """By key, the folders of the Nth experiment's matches that a later experiment has replaced."""
    names = (_SUPERSEDED_NAME.fullmatch(path.name) for path in out.glob(f"{SUPERSEDED_FOLDER}/*"))
    later = [name for name in names if name and int(name["number"]) >= experiment]
    # If a match was replaced more than once, its earliest folder comes last and so is chosen.
    later.sort(key=lambda name: -int(name["number"]))
    return {name["key"]: f"{SUPERSEDED_FOLDER}/{name.group()}" for name in later}


def shown_experiment(folder: Path) -> Experiment | None:
    """The newest experiment that is finished, or the newest of all if none is."""
    experiments = stored_experiments(folder)
    if len(experiments) < 2 or (folder / INDEX).exists() or not finished_summary(folder):
        return experiments[-1] if experiments else None
    if score_stored(experiments[-1], folder).complete:
        return experiments[-1]
    for number in range(len(experiments) - 1, 0, -1):
        experiment = experiments[number - 1]
        experiment.superseded = superseded_since(folder, number)
        with suppress(InputError):  # It may be of a user's game that has since been edited.
            if score_stored(experiment, folder).complete:
                experiment.notes.append(NEWER_RUN)
                return experiment
    return experiments[-1]
