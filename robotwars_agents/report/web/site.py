"""What the server and `--html` ask of whatever they show."""

from collections.abc import Callable

from robotwars_agents.report.web.frames import Object


class Site:
    """What the server asks of a site. None stands for something that it does not have."""

    id = ""  # It tells a page when its folder holds another run than the one that it shows.
    link_text = "Back to the run"  # on a page that cannot be opened

    def current(self) -> "Site | None":
        """The site that is to answer a request now. None if its run is gone."""
        return self

    def initial_data(self) -> Object:
        raise NotImplementedError

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        """The page's data, and all that a served page would ask for later, packed by key."""
        raise NotImplementedError

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        return None

    def report(self, version: str) -> Object | None:
        """The report, or only its version if the page has that one."""
        data = self.initial_data()
        return {"version": version} if data["version"] == version else data

    def answer(self, number: int, reply: str) -> bool:
        return False

    def part(self, run: str) -> "Site | None":
        """The site of one run in a list of them."""
        return None
