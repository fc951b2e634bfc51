"""What there is to show for a folder: a match, perhaps still being played, or a report."""

import threading
from collections.abc import Callable
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.evaluation.design import stored_design
from robotwars_agents.evaluation.schedule import MATCHES_FOLDER
from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, RECORD_FILE, has_lines
from robotwars_agents.views.web.browser_player import BrowserPlayer
from robotwars_agents.views.web.document import document, pack
from robotwars_agents.views.web.frames import Frames, Object

MOST_PACKED_CHARS = 30_000_000


class MatchSite:
    """Serves one match. A person who is playing it gets only their own view until the end."""

    def __init__(self, folder: Path, player: BrowserPlayer | None = None) -> None:
        self._whole, self._player, self._lock = Frames(folder), player, threading.Lock()
        self._theirs = Frames(folder, player.people) if player else None
        self.is_watched = False
        self.end_was_seen = threading.Event()

    def initial_data(self) -> Object:
        return self._since(0, is_whole=False)

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        return None if key else self._since(frame, is_whole=is_whole)

    def answer(self, number: int, reply: str) -> bool:
        return self._player is not None and self._player.answer(number, reply)

    def as_file(self, tell: Callable[[str], None]) -> bytes:
        return document(self.initial_data(), {})

    def _since(self, frame: int, *, is_whole: bool) -> Object:
        with self._lock:
            # Read the question first, so that the frames are never older than it.
            question = self._player and self._player.question
            if self._theirs:
                self._theirs.catch_up()
            if self._theirs and not self._theirs.is_over:
                update = self._theirs.since(frame) | {"question": question}
            else:
                update = self._whole.since(frame if is_whole else 0)
        self.is_watched = True
        if update["state"] != "playing":
            self.end_was_seen.set()
        return update


class ReportSite:
    """Serves a report, and each of its matches by key."""

    def __init__(self, folder: Path, data: Object) -> None:
        self._folder, self._data = folder, data
        self._keys = dict.fromkeys(match["key"] for match in self._data["matches"])

    def initial_data(self) -> Object:
        return self._data

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        if key not in self._keys:
            return None
        folder = self._folder / MATCHES_FOLDER / key
        if not (folder / RECORD_FILE).resolve().is_relative_to(self._folder.resolve()):
            raise BadRecord(f"{MATCHES_FOLDER}/{key}: links to a file outside this folder")
        return Frames(folder).since(frame)

    def answer(self, number: int, reply: str) -> bool:
        return False

    def as_file(self, tell: Callable[[str], None]) -> bytes:
        widest = (self._data["report"] or {}).get("widest_pairs", [])
        first = [str(folder).rpartition("/")[2] for pair in widest for folder in pair["folders"]]
        packed, size = dict[str, str](), 0
        for key in dict.fromkeys([*first, *self._keys]):
            if size > MOST_PACKED_CHARS:
                tell(
                    f"to stay small, the file holds {len(packed):,} of {len(self._keys):,} matches"
                )
                break
            try:
                packed[key] = pack(self.frames(key, 0, is_whole=True))
                size += len(packed[key])
            except (BadRecord, InputError):
                tell(f"{MATCHES_FOLDER}/{key} is missing or damaged, and is left out")
        return document(self._data, packed)


Site = MatchSite | ReportSite


def site_of(folder: Path) -> Site:
    """The site for whatever the folder holds. An improvement's matches are its confirmation's."""
    is_improvement = has_lines(folder / IMPROVEMENT_FILE)
    if not (is_improvement or has_lines(folder / EVALUATION_FILE)):
        return MatchSite(folder)
    # Imported here, since a match needs no NumPy.
    from robotwars_agents.improvement.stages import CONFIRMATION
    from robotwars_agents.views.web.improvement_data import improvement_data
    from robotwars_agents.views.web.report_data import report_data

    scored = folder / CONFIRMATION if is_improvement else folder
    data: Object = {"kind": "report", "report": None, "matches": []}
    if design := stored_design(scored):
        data = report_data(design, scored)
    return ReportSite(
        scored, data | ({"improvement": improvement_data(folder)} if is_improvement else {})
    )
