"""What there is to show for several runs: a list of them, and each one's own page."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.experiment.spec import digest
from robotwars_agents.files.paths import shortened
from robotwars_agents.report.blocks import Note, Report
from robotwars_agents.report.league_columns import evaluations_in
from robotwars_agents.report.web.following import Follower
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.report_data import page_data
from robotwars_agents.report.web.report_site import packed_runs
from robotwars_agents.report.web.server import site_of
from robotwars_agents.report.web.site import Site
from robotwars_agents.report.wording.league import league_report, left_out_of_the_table
from robotwars_agents.report.wording.run_list import (
    ListedRun,
    is_run,
    listed,
    newest_first,
    runs_in,
    runs_report,
)


class RunsSite(Site):
    """Lists the runs in some folders. Evaluations that are named one by one share a table too."""

    link_text = "All runs"

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._lock = threading.Lock()
        self._followers: dict[tuple[str, Path], Follower[ListedRun]] = {}
        self._sites: dict[str, Site] = {}
        self._overview: Report | None = None
        self._runs_in_overview: list[ListedRun] = []
        for folder in folders:
            if not any(runs_in(folder)):
                problem = "holds no runs" if folder.is_dir() else "there is no such folder"
                raise InputError(f"{folder}: {problem}; play one with `rwars-agents run`")

    def overview(self) -> Report:
        with self._lock:
            runs = [self._listed_run(name, folder) for name, folder in self._runs().items()]
            if self._overview is None or runs != self._runs_in_overview:
                self._overview = self._with_league_table(runs_report(runs))
                self._runs_in_overview = runs
            return self._overview

    def initial_data(self) -> Object:
        data = page_data(self.overview(), None, []) | {"status": "finished"}
        return data | {"version": digest(data)}

    def part(self, run: str) -> Site | None:
        if run not in self._sites and (folder := self._runs().get(run)):
            self._sites.setdefault(run, site_of(folder))
        return self._sites.get(run)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        folders = self._runs()
        newest = newest_first(self._listed_run(name, folder) for name, folder in folders.items())
        in_order = {run.name: folders[run.name] for run in newest}
        return self.initial_data(), packed_runs(in_order, site_of, tell)

    def _runs(self) -> dict[str, Path]:
        """Each run's folder by its name. A request can only choose among these."""
        runs: dict[str, Path] = {}
        for folder in self._folders:
            for run in runs_in(folder):
                is_inside = len(self._folders) == 1 and run != folder
                name = run.relative_to(folder).as_posix() if is_inside else shortened(run)
                while name in runs and runs[name] != run:
                    name += "'"
                runs[name] = run
        return runs

    def _listed_run(self, name: str, folder: Path) -> ListedRun:
        """A run's line in the list. The run is read again only if its files have changed."""
        if (name, folder) not in self._followers:
            self._followers[name, folder] = Follower(folder, partial(listed, name, folder))
        return self._followers[name, folder].latest()

    def _with_league_table(self, runs: Report) -> Report:
        """Puts the table of the evaluations above the list, if each run was named on its own."""
        if not all(map(is_run, self._folders)):
            return runs
        evaluations = []
        left_out = []
        for name, folder in self._runs().items():
            own = []
            with suppress(BadRecord, InputError):  # The list says what is wrong with it.
                own = evaluations_in(folder, is_alone=False)
            evaluations += own
            if not own:
                left_out.append(name)
        notes = [Note([left_out_of_the_table(left_out)])] if left_out else []
        if not evaluations:
            return replace(runs, notes=notes)
        league = league_report(evaluations)
        return replace(
            league, evidence=[*league.evidence, *runs.evidence], notes=[*notes, *league.notes]
        )
