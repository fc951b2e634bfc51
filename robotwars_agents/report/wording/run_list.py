"""Finds the runs in a folder, and words each in one line."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.result_files import load_scores
from robotwars_agents.files.lock import is_locked
from robotwars_agents.files.paths import shareable
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.games.registry import GameNotGiven
from robotwars_agents.improvement.record import ImprovementRecord
from robotwars_agents.improvement.result import result_of
from robotwars_agents.match.lines import Finished, Setup
from robotwars_agents.match.record import IMPROVEMENT_FILE, RUN_FILES, FileRecord, has_lines
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Tally
from robotwars_agents.report.blocks import Cell, Headline, Medium, Report, Table, cells
from robotwars_agents.report.wording.improvement import improvement_report
from robotwars_agents.report.wording.results import experiment_report

_DEPTH = 3  # of folders that are searched for runs
_MOST_NAMED = 4  # players or entrants, in a run's line


@dataclass(frozen=True)
class ListedRun:
    """One run, as a list of them shows it."""

    name: str
    when: float  # when it was last played in
    kind: str
    who: str
    headline: str
    cost: str
    status: str
    can_open: bool = True


def is_run(folder: Path) -> bool:
    """Whether a command has recorded a run here."""
    return any((folder / name).is_file() for name in RUN_FILES)


def runs_in(folder: Path, depth: int = _DEPTH) -> Iterator[Path]:
    """The runs at or below a folder, but not their parts. No link is followed."""
    if is_run(folder):
        yield folder
    elif depth:
        with suppress(OSError):
            for inner in sorted(folder.iterdir()):
                if inner.is_dir() and not (inner.is_symlink() or inner.name.startswith(".")):
                    yield from runs_in(inner, depth - 1)


def last_change(folder: Path) -> float:
    """When a run's own files were last written."""
    times = [0.0]
    for name in (*RUN_FILES, "summary.json"):
        with suppress(OSError):
            times.append((folder / name).stat().st_mtime)
    return max(times)


def listed(name: str, folder: Path) -> ListedRun:
    """A run's line in the list. A run that cannot be read is listed with the reason."""
    try:
        if has_lines(folder / IMPROVEMENT_FILE):
            facts = _improvement_facts(folder)
        elif experiment := shown_experiment(folder):
            facts = _experiment_facts(experiment, folder)
        else:
            facts = _match_facts(folder)
    except GameNotGiven:
        return _not_read(name, folder, "Name its game's file to see it.", "needs --game")
    except (BadRecord, InputError) as error:
        return _not_read(name, folder, shareable(str(error)).partition("\n")[0], "unreadable")
    is_playing = facts.status == "stopped" and is_locked(folder)
    return ListedRun(
        name=name,
        when=last_change(folder),
        kind=facts.kind,
        who=_first_few(facts.who),
        headline=facts.headline,
        cost=dollars(facts.cost),
        status="playing" if is_playing else facts.status,
    )


def _not_read(name: str, folder: Path, why: str, status: str) -> ListedRun:
    return ListedRun(name, last_change(folder), "-", "-", why, "-", status, can_open=False)


def runs_report(runs: Iterable[ListedRun]) -> Report:
    """A table of the runs, the newest first."""
    rows = [
        [
            Cell(run.name, run=run.name if run.can_open else None),
            Cell(f"{datetime.fromtimestamp(run.when):%Y-%m-%d %H:%M}"),
            Cell(run.kind),
            Cell(run.who),
            Cell(run.headline),
            Cell(run.cost),
            Cell(run.status, "" if run.status in ("finished", "playing") else "bad"),
        ]
        for run in sorted(runs, key=lambda run: -run.when)
    ]
    headings = cells("Run", "When", "Kind", "Who", "Result", "Cost", "Status")
    return Report(
        answer=[Headline(f"{counted(len(rows), 'run')}.", media=Medium.PAGE)],
        evidence=[Table("Runs", headings, rows, text_columns=len(headings), look="wide")],
        title="Runs",
    )


class _Facts(NamedTuple):
    """What a run's own files say of it."""

    kind: str
    who: Sequence[str]
    headline: str
    cost: float | None
    status: str


def _match_facts(folder: Path) -> _Facts:
    """A match's facts. A finished match is not replayed, since its last line has the headline."""
    record = FileRecord(folder)
    lines = list(record.without_steps())
    setup = lines[0] if lines else None
    last = lines[-1] if lines else None
    if isinstance(setup, Setup) and isinstance(last, Finished) and last.summary:
        tally = Tally(setup)
        for line in lines:
            tally.add(line)
        headline = last.summary
        status = "finished"
    else:
        replay = Replay(record).to_end()
        setup = replay.setup
        tally = replay.tally
        so_far = f"{counted(tally.turns, 'turn')} so far."
        headline = replay.outcome.summary if replay.outcome else so_far
        status = "finished" if replay.outcome else "stopped"
    costs = [tally.bill(player.id).cost_usd for player in setup.players]
    cost = None if None in costs else sum(filter(None, costs))
    who = [player.name for player in setup.players]
    return _Facts(f"{setup.load_game().title} match", who, headline, cost, status)


def _experiment_facts(experiment: Experiment, folder: Path) -> _Facts:
    result, _ = load_scores(experiment, folder)
    report = experiment_report(result, experiment.load_game())
    kind = f"{report.title} ({experiment.suite})" if experiment.suite else report.title
    who = [each.player.id for each in experiment.entrants]
    return _Facts(kind, who, _headline(report), result.cost_usd, result.status)


def _improvement_facts(folder: Path) -> _Facts:
    record = ImprovementRecord(folder)
    result = result_of(record)
    task = record.task
    report = improvement_report(result, task, is_playing=is_locked(folder))
    kind = f"{task.experiment.load_game().title} improvement"
    return _Facts(kind, [task.file_name], _headline(report), result.cost_usd, result.status)


def _headline(report: Report) -> str:
    answer = report.shown_in(Medium.PAGE).answer
    return next(block.text for block in answer if isinstance(block, Headline))


def _first_few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
