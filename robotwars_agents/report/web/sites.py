"""A site is what there is to show for one folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, has_lines
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.match_site import MatchSite


class Site(Protocol):
    """What the server asks of a site. None stands for something that it does not have."""

    def initial_data(self) -> Object: ...

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None: ...

    def report(self, version: str) -> Object | None: ...

    def answer(self, number: int, reply: str) -> bool: ...

    def as_file(self, tell: Callable[[str], None]) -> bytes: ...


def site_of(folder: Path) -> Site:
    """The site for whatever the folder holds."""
    if not (has_lines(folder / IMPROVEMENT_FILE) or has_lines(folder / EVALUATION_FILE)):
        return MatchSite(folder)
    from robotwars_agents.report.web.report_site import ReportSite  # A match needs no NumPy.

    return ReportSite(folder)
