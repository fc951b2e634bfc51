"""Words an unfinished run in a folder that still shows an earlier, finished result."""

from collections.abc import Sequence
from pathlib import Path

from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.scoring.rows import by_match
from robotwars_agents.experiment.spec import Experiment, schedule_digest
from robotwars_agents.experiment.storing.result_files import ListedMatch
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.text import counted, listed


def newer_run_in_words(
    folder: Path, newer: Experiment, shown: Experiment, shown_matches: Sequence[ListedMatch]
) -> str:
    """What the newer run changes, and how many it has finished of the matches that it adds."""
    earlier = {match.folder for match in shown_matches if match.counted}
    begun = [match for match, _ in by_match(score_stored(newer, folder).rows)]
    new = [match for match in begun if match.folder not in earlier]
    finished = [match for match in new if match.ending]
    kept = len(begun) - len(new)
    total = counted(Schedule(newer).total - kept, "new match")
    if newer.stops_at_verdict:
        total = f"at most {total}"
    return f"The newer run {_change(newer, shown)}. It has finished {len(finished):,} of {total}."


def _change(newer: Experiment, shown: Experiment) -> str:
    # Other settings change every entrant's prompt and key, though nobody was edited.
    if schedule_digest(newer) != schedule_digest(shown):
        return "plays other matches"
    keys = {each.key for each in shown.entrants}
    names = {each.player.id for each in shown.entrants}
    entered = [each.player.id for each in newer.entrants if each.key not in keys]
    added = [name for name in entered if name not in names]
    edited = [name for name in entered if name in names]
    changes = []
    if added:
        changes.append(f"adds {listed(added)}")
    if edited:
        changes.append(f"has a changed {listed(edited)}")
    if changes:
        return ", and ".join(changes)
    if newer.matches > shown.matches:
        return "plays more matches"
    return "plays other matches"
