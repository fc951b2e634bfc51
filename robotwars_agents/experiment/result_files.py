"""The files that are derived from an evaluation's records. Each run replaces them whole."""

import json
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from robotwars_agents.errors import Warn
from robotwars_agents.experiment.baseline import SUMMARY, TABLE
from robotwars_agents.experiment.kinds import kind_of
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.report import Summary
from robotwars_agents.experiment.scorecard import REASONS
from robotwars_agents.experiment.scoring import UNFINISHED, score_stored
from robotwars_agents.experiment.spec import Experiment, store_design, stored_experiment
from robotwars_agents.files.lock import locked
from robotwars_agents.files.paths import shareable, shortened
from robotwars_agents.files.spreadsheet import BYTE_ORDER_MARK, as_csv
from robotwars_agents.games.style import INVALID
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    refuse_other_runs,
    refuse_overwrite,
    unwritable,
)
from robotwars_agents.match.result import Standing
from robotwars_agents.players.grid import varied_in

# The index saves the viewer from replaying every record: a line for each match, then the report.
_INDEX = ".index.jsonl"
_INDEX_VERSION = 5  # Raise it when the page needs a key that older reports lack.
_MATCH = ("round", "match", "seed", "status", "ending", "turns", "counted")
_PLAYER = ("player", "seat", "role", "won", "turns_survived")
_LAST = ("forfeits", "model", "varied", "opponent")

RESULT_FILES = TABLE, SUMMARY, _INDEX


class EvaluationFolder(ExitStack):
    """Holds an evaluation's folder, and writes those files under temporary names until the end.

    It locks the folder at once if that exists. With no folder, its methods do nothing.
    """

    def __init__(self, design: Experiment, out: Path | None) -> None:
        super().__init__()
        self._design, self._out = design, out
        self._figures = [figure for figure in design.load_game().style if figure is not INVALID]
        self._parts: dict[str, Path] = {}  # Empty until the folder is locked.
        self._failure: OSError | None = None
        if out and out.exists():
            self._lock(out)

    def store_design(self) -> None:
        if self._out:
            self._lock(self._out)
            store_design(self._design, self._out)

    def restart(self) -> None:
        """Also removes the last run's files, unless they hold a finished result."""
        for name in [_INDEX] if self._has_finished_result() else self._parts:
            self._parts[name].with_suffix("").unlink(missing_ok=True)
        self._begin()

    def add(self, match: MatchSummary, counted: bool) -> None:
        scheduled, result = match.scheduled, match.result
        rows = [
            [
                *(scheduled.round, match.folder, scheduled.seed, result.status, result.ending),
                *(result.turns, int(counted), player.name, player.seat),
                *("entrant" if player.scored else "opponent", int(player.won)),
                *(player.turns_survived, *vars(player.standing).values()),
                *(int(player.counts.get(reason, 0)) for reason in REASONS),
                *(figure.of(player.counts) for figure in self._figures),
                int(player.counts.get("forfeits", 0)),
                getattr(entrant := scheduled.seats[player.seat].entrant.player, "model", None),
                varied_in(entrant),
                ", ".join(rival.name for rival in match.players if rival is not player),
            ]
            for player in match.players
        ]
        self._write(TABLE, as_csv(rows))
        self._write(_INDEX, json.dumps(_index_line(match, counted)) + "\n")

    def publish(self, report: Summary, warn: Warn) -> None:
        """Gives the files their real names, but never puts a stopped result over a finished one."""
        if report.status == "stopped" and self._has_finished_result():
            self._parts[_INDEX].with_suffix("").unlink(missing_ok=True)
            warn(f"{SUMMARY} and {TABLE} still hold the last finished result, not this one")
            return
        stored = asdict(without_own_paths(report))
        self._write(_INDEX, json.dumps([_INDEX_VERSION, stored]) + "\n")
        self._write(SUMMARY, json.dumps(stored, indent=2) + "\n")
        try:
            for part in self._parts.values():
                if self._failure:
                    raise self._failure
                part.replace(part.with_suffix(""))
        except OSError as error:
            warn(f"{unwritable(part.with_suffix(''), error)}, and resume to write it")

    def _has_finished_result(self) -> bool:
        return bool(self._out and has_finished_result(self._out))

    def _lock(self, out: Path) -> None:
        if self._parts:
            return
        with ExitStack() as held:
            held.enter_context(locked(out))
            refuse_other_runs(out, but=EVALUATION_FILE)
            if (old := stored_experiment(out)) and kind_of(old).noun != kind_of(self._design).noun:
                refuse_overwrite(out / EVALUATION_FILE, kind_of(old).noun)
            self.push(held.pop_all())
        self._parts = {name: out / f"{name}.part" for name in RESULT_FILES}
        self.callback(self._discard)
        self._begin()

    def _discard(self) -> None:
        for part in self._parts.values():
            with suppress(OSError):
                part.unlink()

    def _begin(self) -> None:
        self._discard()
        standing, figures = (f.name for f in fields(Standing)), (f.name for f in self._figures)
        self._write(
            TABLE,
            BYTE_ORDER_MARK + as_csv([[*_MATCH, *_PLAYER, *standing, *REASONS, *figures, *_LAST]]),
        )

    def _write(self, name: str, text: str) -> None:
        try:
            if self._parts:
                with self._parts[name].open("a", encoding="utf-8", newline="") as file:
                    file.write(text)
        except OSError as error:  # Reported later: matches that are under way must go on.
            self._failure = error


def without_own_paths(report: Summary) -> Summary:
    """The report as it may be shared."""
    out, reason = report.out and shortened(report.out), report.reason
    return replace(report, out=out, reason=reason and shareable(reason))


def has_finished_result(folder: Path) -> bool:
    """Whether some run in the folder has finished."""
    return bool(_finished_summary(folder))


def is_published(folder: Path) -> bool:
    """Whether the result files are those of the folder's newest design."""
    return (folder / _INDEX).exists()


def finished_entrants(folder: Path) -> list[str]:
    """The entrants of the folder's last finished evaluation."""
    return [card["id"] for card in _finished_summary(folder).get("leaderboard", [])]


def _finished_summary(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (summary := json.loads((folder / SUMMARY).read_bytes()))["status"] == "finished":
            return dict(summary)
    return {}


def load_scores(design: Experiment, folder: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A folder's report and a few facts on each match, as JSON: from its index, or its records."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        *matches, (version, report) = map(json.loads, (folder / _INDEX).read_bytes().splitlines())
        is_whole = len(matches) == report["matches"] + report["unscored"]
        is_current = version == _INDEX_VERSION
        if is_whole and is_current and report == json.loads((folder / SUMMARY).read_bytes()):
            return report, matches
    matches = []
    scoring = score_stored(design, folder, lambda *match: matches.append(_index_line(*match)))
    return asdict(without_own_paths(scoring.report(UNFINISHED))), matches


def files_behind_scores(folder: Path) -> Iterable[Path]:
    """The files from which `load_scores` would read, here or in any part of an improvement."""
    if (folder / _INDEX).exists():  # A run removes it before it writes to any record.
        return [folder / name for name in (EVALUATION_FILE, _INDEX, SUMMARY)]
    return folder.rglob("*.jsonl")


def _index_line(match: MatchSummary, counted: bool) -> dict[str, Any]:
    return {
        "key": Path(match.scheduled.folder).name,
        "is_superseded": bool(match.scheduled.superseded),
        "round": match.scheduled.round,
        "turns": match.result.turns,
        "ending": match.result.ending or "unfinished",
        "counted": counted,
        "puzzle": match.scheduled.puzzle and match.scheduled.puzzle.name,
        "players": [
            {"id": player.seat, "name": player.name, "is_scored": player.scored}
            | {"score": player.standing.score, "rank": player.standing.rank}
            | {"invalid": player.invalid_replies}
            for player in match.players
        ],
    }
