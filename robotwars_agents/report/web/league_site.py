"""What there is to show for a league: its table, and each suite's own report."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.scoring.rounds import UNFINISHED
from robotwars_agents.experiment.spec import digest
from robotwars_agents.experiment.storing.league import stored_plan, suite_folders
from robotwars_agents.experiment.storing.result_files import stored_stop
from robotwars_agents.match.record import LEAGUE_FILE
from robotwars_agents.report.league_columns import evaluations_in
from robotwars_agents.report.web.following import Follower
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.report_data import page_data
from robotwars_agents.report.web.report_site import packed_runs
from robotwars_agents.report.web.site import Site
from robotwars_agents.report.wording.league import league_report
from robotwars_agents.report.wording.resuming import way_to_resume
from robotwars_agents.report.wording.run_list import listed, suites_table


class LeagueSite(Site):
    """Serves a league's table, which follows its folder. `site_of` makes a suite's site."""

    def __init__(self, folder: Path, site_of: Callable[[Path], Site]) -> None:
        self._folder = folder
        self._site_of = site_of
        self._sites: dict[str, Site] = {}
        self._follower = Follower(folder, self._read_with_version)

    def initial_data(self) -> Object:
        return self._follower.latest()

    def part(self, run: str) -> Site | None:
        if run not in self._sites and (folder := self._suites().get(run)):
            self._sites.setdefault(run, self._site_of(folder))
        return self._sites.get(run)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        """The data for a file. That may be shared, so it has the folder's name and not its path."""
        is_playing = self.initial_data()["status"] == "playing"
        data = self._read(Path(self._folder.resolve().name), is_playing)
        return data, packed_runs(self._suites(), self._site_of, tell)

    def _suites(self) -> dict[str, Path]:
        return {folder.name: folder for folder in suite_folders(self._folder)}

    def _read_with_version(self, is_playing: bool) -> Object:
        data = self._read(self._folder, is_playing)
        return data | {"version": digest(data)}

    def _read(self, named: Path, is_playing: bool) -> Object:
        plan = stored_plan(self._folder)
        if not plan:
            raise InputError(f"{self._folder}: no longer holds {LEAGUE_FILE}")
        folders = self._suites()
        suites = [listed(name, folder, is_playing) for name, folder in folders.items()]
        report = league_report(evaluations_in(self._folder, is_alone=True))
        scores, *others = report.evidence
        report = replace(report, evidence=[scores, suites_table(suites), *others])
        data = page_data(report, None, [])
        unfinished = [suite.name for suite in suites if suite.status != "finished"]
        if not unfinished:
            return data | {"status": "finished"}
        data["progress"] = f"Suites finished: {len(suites) - len(unfinished)} of {len(suites)}."
        if is_playing:
            return data | {"status": "playing"}
        stop = stored_stop(folders[unfinished[0]])
        resume = way_to_resume(self._folder, stop, plan.players, named=named, reason=UNFINISHED)
        return data | {"status": "stopped", "resume": asdict(resume)}
