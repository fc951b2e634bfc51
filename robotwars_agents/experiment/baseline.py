"""An evaluation against an earlier one, of which only `summary.json` and `results.csv` are read."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.identity import schedule_digest
from robotwars_agents.experiment.intervals import Interval
from robotwars_agents.experiment.sequence import ConfidenceSequence, Verdict
from robotwars_agents.experiment.spec import Baseline, Experiment, Requirement
from robotwars_agents.files.spreadsheet import inert
from robotwars_agents.files.text import counted, not_utf8, unreadable
from robotwars_agents.games.chance import Chance
from robotwars_agents.match.migration import every_version

TABLE, SUMMARY = "results.csv", "summary.json"


@dataclass(frozen=True)
class AgainstBaseline:
    """An entrant as B, and its namesake in the baseline as A."""

    id: str
    verdict: Verdict
    difference: float
    interval: Interval
    pairs: int


def attach_baseline(design: Experiment, folder: Path | None, out: Path | None) -> None:
    """Gives an evaluation the scores to compare with. Raises InputError if they cannot be."""
    if not folder:
        if design.require:
            raise InputError(f"{option('require')} needs {option('baseline')}, to compare with")
        return
    if design.kind == "tournament":
        raise InputError(
            f"{option('baseline')}: in a tournament the opponents change; use a gauntlet"
        )
    folder = folder.parent if folder.is_file() else folder
    if out and out.resolve() == folder.resolve():
        raise InputError(f"{option('out')} would replace the baseline; choose another folder")
    design.baseline = _read_baseline(folder, design)
    for name in (each.player.id for each in design.entrants):
        if name not in design.baseline.scores:
            if design.require:
                raise InputError(
                    f"{name}: is not in the baseline, so it cannot meet {option('require')}"
                )
            design.notes.append(f"{name} is not in the baseline, and is compared with nothing.")
    for name in design.baseline.missing:
        design.notes.append(f"{name} is in the baseline, but is not entered.")


def _read_baseline(folder: Path, design: Experiment) -> Baseline:
    """Each namesake's score in each round. Raises InputError unless it played the same matches."""
    place, names = option("baseline", str(folder)), [each.player.id for each in design.entrants]
    try:
        summary = json.loads((path := folder / SUMMARY).read_bytes())
        _check_summary(summary, design, place)
        scores = _scores(path := folder / TABLE)
        _check_agreement(summary, scores, place)
        found = {name: scores[str(inert(name))] for name in names if str(inert(name)) in scores}
        missing = [card["id"] for card in summary["leaderboard"] if card["id"] not in names]
        baseline = Baseline(scores=found, missing=missing)
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, LookupError, TypeError, csv.Error):
        raise InputError(f"{path}: is not as an evaluation wrote it; restore it") from None
    if not found:
        raise InputError(f"{place}: has none of these entrants, only {', '.join(scores)[:200]}")
    return baseline


def _check_summary(summary: dict[str, object], design: Experiment, place: str) -> None:
    if "leaderboard" not in summary or summary["status"] != "finished":
        raise InputError(f"{place}: is not a finished evaluation")
    if "schedule" not in summary:
        raise InputError(f"{place}: is from an older release; make a new baseline")
    now = {"game": design.game, "format": design.kind, "seed": design.seed} | design.settings
    then = summary | dict(summary["settings"])  # type: ignore[call-overload]
    for key, value in now.items():
        if then.get(key) != value:
            raise InputError(f"{place}: has {key} {then.get(key)}, not {value}; use the same")
    versions = (design.model_copy(update=each) for each in every_version())
    same = next((each for each in versions if schedule_digest(each) == summary["schedule"]), None)
    if not same:
        raise InputError(
            f"{place}: has other opponents, puzzles or reask, or another version of the rules; "
            "use the same, or make a new baseline"
        )
    if older := same.older_versions():
        design.notes.append(f"The baseline began under {older}, which may explain a difference.")


def _check_agreement(summary: Any, scores: dict[str, dict[int, float]], place: str) -> None:
    for card in summary["leaderboard"]:
        listed = scores.get(str(inert(card["id"])), {}).values()
        if len(listed) != card["matches"] or abs(fmean(listed) - card["score"]) > 1e-6:
            raise InputError(f"{place}: its {TABLE} and {SUMMARY} disagree; copy both from one run")


def _scores(path: Path) -> dict[str, dict[int, float]]:
    scores: dict[str, dict[int, float]] = defaultdict(dict)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["role"] == "entrant" and row["counted"] == "1":
                scores[row["player"]][int(row["round"])] = float(row["score"])
    return scores


class BaselineTally:
    """Pairs each entrant's rounds with its namesake's."""

    def __init__(self, design: Experiment) -> None:
        self._design, self._then = design, design.baseline.scores if design.baseline else {}
        self._differences: dict[str, list[float]] = {name: [] for name in self._then}

    def add(self, name: str, round_: int, score: float) -> None:
        if (then := self._then.get(name, {}).get(round_)) is not None:
            self._differences[name].append(score - then)

    def results(self) -> list[AgainstBaseline]:
        results = []
        for name, differences in self._differences.items():
            # The test needs pairs in no particular order, and a gauntlet takes opponents in turn.
            order = Chance(self._design.seed, "baseline").shuffled(
                list(map(str, range(len(differences))))
            )
            test = ConfidenceSequence(self._design.margin)
            for index in order:
                test.add(differences[int(index)])
            results.append(
                AgainstBaseline(name, test.verdict, test.mean, test.interval, test.pairs)
            )
        return results


def unmet(
    test: AgainstBaseline, rival: str, require: Requirement | None, margin: float
) -> str | None:
    """Why a result fails its requirement. With none, it fails only if it is shown to be worse."""
    low, high = test.interval
    evidence = f"{test.difference:+.3f} after {counted(test.pairs, 'pair')}"
    evidence += f", 95% interval {low:+.3f} to {high:+.3f}"
    if require == "not-worse" and low >= -margin:
        return None
    if test.verdict == "a":
        return f"{test.id} is worse than {rival} ({evidence})"
    if require == "not-worse":
        return f"{test.id} is not shown to be within {margin:g} of {rival} ({evidence})"
    if require == "better" and test.verdict != "b":
        return f"{test.id} is not shown to be better than {rival} ({evidence})"
    return None
