"""Finds the runs in a folder, and words each in one line."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from math import inf
from pathlib import Path
from typing import NamedTuple

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.experiment.spec import Experiment, stored_experiments
from robotwars_agents.experiment.storing.folder import NEWER_RUN, shown_experiment
from robotwars_agents.experiment.storing.league import suite_folders
from robotwars_agents.experiment.storing.result_files import load_scores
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
from robotwars_agents.report.history import last_played, whole_cost
from robotwars_agents.report.wording.improvement import improvement_report
from robotwars_agents.report.wording.newer_run import newer_run_in_words
from robotwars_agents.report.wording.results import experiment_report

_DEPTH = 3  # of folders that are searched for runs
_MOST_NAMED = 4  # players or entrants, in a run's line


@dataclass(frozen=True)
class ListedRun:
    """One run, as a list of them shows it."""

    name: str
    when: datetime | None  # when its latest match began, if that was recorded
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


def listed(name: str, folder: Path, is_playing: bool) -> ListedRun:
    """A run's line in the list. A run that cannot be read is listed with the reason."""
    try:
        if has_lines(folder / IMPROVEMENT_FILE):
            facts = _improvement_facts(folder, is_playing)
        elif suites := suite_folders(folder):
            facts = _league_facts(suites)
        elif experiment := shown_experiment(folder):
            facts = _experiment_facts(experiment, folder)
        else:
            facts = _match_facts(folder)
    except GameNotGiven:
        return _not_read(name, folder, "Name its game's file to see it.", "needs --game")
    except (BadRecord, InputError) as error:
        return _not_read(name, folder, shareable(str(error)).partition("\n")[0], "unreadable")
    return ListedRun(
        name=name,
        when=last_played(folder),
        kind=facts.kind,
        who=_first_few(facts.who),
        headline=facts.headline,
        cost=dollars(whole_cost(folder, facts.calls, facts.cost)),
        status="playing" if is_playing and facts.status == "stopped" else facts.status,
    )


def _not_read(name: str, folder: Path, why: str, status: str) -> ListedRun:
    return ListedRun(name, last_played(folder), "-", "-", why, "-", status, can_open=False)


def newest_first(runs: Iterable[ListedRun]) -> list[ListedRun]:
    """The runs by their recorded times. Those that have none come last."""
    return sorted(runs, key=lambda run: -run.when.timestamp() if run.when else inf)


def runs_report(runs: Iterable[ListedRun]) -> Report:
    """A table of the runs, the newest first."""
    rows = [
        [
            _link(run),
            Cell(f"{run.when:%Y-%m-%d %H:%M}" if run.when else "-"),
            Cell(run.kind),
            Cell(run.who),
            Cell(run.headline),
            Cell(run.cost),
            _status(run),
        ]
        for run in newest_first(runs)
    ]
    headings = cells("Run", "When", "Kind", "Who", "Result", "Cost", "Status")
    return Report(
        answer=[Headline(f"{counted(len(rows), 'run')}.", media=Medium.PAGE)],
        evidence=[Table("Runs", headings, rows, text_columns=len(headings), look="wide")],
        title="Runs",
    )


def suites_table(suites: Iterable[ListedRun]) -> Table:
    """A league's suites, each of which opens its own report."""
    rows = [[_link(each), Cell(each.headline), Cell(each.cost), _status(each)] for each in suites]
    headings = cells("Suite", "Result", "Cost", "Status")
    return Table("Each suite's own report", headings, rows, text_columns=len(headings), look="wide")


def _link(run: ListedRun) -> Cell:
    return Cell(run.name, run=run.name if run.can_open else None)


def _status(run: ListedRun) -> Cell:
    return Cell(run.status, "" if run.status in ("finished", "playing") else "bad")


class _Facts(NamedTuple):
    """What a run's own files say of it."""

    kind: str
    who: Sequence[str]
    headline: str
    calls: int
    cost: float | None  # of those calls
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
    bills = [tally.bill(player.id) for player in setup.players]
    calls = sum(bill.calls for bill in bills)
    costs = [bill.cost_usd for bill in bills if bill.calls]
    cost = None if None in costs else sum(filter(None, costs))
    who = [player.name for player in setup.players]
    kind = f"{setup.load_game().title} match"
    return _Facts(kind, who, headline, calls, cost, status)


def _experiment_facts(experiment: Experiment, folder: Path) -> _Facts:
    result, matches = load_scores(experiment, folder)
    report = experiment_report(result, experiment.load_game())
    newest = experiment
    headline = _headline(report)
    status = result.status
    if NEWER_RUN in result.notes:
        newest = stored_experiments(folder)[-1]
        headline = newer_run_in_words(folder, newest, experiment, matches)
        status = "stopped"
    kind = f"{report.title} ({newest.suite})" if newest.suite else report.title
    who = [each.player.id for each in newest.entrants]
    return _Facts(kind, who, headline, result.calls, result.cost_usd, status)


def _league_facts(folders: Sequence[Path]) -> _Facts:
    suites = {}
    for folder in folders:
        experiment = shown_experiment(folder)
        assert experiment
        suites[folder.name] = _experiment_facts(experiment, folder)
    facts = suites.values()
    costs = [each.cost for each in facts if each.calls]
    who = list(dict.fromkeys(name for each in facts for name in each.who))
    return _Facts(
        kind=f"Evaluation ({', '.join(suites)})",
        who=who,
        headline=f"{counted(len(who), 'entrant')} on {counted(len(suites), 'suite')}.",
        calls=sum(each.calls for each in facts),
        cost=None if None in costs else sum(filter(None, costs)),
        status="finished" if all(each.status == "finished" for each in facts) else "stopped",
    )


def _improvement_facts(folder: Path, is_playing: bool) -> _Facts:
    record = ImprovementRecord(folder)
    result = result_of(record)
    task = record.task
    report = improvement_report(result, task, is_playing=is_playing)
    kind = f"{task.experiment.load_game().title} improvement"
    headline = _headline(report)
    return _Facts(kind, [task.file_name], headline, result.calls, result.cost_usd, result.status)


def _headline(report: Report) -> str:
    answer = report.shown_in(Medium.PAGE).answer
    return next(block.text for block in answer if isinstance(block, Headline))


def _first_few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
