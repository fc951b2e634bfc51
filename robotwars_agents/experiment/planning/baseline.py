"""Reads the evaluation to compare with. Only its `summary.json` and `results.csv` are needed."""

import csv
from collections import defaultdict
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
from robotwars_agents.experiment.storing.result_files import SUMMARY, TABLE, StoredSummary
from robotwars_agents.files.spreadsheet import inert
from robotwars_agents.files.text import not_utf8, unreadable
from robotwars_agents.match.migration.folders import released_conditions
from robotwars_agents.match.record import EVALUATION_FILE

_ByRound = dict[str, dict[int, float]]  # by entrant first


def played_in_baseline(folder: Path, game: str) -> tuple[str, int] | None:
    """Its suite's name, which may be empty, and each entrant's matches. None if it cannot tell."""
    folder = folder.parent if folder.is_file() else folder
    try:
        summary = StoredSummary.read(folder / SUMMARY)
    except (OSError, ValueError):
        return None  # `attach_baseline` says what is wrong.
    if summary.game != game or not summary.leaderboard:
        return None
    stored = None if summary.suite else stored_experiment(folder)
    return stored.suite if stored else summary.suite, summary.leaderboard[0].matches


def attach_baseline(experiment: Experiment, folder: Path | None, out: Path | None) -> None:
    """Gives an evaluation the scores to compare with. Raises InputError if they cannot be."""
    if not folder:
        if experiment.require:
            raise InputError(f"{option('require')} needs {option('baseline')}, to compare with")
        return
    if experiment.is_tournament:
        raise InputError(
            f"{option('baseline')}: in a tournament the opponents change; use a gauntlet"
        )
    folder = folder.parent if folder.is_file() else folder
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


def _read_baseline(folder: Path, experiment: Experiment) -> Baseline:
    """Each namesake's score in each round. Raises InputError unless it played the same matches."""
    place, names = option("baseline", str(folder)), [e.player.id for e in experiment.entrants]
    try:
        summary = StoredSummary.read(path := folder / SUMMARY)
        _check_same_matches(summary, folder, experiment, place)
        scores, luck = _scores(path := folder / TABLE)
        for card in summary.leaderboard:
            name = str(inert(card.id))
            listed = [score - luck[name][n] for n, score in scores.get(name, {}).items()]
            if len(listed) != card.matches or abs(fmean(listed) - (card.score or 0)) > 1e-6:
                raise InputError(
                    f"{place}: its {TABLE} and {SUMMARY} disagree; copy both from one run"
                )
        found = {name: scores[str(inert(name))] for name in names if str(inert(name)) in scores}
        missing = [card.id for card in summary.leaderboard if card.id not in names]
        baseline = Baseline(scores=found, missing=missing)
        if experiment.measures_luck:
            lucks = {name: luck[str(inert(name))] for name in found}
            baseline.luck = {name: own for name, own in lucks.items() if any(own.values())}
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, LookupError, TypeError, csv.Error):
        raise InputError(f"{path}: is not as an evaluation wrote it; restore it") from None
    if not found:
        raise InputError(f"{place}: has none of these entrants, only {', '.join(scores)[:200]}")
    return baseline


def _check_same_matches(
    summary: StoredSummary, folder: Path, experiment: Experiment, place: str
) -> None:
    if not summary.leaderboard or summary.status != "finished":
        raise InputError(f"{place}: is not a finished evaluation")
    if not summary.schedule:
        played = stored_experiment(folder)
        if not played:
            raise InputError(f"{place}: does not say what it played; add its {EVALUATION_FILE}")
        told = {"settings": played.settings, "conditions": played.conditions}
        summary = summary.model_copy(update=told | {"schedule": schedule_digest(played)})
    now = {"game": experiment.game, "format": experiment.kind, "seed": experiment.seed}
    then = summary.model_dump(include=set(now)) | summary.settings
    for key, value in (now | experiment.settings).items():
        if then.get(key) != value:
            raise InputError(f"{place}: has {key} {then.get(key)}, not {value}; use the same")
    same = _as_in_baseline(experiment, summary)
    if not (same and _can_follow(experiment, same)):
        raise InputError(
            f"{place}: has other opponents, puzzles or reask, or another version of the rules; "
            "use the same, or make a new baseline"
        )
    if same.reask != experiment.reask:
        experiment.reask = same.reask
        experiment.notes.append("As in the baseline, nobody is asked again after an invalid reply.")
    if same.game_version != experiment.game_version:
        experiment.game_version = same.game_version
        experiment.notes.append("As in the baseline, scores go by rank, and not by `scores`.")
    if older := same.older_versions():
        experiment.notes.append(
            f"The baseline began under {older}. Its scores stand, but these matches have today's."
        )


def _as_in_baseline(experiment: Experiment, summary: StoredSummary) -> Experiment | None:
    """The experiment under the baseline's conditions, if it then has the baseline's matches."""
    stated: list[dict[Any, Any]] = [summary.conditions]
    for conditions in stated if summary.conditions else released_conditions(experiment.reask):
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
