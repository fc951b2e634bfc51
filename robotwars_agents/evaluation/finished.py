"""Which of a folder's designs to show. A finished result stays until a newer one is finished."""

from pathlib import Path

from robotwars_agents.evaluation.design import Design, stored_designs
from robotwars_agents.evaluation.outdated import superseded_since
from robotwars_agents.evaluation.result_files import has_finished_result, is_published
from robotwars_agents.evaluation.scoring import score_stored

NEWER_RUN = (
    "This is the folder's last finished result. A newer run in it is not finished; "
    "`rwars-agents resume` carries that on."
)


def shown_design(folder: Path) -> Design | None:
    """The newest design that is finished, or the newest of all if none is."""
    designs = stored_designs(folder)
    if len(designs) > 1 and has_finished_result(folder) and not is_published(folder):
        for number, design in reversed(list(enumerate(designs, 1))):
            design.superseded = superseded_since(folder, number)
            if score_stored(design, folder).complete:
                design.notes += [NEWER_RUN] if number < len(designs) else []
                return design
    return designs[-1] if designs else None
