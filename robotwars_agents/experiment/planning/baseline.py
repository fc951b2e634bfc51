"""Reads the evaluation to compare with. Only its `summary.json` and `results.csv` are needed."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.spec import (
    Baseline,
    Experiment,
    schedule_digest,
    stored_experiment,
)
from robotwars_agents.experiment.storing.league import suite_folder
from robotwars_agents.experiment.storing.result_files import SUMMARY, TABLE, StoredSummary
from robotwars_agents.files.spreadsheet import inert
from robotwars_agents.files.text import not_utf8, unreadable
from robotwars_agents.match.migration.folders import released_conditions
from robotwars_agents.match.record import EVALUATION_FILE, SUITES_FOLDER

_ByRound = dict[str, dict[int, float]]  # by entrant first


def played_in_baseline(folder: Path, game: str) -> tuple[str, int] | None:
    """The name of a baseline's suite, and how many matches each entrant played.

    The name may be empty. The result is None if the folder has no leaderboard of this game.
    """
    folder = folder.parent if folder.is_file() else folder
    try:
        summary = StoredSummary.read(folder / SUMMARY)
    except (OSError, ValueError):
        return None  # `attach_baseline` says what is wrong.
    if summary.game != game or not summary.leaderboard:
        return None
    stored = None if summary.suite else stored_experiment(folder)
    suite = stored.suite if stored else summary.suite
    return suite, summary.leaderboard[0].matches


def attach_baseline(experiment: Experiment, folder: Path | None, out: Path | None) -> None:
    """Gives an evaluation the scores to compare with. Raises InputError if they are unfit."""
    if not folder:
        if experiment.require:
            raise InputError(f"{option('require')} needs {option('baseline')}, to compare with")
        return
    if experiment.is_tournament:
        raise InputError(
            f"{option('baseline')}: in a tournament the opponents change; use a gauntlet"
        )
    folder = folder.parent if folder.is_file() else folder
    if (folder / SUITES_FOLDER).is_dir():
        folder = _suite_in_league(folder, experiment.suite)
    if out and out.resolve() == folder.resolve():
        raise InputError(f"{option('out')} would replace the baseline; choose another folder")
    experiment.baseline = _read_baseline(folder, experiment)
    for name in (each.player.id for each in experiment.entrants):
        if name not in experiment.baseline.scores:
            if experiment.require:
                raise InputError(
                    f"{name}: is not in the baseline, so it cannot meet {option('require')}"
                )
            experiment.notes.append(f"{name} is not in the baseline, and is compared with nothing.")
    for name in experiment.baseline.missing:
        experiment.notes.append(f"{name} is in the baseline, but is not entered.")


def _suite_in_league(league: Path, name: str) -> Path:
    folder = suite_folder(league, name)
    if not folder.is_dir():
        raise InputError(
            f"{option('baseline', str(league))}: has no results for the suite {name}; "
            "name the suites that it played"
        )
    return folder


def _read_baseline(folder: Path, experiment: Experiment) -> Baseline:
    """Reads the score in each round of every entrant that the baseline has too.

    Raises InputError unless the baseline played the same matches.
    """
    place = option("baseline", str(folder))
    path = folder / SUMMARY  # the file that an error is blamed on
    try:
        summary = StoredSummary.read(path)
        _check_same_matches(summary, folder, experiment, place)
        path = folder / TABLE
        scores, luck = _scores(path)
        _check_files_agree(summary, scores, luck, place)
        baseline = _baseline_for(experiment, summary, scores, luck)
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, LookupError, TypeError, csv.Error):
        raise InputError(f"{path}: is damaged or was edited; restore it") from None
    if not baseline.scores:
        raise InputError(f"{place}: has none of these entrants, only {', '.join(scores)[:200]}")
    return baseline


def _check_files_agree(
    summary: StoredSummary, scores: _ByRound, luck: _ByRound, place: str
) -> None:
    """Raises InputError unless the table's rows add up to the summary's leaderboard."""
    for card in summary.leaderboard:
        name = _name_in_table(card.id)
        listed = [score - luck[name][number] for number, score in scores.get(name, {}).items()]
        if len(listed) != card.matches or abs(fmean(listed) - (card.score or 0)) > 1e-6:
            raise InputError(f"{place}: its {TABLE} and {SUMMARY} disagree; copy both from one run")


def _baseline_for(
    experiment: Experiment, summary: StoredSummary, scores: _ByRound, luck: _ByRound
) -> Baseline:
    names = [entrant.player.id for entrant in experiment.entrants]
    found = [name for name in names if _name_in_table(name) in scores]
    baseline = Baseline(
        scores={name: scores[_name_in_table(name)] for name in found},
        missing=[card.id for card in summary.leaderboard if card.id not in names],
    )
    if experiment.measures_luck:
        lucks = {name: luck[_name_in_table(name)] for name in found}
        baseline.luck = {name: own for name, own in lucks.items() if any(own.values())}
    return baseline


def _name_in_table(name: str) -> str:
    """An entrant's name as `results.csv` has it, where it must not look like a formula."""
    return str(inert(name))


def _check_same_matches(
    summary: StoredSummary, folder: Path, experiment: Experiment, place: str
) -> None:
    """Raises InputError unless the experiment can play the baseline's matches, and makes it so."""
    if not summary.leaderboard or summary.status != "finished":
        raise InputError(f"{place}: is not a finished evaluation")
    if not summary.schedule:
        played = stored_experiment(folder)
        if not played:
            raise InputError(f"{place}: does not say what it played; add its {EVALUATION_FILE}")
        what_it_played = {
            "settings": played.settings,
            "conditions": played.conditions,
            "schedule": schedule_digest(played),
        }
        summary = summary.model_copy(update=what_it_played)
    now = {"game": experiment.game, "format": experiment.kind, "seed": experiment.seed}
    then = summary.model_dump(include=set(now)) | summary.settings
    for key, value in (now | experiment.settings).items():
        if then.get(key) != value:
            raise InputError(
                f"{place}: its {key} is {then.get(key)}, but this run's is {value}; "
                "use the baseline's"
            )
    same = _as_in_baseline(experiment, summary)
    if not (same and _can_follow(experiment, same)):
        raise InputError(
            f"{place}: has other opponents, puzzles or reask, or another version of the rules; "
            "use the same, or make a new baseline"
        )
    _follow(experiment, same)


def _follow(experiment: Experiment, baseline: Experiment) -> None:
    """Gives the experiment the baseline's `reask` and its version of the rules, with notes."""
    if baseline.reask != experiment.reask:
        experiment.reask = baseline.reask
        experiment.notes.append("As in the baseline, nobody is asked again after an invalid reply.")
    if baseline.game_version != experiment.game_version:
        experiment.game_version = baseline.game_version
        experiment.notes.append("As in the baseline, scores go by rank, and not by `scores`.")
    if older := baseline.older_versions():
        experiment.notes.append(
            f"The baseline began under {older}. Its scores stand, "
            "but this run uses today's versions."
        )


def _as_in_baseline(experiment: Experiment, summary: StoredSummary) -> Experiment | None:
    """The experiment under the baseline's conditions, if it then has the baseline's matches."""
    possible: Iterable[dict[Any, Any]] = [summary.conditions]
    if not summary.conditions:  # An old summary does not state them, so each release's are tried.
        possible = released_conditions(experiment.reask)
    for conditions in possible:
        candidate = experiment.model_copy(update=conditions)
        if schedule_digest(candidate) == summary.schedule:
            return candidate
    return None


def _can_follow(experiment: Experiment, baseline: Experiment) -> bool:
    """Whether the experiment may take the baseline's `reask` and its version of the rules."""
    # By default it is as strict as its baseline, or the extra tries would hide a regression.
    is_stricter = experiment.reask is None and baseline.reask == 0
    if baseline.reask != experiment.reask and not is_stricter:
        return False
    # A user's game has the same source in both, and its version says only how it is scored.
    return baseline.game_version == experiment.game_version or bool(experiment.game_source)


def _scores(path: Path) -> tuple[_ByRound, _ByRound]:
    """The raw scores, and the luck that was taken out of them."""
    scores: _ByRound = defaultdict(dict)
    luck: _ByRound = defaultdict(dict)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["role"] == "entrant" and row["counted"] == "1":
                name, number = row["player"], int(row["round"])
                scores[name][number] = float(row["score"])
                luck[name][number] = float(row.get("luck_removed") or 0)
    return scores, luck
