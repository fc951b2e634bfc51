"""The folder of a league, which is several suites that share their entrants and their caps.

Each suite is an ordinary evaluation in `suites/NAME`. `league.jsonl` lists them and keeps the caps.
It gains a line whenever those change, and the last one counts.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.spec import Part, Plan, stored_experiment
from robotwars_agents.experiment.storing.folder import HeldFolder
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    LEAGUE_FILE,
    SUITES_FOLDER,
    append_line,
    has_lines,
    read_lines,
    refuse_other_runs,
)
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.pool import ModelPool

FORMAT = 1
FOLDER_NAME = r"^[^./\\][^/\\:]*$"  # A name in the file can never lead out of its folder.


class StoredLeague(BaseModel):
    """A line of `league.jsonl`."""

    type: Literal["league"] = "league"
    format: int = FORMAT
    suites: list[Annotated[str, Field(pattern=FOLDER_NAME)]] = Field(min_length=1)
    limits: Limits
    models_file: str | None  # the file's alias


_LINE = TypeAdapter(StoredLeague)


def stored_league(folder: Path | None) -> StoredLeague | None:
    """The league in this folder, if it holds one."""
    if not (folder and has_lines(folder / LEAGUE_FILE)):
        return None
    *_, last = read_lines(folder / LEAGUE_FILE, _LINE, FORMAT)
    return last


def suite_folder(league: Path, name: str) -> Path:
    """Where a league keeps one of its suites."""
    return league / SUITES_FOLDER / name


def suite_folders(folder: Path | None) -> list[Path]:
    """The folders of a league's suites, in order. A folder that holds no league has none."""
    league = stored_league(folder)
    if not (folder and league):
        return []
    folders = [suite_folder(folder, name) for name in league.suites]
    for each in folders:
        if not has_lines(each / EVALUATION_FILE):
            raise BadRecord(
                f"{each}: this suite is missing; restore it, or give `eval` the suites again"
            )
    return folders


def stored_suites(folder: Path) -> list[Part]:
    """The newest experiment of each of a league's suites."""
    suites = []
    for each in suite_folders(folder):
        experiment = stored_experiment(each)
        assert experiment
        suites.append(Part(experiment, each))
    return suites


def stored_plan(folder: Path) -> Plan | None:
    """The league or the experiment that a folder holds, if it holds either."""
    if suites := stored_suites(folder):
        return Plan(suites, folder, is_league=True)
    experiment = stored_experiment(folder)
    return Plan.of(experiment, folder) if experiment else None


class LeagueFolder(HeldFolder):
    """The folder of a league."""

    def store(self, suites: Sequence[Part], pool: ModelPool) -> None:
        """Adds a line to the league's file, unless the last one says the same."""
        if not self._out:
            return
        self._lock(self._out)
        names = [suite.out.name for suite in suites if suite.out]
        league = StoredLeague(suites=names, limits=pool.limits, models_file=pool.models_file.alias)
        if league != stored_league(self._out):
            append_line(self._out / LEAGUE_FILE, league)

    def _refuse_another_kind(self, out: Path) -> None:
        refuse_other_runs(out, but=LEAGUE_FILE)
