"""What there is to show for several runs: a list of them, and each one's own page."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.experiment.spec import digest
from robotwars_agents.files.lock import is_locked
from robotwars_agents.files.paths import shortened
from robotwars_agents.report.blocks import Report
from robotwars_agents.report.web.document import pack
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.report_data import page_data
from robotwars_agents.report.web.report_site import MOST_PACKED_CHARS
from robotwars_agents.report.web.server import site_of
from robotwars_agents.report.web.site import Site
from robotwars_agents.report.wording.league import Scored, league_report
from robotwars_agents.report.wording.run_list import (
    ListedRun,
    is_run,
    last_change,
    listed,
    runs_in,
    runs_report,
)


class RunsSite(Site):
    """Lists the runs in some folders. If every folder is an evaluation, they share a table too."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._lock = threading.Lock()
        self._listed: dict[str, ListedRun] = {}
        self._stamps: dict[str, tuple[float, bool]] = {}  # of each run's files, when it was listed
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
            self._sites[run] = site_of(folder)
        return self._sites.get(run)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        packed: dict[str, str] = {}
        size = 0
        newest = sorted(self._runs().items(), key=lambda run: -last_change(run[1]))
        for name, folder in newest:
            if size > MOST_PACKED_CHARS:
                tell(f"to stay small, the file holds {len(packed):,} of {len(newest):,} runs")
                break
            try:
                packed[name] = pack(site_of(folder).for_a_file(tell))
                size += len(packed[name])
            except (BadRecord, InputError) as error:
                tell(f"{name} is left out: {error}")
        return self.initial_data(), packed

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
        stamp = last_change(folder), is_locked(folder)
        if self._stamps.get(name) != stamp:
            self._listed[name] = listed(name, folder)
            self._stamps[name] = stamp
        return self._listed[name]

    def _with_league_table(self, runs: Report) -> Report:
        if not all(map(is_run, self._folders)):
            return runs
        try:
            league = league_report(list(map(Scored.read, dict.fromkeys(self._folders))))
        except (BadRecord, InputError):  # The list says what each of them is.
            return runs
        return replace(league, evidence=[*league.evidence, *runs.evidence])
