"""What there is to show for an evaluation, a comparison or an improvement."""

from collections.abc import Callable, Mapping
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.experiment.reviewing import play_trials, score_and_review
from robotwars_agents.experiment.spec import digest
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.result_files import indexed_scores
from robotwars_agents.files.lock import is_locked
from robotwars_agents.files.paths import shortened
from robotwars_agents.improvement.stages import CONFIRMATION
from robotwars_agents.match.record import (
    IMPROVEMENT_FILE,
    MATCHES_FOLDER,
    RECORD_FILE,
    SUPERSEDED_FOLDER,
    has_lines,
)
from robotwars_agents.match.spending import league_around
from robotwars_agents.report.web.document import pack
from robotwars_agents.report.web.following import Follower
from robotwars_agents.report.web.frames import Frames, Object
from robotwars_agents.report.web.report_data import experiment_data, improvement_data
from robotwars_agents.report.web.site import Site
from robotwars_agents.review.kept import OnReview, review_match, unwatched
from robotwars_agents.waits import WAITS

MOST_PACKED_CHARS = 30_000_000  # Past this, no more matches or runs are packed into a file.


class ReportSite(Site):
    """Serves a report that follows its folder, and each of its matches by key."""

    def __init__(self, folder: Path, on_review: OnReview = unwatched) -> None:
        self._folder = folder
        # To resume one suite alone would give it the other suites' part of a higher cap.
        league = league_around(folder)
        self._resumed = Path(shortened(league)) if league else folder
        self._is_improvement = has_lines(folder / IMPROVEMENT_FILE)
        self._scored_folder = folder / CONFIRMATION if self._is_improvement else folder
        self._data: Object = {"status": None, "matches": []}
        self._follower = Follower(folder, self._read_with_version)
        if not is_locked(folder):
            _review_if_older(self._scored_folder, on_review)

    def initial_data(self) -> Object:
        self._data = self._follower.latest()
        return self._data

    def frames(self, key: str, frame: int, *, is_whole: bool) -> Object | None:
        match = next((each for each in self._data["matches"] if each["key"] == key), None)
        if not match:
            return None
        if not frame and match["ending"] != "unfinished":
            review_match(self._match_folder(match))
        return self._frames_since(match, frame)

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        """The data for a file. That may be shared, so it has the folder's name and not its path."""
        data = self._read(Path(self._resumed.resolve().name), is_locked(self._folder))
        matches = {match["key"]: match for match in data["matches"]}
        packed: dict[str, str] = {}
        size = 0
        for key in dict.fromkeys([*data["first_matches"], *matches]):
            if size > MOST_PACKED_CHARS:
                tell(f"to stay small, the file holds {len(packed):,} of {len(matches):,} matches")
                break
            try:
                packed[key] = pack(self._frames_since(matches[key], 0))
                size += len(packed[key])
            except (BadRecord, InputError):
                tell(f"{MATCHES_FOLDER}/{key} is missing or damaged, and is left out")
        return data, packed

    def _read(self, named: Path, is_playing: bool) -> Object:
        read = improvement_data if self._is_improvement else experiment_data
        return read(self._folder, named, is_playing=is_playing)

    def _read_with_version(self, is_playing: bool) -> Object:
        data = self._read(self._resumed, is_playing)
        return data | {"version": digest(data)}

    def _frames_since(self, match: Object, frame: int) -> Object:
        names = {each["id"]: each["name"] for each in match["players"]}
        return Frames(self._match_folder(match), names=names).since(frame)

    def _match_folder(self, match: Object) -> Path:
        parent = SUPERSEDED_FOLDER if match["is_superseded"] else MATCHES_FOLDER
        folder = self._scored_folder / parent / str(match["key"])
        if not (folder / RECORD_FILE).resolve().is_relative_to(self._scored_folder.resolve()):
            raise BadRecord(f"{parent}/{folder.name}: links to a file outside this folder")
        return folder


def packed_runs(
    folders: Mapping[str, Path], site_of: Callable[[Path], Site], tell: Callable[[str], None]
) -> dict[str, str]:
    """The pages of some runs, packed by name for a file. The first are kept if not all fit."""
    packed: dict[str, str] = {}
    size = 0
    for name, folder in folders.items():
        if size > MOST_PACKED_CHARS:
            tell(f"to stay small, the file holds {len(packed):,} of {len(folders):,} runs")
            break
        try:
            packed[name] = pack(site_of(folder).for_a_file(tell))
            size += len(packed[name])
        except (BadRecord, InputError) as error:
            tell(f"{name} is left out: {error}")
    return packed


def _review_if_older(folder: Path, on_review: OnReview) -> None:
    """Reviews a run as a new one would be, if it was played before its game had this expert."""
    experiment = shown_experiment(folder)
    if not (experiment and experiment.load_game().expert):
        return
    if not indexed_scores(experiment, folder):
        scoring = score_and_review(experiment, folder, on_review, WAITS.bot_decisions_reviewed)
        if scoring.complete:
            play_trials(scoring, on_review, is_asked_for=False)
