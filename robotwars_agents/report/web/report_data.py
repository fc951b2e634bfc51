"""An evaluation or comparison as the page's report shows it."""

from dataclasses import asdict
from pathlib import Path

from robotwars_agents.experiment.comparison import intervals_by_pair
from robotwars_agents.experiment.kinds import kind_of
from robotwars_agents.experiment.result_files import load_scores
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.lock import is_locked
from robotwars_agents.match.spending import cap_in_the_way
from robotwars_agents.players.entrant import prompted_among
from robotwars_agents.report.formatting import settings_line
from robotwars_agents.report.resuming import resume_hint
from robotwars_agents.report.web.diff import word_diff
from robotwars_agents.report.web.frames import Object


def report_data(design: Experiment, folder: Path, named: Path) -> Object:
    """All that the report page is sent. `named` is the folder as a command should name it."""
    game, (report, matches) = design.load_game(), load_scores(design, folder)
    kind, is_stopped = kind_of(design), report["status"] == "stopped"
    cap = cap_in_the_way(folder) if is_stopped and not is_locked(folder) else None
    resume = resume_hint(named, design.players, report["reason"], cap)
    shown: Object = {
        "title": game.title,
        "report": report | {"out": None, "seed": str(design.seed)},
        "figures": [asdict(figure) for figure in game.style],
        "matches": matches,
        "settings": settings_line(game),
        "status": report["status"],
        "scheduled": kind.round_count * kind.round_size,
        "resume": resume,
    }
    if "verdict" in report:
        players = (player for match in matches if match["counted"] for player in match["players"])
        scores = [player["score"] for player in players if player["is_scored"]]
        shown |= {
            "narrowing": intervals_by_pair(scores, design.margin),
            "diff": _diff(design),
        }
    return shown


def _diff(design: Experiment) -> list[tuple[str, str]]:
    texts = [side.system for side in prompted_among(each.player for each in design.entrants)]
    return list(word_diff(*texts)) if len(set(texts)) == 2 else []
