"""An evaluation or comparison as the page's report shows it."""

from dataclasses import asdict
from pathlib import Path

from robotwars_agents.experiment.comparison import intervals_by_pair
from robotwars_agents.experiment.result_files import load_scores
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.lock import is_locked
from robotwars_agents.match.spending import cap_in_the_way
from robotwars_agents.players.entrant import prompted_among
from robotwars_agents.report.formatting import settings_line
from robotwars_agents.report.resuming import resume_hint
from robotwars_agents.report.web.diff import word_diff
from robotwars_agents.report.web.frames import Object


def report_data(experiment: Experiment, folder: Path, named: Path) -> Object:
    """All that the report page is sent. `named` is the folder as a command should name it."""
    game, (summary, listed) = experiment.load_game(), load_scores(experiment, folder)
    report, matches = asdict(summary), [each.model_dump() for each in listed]
    is_stopped = report["status"] == "stopped"
    cap = cap_in_the_way(folder) if is_stopped and not is_locked(folder) else None
    resume = resume_hint(named, experiment.players, report["reason"], cap)
    shown: Object = {
        "title": game.title,
        "report": report | {"out": None, "seed": str(experiment.seed)},
        "figures": [asdict(figure) for figure in game.style],
        "matches": matches,
        "settings": settings_line(game),
        "status": report["status"],
        "scheduled": Schedule(experiment).total,
        "resume": resume,
    }
    if "verdict" in report:
        players = (player for match in matches if match["counted"] for player in match["players"])
        scores = [player["score"] for player in players if player["is_scored"]]
        shown |= {
            "narrowing": intervals_by_pair(scores, experiment.margin),
            "diff": _diff(experiment),
        }
    return shown


def _diff(experiment: Experiment) -> list[tuple[str, str]]:
    texts = [side.system for side in prompted_among(each.player for each in experiment.entrants)]
    return list(word_diff(*texts)) if len(set(texts)) == 2 else []
