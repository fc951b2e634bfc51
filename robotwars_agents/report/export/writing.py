"""Checks what was asked for, and streams the export to its file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, get_args

from robotwars_agents.errors import InputError, Warn, option
from robotwars_agents.experiment.explanation import EXPLANATION_FILE
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.league import stored_league, stored_plan
from robotwars_agents.experiment.storing.result_files import (
    RESULT_FILES,
    SUMMARY,
    stop_reason,
)
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.atomic import write_whole
from robotwars_agents.files.lock import LOCK_FILE
from robotwars_agents.files.spreadsheet import BYTE_ORDER_MARK, as_csv
from robotwars_agents.improvement.result import IMPROVED_FOLDER
from robotwars_agents.match.commentary import COMMENTARY_FILE
from robotwars_agents.match.record import IMPROVEMENT_FILE, REVIEW_FILE, RUN_FILES, FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.spending import ACCOUNT_FILE
from robotwars_agents.report.blocks import Medium, Note, Report
from robotwars_agents.report.export.decisions import (
    COLUMNS,
    Form,
    as_json_lines,
    examples_of,
    rows_of,
)
from robotwars_agents.report.export.selection import Selection, chosen_seats, matches_in
from robotwars_agents.report.league_columns import Scored, evaluations_in
from robotwars_agents.report.markdown import as_markdown
from robotwars_agents.report.wording.league import league_report, sources_in_words
from robotwars_agents.report.wording.match import match_report, talk_table
from robotwars_agents.report.wording.results import experiment_report
from robotwars_agents.review.kept import OnReview, unwatched
from robotwars_agents.review.kept_trials import TRIALS_FILE
from robotwars_agents.tracing.spans import TRACE_FILE

_OUR_FILES = {
    *RUN_FILES,
    *RESULT_FILES,
    TRACE_FILE,
    REVIEW_FILE,
    TRIALS_FILE,
    COMMENTARY_FILE,
    ACCOUNT_FILE,
    EXPLANATION_FILE,
    LOCK_FILE,
}


def export_folders(
    folders: Sequence[Path],
    form: Form,
    to: Path | BinaryIO,
    chosen: Selection,
    warn: Warn,
    on_review: OnReview = unwatched,
) -> None:
    """Writes the export as UTF-8. An existing file is replaced only once the export is whole."""

    def on_empty() -> None:
        if isinstance(to, Path) and to.is_file() and to.stat().st_size:
            raise InputError(f"no decision matches, so {to} is left as it is")
        warn("no decision matches, so none is exported")

    texts = _exported(list(dict.fromkeys(folders)), form, chosen, warn, on_review, on_empty)
    pieces = (text.encode() for text in texts)
    if not isinstance(to, Path):
        to.writelines(pieces)
        return
    if _belongs_to_a_run(to.resolve()):
        problem = "that is a run's or a baseline's own file; choose another"
        raise InputError(f"{option('to', str(to))}: {problem}")
    try:
        write_whole(to, pieces)
    except OSError as error:
        raise InputError(f"{option('to', str(to))}: cannot be written ({error.strerror})") from None


def _belongs_to_a_run(path: Path) -> bool:
    """Whether the path is one of a run's own files, or the warrior that an improvement wrote."""
    folder = path.parent
    # A baseline is a run's summary and table, with no record.
    has_a_run = any((folder / name).exists() for name in (*RUN_FILES, SUMMARY))
    is_in_an_improvement = path.exists() and (folder.parent / IMPROVEMENT_FILE).exists()
    if is_in_an_improvement and folder.name == IMPROVED_FOLDER:
        return True
    return has_a_run and path.name.lower() in _OUR_FILES  # Some file systems ignore case.


def _exported(
    folders: list[Path],
    form: Form,
    chosen: Selection,
    warn: Warn,
    on_review: OnReview,
    on_empty: Callable[[], None],
) -> Iterator[str]:
    _check_selection(form, chosen)
    if form == "markdown":
        return iter([as_markdown(_report_of(folders))])
    for folder in folders:
        if not stored_plan(folder):
            Replay(FileRecord(folder))  # It raises if there is no record.
    seats = chosen_seats(matches_in(folders, warn, on_review), chosen)
    if form == "decisions":
        rows = chain.from_iterable(rows_of(match, seat) for match, seat in seats)
        return chain([BYTE_ORDER_MARK + as_csv([COLUMNS])], _noticing_empty(rows, on_empty))
    examples = chain.from_iterable(examples_of(match, seat, chosen) for match, seat in seats)
    return _noticing_empty(as_json_lines(examples, form, warn), on_empty)


def _check_selection(form: Form, chosen: Selection) -> None:
    if form not in get_args(Form):
        raise InputError(f"the form should be one of {', '.join(get_args(Form))}")
    if chosen.min_score is not None and not 0 <= chosen.min_score <= 1:
        raise InputError(f"{option('min_score')} takes 0 to 1")
    not_applicable = {"markdown": list(vars(chosen)), "decisions": ["invalid", "brief"]}
    defaults = Selection()
    for name in not_applicable.get(form, []):
        if getattr(chosen, name) != getattr(defaults, name):
            raise InputError(f"{option(name)} does not apply to {form}; leave it out")


def _report_of(folders: list[Path]) -> Report:
    if len(folders) > 1 or stored_league(folders[0]):
        return _one_table(folders)
    folder = folders[0]
    if experiment := shown_experiment(folder):
        scoring = score_stored(experiment, folder)
        result = scoring.summary(stop_reason(folder))
        report = experiment_report(result, scoring.game)
        if not isinstance(result, Evaluation):
            return report
        sources = sources_in_words(Scored(folder.resolve().name, experiment, result))
        return replace(report, notes=[*report.notes, Note(sources, media=Medium.MARKDOWN)])
    replay = Replay(FileRecord(folder))
    talk = talk_table([step.line for step in replay if step.line.said])
    return replace(match_report(replay, replay.result()), evidence=talk)


def _one_table(folders: list[Path]) -> Report:
    evaluations = []
    for folder in folders:
        own = evaluations_in(folder, is_alone=len(folders) == 1)
        if not own:
            raise InputError(f"{folder}: is not an evaluation, and only evaluations share a table")
        evaluations += own
    return league_report(evaluations)


def _noticing_empty(lines: Iterator[str], on_empty: Callable[[], None]) -> Iterator[str]:
    """Passes the lines on, and calls `on_empty` if there are none."""
    first = next(lines, None)
    if first is None:
        on_empty()
        return
    yield first
    yield from lines
