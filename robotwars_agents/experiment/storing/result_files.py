"""The files that are derived from an experiment's records. Each run replaces them whole."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import partial
from hashlib import sha256
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import UNFINISHED, Scoring
from robotwars_agents.experiment.scoring.rows import PlayedMatch, Row, by_match
from robotwars_agents.experiment.scoring.scorecard import REASONS
from robotwars_agents.experiment.spec import ConditionName, Experiment
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.paths import shareable, shortened
from robotwars_agents.files.spreadsheet import BYTE_ORDER_MARK, as_csv
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.match.lines import Stopped
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    LEAGUE_FILE,
    MATCHES_FOLDER,
    SUPERSEDED_FOLDER,
)
from robotwars_agents.match.result import Standing
from robotwars_agents.match.spending import parts_begun
from robotwars_agents.players.grid import varied_in
from robotwars_agents.players.prompted import prompted_among

TABLE = "results.csv"
SUMMARY = "summary.json"
INDEX = ".index.jsonl"  # It saves the viewer from replaying every record.
STOP = ".stop.json"
RESULT_FILES = TABLE, SUMMARY, INDEX, STOP

INDEX_VERSION = 12  # Raise it when the page or `explain` needs something that older ones lack.


class _StoredCard(BaseModel):
    id: str
    score: float | None
    matches: int


class StoredSummary(BaseModel):
    """As much of a `summary.json` as later runs need. A comparison's has no leaderboard."""

    status: Literal["finished", "stopped"]
    game: str
    seed: int
    format: str = ""
    suite: str = ""
    settings: dict[str, Any] = {}
    schedule: str = ""
    conditions: dict[ConditionName, int | None] = {}
    leaderboard: list[_StoredCard] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a `summary.json`. Raises OSError or ValueError."""
        return cls.model_validate(json.loads(path.read_bytes()))


class ListedPlayer(BaseModel):
    """As much of a row as the page's list of matches shows."""

    id: str
    name: str
    is_scored: bool
    score: float | None
    luck: float
    rank: int | None
    won: bool
    invalid: int  # with those after which it was asked again


class ListedMatch(BaseModel):
    """One match in that list."""

    key: str
    is_superseded: bool
    round: int
    turns: int
    ending: str
    counted: bool
    puzzle: str | None
    players: list[ListedPlayer]

    @property
    def folder(self) -> str:
        """The match's folder, relative to the experiment's."""
        return f"{SUPERSEDED_FOLDER if self.is_superseded else MATCHES_FOLDER}/{self.key}"


class _IndexHead(BaseModel):
    version: int = Field(ge=INDEX_VERSION, le=INDEX_VERSION)
    game: str  # the fingerprint of a user's game as it was then, and the name of any expert
    summary_digest: str
    summary: Evaluation | Comparison


def write_results(out: Path, scoring: Scoring, summary: Evaluation | Comparison) -> None:
    """Writes the table, the summary and the index. An OSError leaves the old files as they were."""
    shared = _without_own_paths(summary)
    text = (json.dumps(asdict(shared), indent=2) + "\n").encode()
    replace_whole(
        {
            out / TABLE: (piece.encode() for piece in _table(scoring)),
            out / SUMMARY: [text],
            out / INDEX: _index(scoring.game, shared, _listed(scoring), text),
        }
    )


def index_findings(folder: Path, scoring: Scoring, explained: Evaluation | Comparison) -> None:
    """Puts the findings of `explain` in the index, so that the page shows the same ones.

    They can differ from the run's own, since `explain` may review more decisions.
    """
    indexed = indexed_scores(scoring.experiment, folder)
    if not indexed:
        return
    summary, matches = indexed
    if summary.findings == explained.findings or matches != listed_matches(scoring):
        return
    summary = replace(summary, findings=explained.findings)
    if isinstance(summary, Comparison) and isinstance(explained, Comparison):
        summary = replace(summary, changes=explained.changes)
    with suppress(OSError):  # The folder may be only for reading.
        lines = _index(scoring.game, summary, matches, (folder / SUMMARY).read_bytes())
        replace_whole({folder / INDEX: lines})


def _index(
    game: AnyGame,
    summary: Evaluation | Comparison,
    matches: Iterable[ListedMatch],
    summary_file: bytes,
) -> Iterator[bytes]:
    head = {
        "version": INDEX_VERSION,
        "game": game_stamp(game),
        "summary_digest": sha256(summary_file).hexdigest(),
        "summary": asdict(summary),
    }
    for line in chain([head], (match.model_dump() for match in matches)):
        yield json.dumps(line).encode() + b"\n"


def load_scores(
    experiment: Experiment, folder: Path
) -> tuple[Evaluation | Comparison, list[ListedMatch]]:
    """A folder's summary and its list of matches: from its index, or else from its records."""
    if indexed := indexed_scores(experiment, folder):
        return indexed
    scoring = score_stored(experiment, folder)
    return _without_own_paths(scoring.summary(stop_reason(folder))), listed_matches(scoring)


def indexed_scores(
    experiment: Experiment, folder: Path
) -> tuple[Evaluation | Comparison, list[ListedMatch]] | None:
    """What a folder's index holds, if it is whole and up to date."""
    with suppress(OSError, ValueError):
        first, *rest = (folder / INDEX).read_bytes().splitlines()
        head = _IndexHead.model_validate_json(first)
        is_whole = len(rest) == head.summary.matches + head.summary.unscored
        is_current = head.game == game_stamp(experiment.load_game())
        digest = sha256((folder / SUMMARY).read_bytes()).hexdigest()
        if is_whole and is_current and head.summary_digest == digest:
            return head.summary, list(map(ListedMatch.model_validate_json, rest))
    return None


def game_stamp(game: AnyGame) -> str:
    """A text that changes if a user's game is edited, or if the game gets another expert."""
    fingerprint = game.source.fingerprint if game.source else None
    expert = game.expert.name if game.expert else None
    return f"{fingerprint} {expert}"


def files_behind_scores(folder: Path) -> Iterable[Path]:
    """The files from which `load_scores` would read, here or in any part of a larger run."""
    if (folder / LEAGUE_FILE).exists():
        return chain([folder / LEAGUE_FILE], *map(files_behind_scores, parts_begun(folder)))
    if (folder / INDEX).exists():  # A run removes it before it writes to any record.
        return [folder / name for name in (EVALUATION_FILE, INDEX, SUMMARY, STOP)]
    return chain(folder.rglob("*.jsonl"), [folder / STOP])


def stored_stop(folder: Path) -> Stopped | None:
    """What stopped the folder's last run, if that ended in a clean stop."""
    with suppress(OSError, ValueError):
        return Stopped.model_validate(json.loads((folder / STOP).read_bytes()))
    return None


def stop_reason(folder: Path) -> str:
    """Why the folder's newest experiment is not finished, if it is not."""
    stop = stored_stop(folder)
    return stop.reason if stop else UNFINISHED


def finished_summary(folder: Path) -> StoredSummary | None:
    """The result of the last run in the folder that finished."""
    with suppress(OSError, ValueError):
        summary = StoredSummary.read(folder / SUMMARY)
        if summary.status == "finished":
            return summary
    return None


def _without_own_paths(summary: Evaluation | Comparison) -> Evaluation | Comparison:
    out = shortened(summary.out) if summary.out else summary.out
    reason = shareable(summary.reason) if summary.reason else summary.reason
    return replace(summary, out=out, reason=reason)


def _matches(scoring: Scoring) -> Iterator[tuple[PlayedMatch, list[Row], bool]]:
    """Each match that was begun, with its rows and whether it is scored."""
    for match, rows in by_match(scoring.scored):
        yield match, rows, True
    for match, rows in by_match(scoring.unscored):
        yield match, rows, False


def _table(scoring: Scoring) -> Iterator[str]:
    """The text of `results.csv`: its headings, and then the lines of one match at a time."""
    figures = [figure for figure in scoring.game.style if figure is not INVALID]
    varied = {p.id: varied_in(p) for p in prompted_among(scoring.experiment.players)}
    counted = {row.match.key for row in scoring.scored}
    columns: list[tuple[str, Callable[[Row], object]]] = [
        ("round", lambda row: row.match.round),
        ("match", lambda row: row.match.folder),
        ("seed", lambda row: row.match.seed),
        ("status", lambda row: "finished" if row.match.ending else "stopped"),
        ("ending", lambda row: row.match.ending),
        ("turns", lambda row: row.match.turns),
        ("counted", lambda row: int(row.match.key in counted)),
        ("player", lambda row: row.name),
        ("seat", lambda row: row.seat),
        ("role", lambda row: "entrant" if row.is_entrant else "opponent"),
        ("won", lambda row: int(row.won)),
        ("turns_survived", lambda row: row.turns_survived),
        *((field.name, attrgetter(field.name)) for field in fields(Standing)),
        *((reason, partial(_count_of, reason)) for reason in REASONS),
        *((figure.name, partial(_figure_of, figure)) for figure in figures),
        ("forfeits", lambda row: len(row.forfeits)),
        ("model", lambda row: row.model),
        ("varied", lambda row: varied[row.name] if row.model else None),
        ("opponent", lambda row: ", ".join(name for name, _ in row.rivals)),
        ("luck_removed", lambda row: row.luck),
        ("reasoning_tokens", lambda row: row.reasoning_tokens),
        ("characters_said", partial(_count_of, "characters said")),
    ]
    yield BYTE_ORDER_MARK + as_csv([[heading for heading, _ in columns]])
    for _, rows in by_match(scoring.rows):
        yield as_csv([value_of(row) for _, value_of in columns] for row in rows)


def _count_of(name: str, row: Row) -> int:
    return int(row.count(name))


def _figure_of(figure: Figure, row: Row) -> float | None:
    return figure.of(row.counts)


def listed_matches(scoring: Scoring) -> list[ListedMatch]:
    """Each match that was begun, as the index holds it."""
    return list(_listed(scoring))


def _listed(scoring: Scoring) -> Iterator[ListedMatch]:
    for match, rows, is_counted in _matches(scoring):
        players = [
            ListedPlayer(
                id=row.seat,
                name=row.name,
                is_scored=row.is_entrant,
                score=row.score,
                luck=row.luck,
                rank=row.rank,
                won=row.won,
                invalid=row.invalid + int(row.count("asked again")),
            )
            for row in rows
        ]
        yield ListedMatch(
            key=Path(match.folder).name,
            is_superseded=match.folder.startswith(SUPERSEDED_FOLDER),
            round=match.round,
            turns=match.turns,
            ending=match.ending or "unfinished",
            counted=is_counted,
            puzzle=match.puzzle.name if match.puzzle else None,
            players=players,
        )
