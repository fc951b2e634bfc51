"""Which of a folder's designs to show. A finished result stays until a newer one is finished."""

from contextlib import suppress
from pathlib import Path

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.outdated import superseded_since
from robotwars_agents.experiment.result_files import has_finished_result, is_published
from robotwars_agents.experiment.scoring import score_stored
from robotwars_agents.experiment.spec import Experiment, stored_experiments

NEWER_RUN = (
    "This is the folder's last finished result. A newer run in it is not finished, and "
    "resuming the folder carries that on."
)


def shown_design(folder: Path) -> Experiment | None:
    """The newest design that is finished, or the newest of all if none is."""
    designs = stored_experiments(folder)
    if len(designs) < 2 or is_published(folder) or not has_finished_result(folder):
        return designs[-1] if designs else None
    if score_stored(designs[-1], folder).complete:
        return designs[-1]
    for number in range(len(designs) - 1, 0, -1):
        design = designs[number - 1]
        design.superseded = superseded_since(folder, number)
        with suppress(InputError):  # It may be of a user's game that has since been edited.
            if score_stored(design, folder).complete:
                design.notes.append(NEWER_RUN)
                return design
    return designs[-1]
