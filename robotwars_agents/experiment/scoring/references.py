"""What known bots score against the same opponents, so that an entrant's score has a meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

from robotwars_agents.experiment.scoring.rows import Row, by_match
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.paths import shipped

REFERENCES_FILE = shipped("evals") / "references.json"


class References(BaseModel):
    """Scores that were measured under one game's settings."""

    game: str
    game_version: int
    settings: dict[str, Any]
    scores: dict[str, dict[str, float]]  # by line-up, then by the bot that played it


def line_up_key(bots: Iterable[tuple[str, int]]) -> str:
    """Names a line-up from its bots' names and versions, whatever their order."""
    return ", ".join(f"{name} {version}" for name, version in sorted(bots))


@cache
def shipped_references() -> list[References]:
    """The figures for each shipped gauntlet, and for the baselines under the default settings."""
    return TypeAdapter(list[References]).validate_json(REFERENCES_FILE.read_bytes())


def reference_scores(experiment: Experiment, rows: Sequence[Row]) -> dict[str, float]:
    """Each reference bot's score, weighed by how often each line-up was met in these matches.

    There are no scores unless every line-up has been measured.
    """
    conditions = experiment.game, experiment.game_version, experiment.settings
    known = {
        line_up: scores
        for each in shipped_references()
        if (each.game, each.game_version, each.settings) == conditions
        for line_up, scores in each.scores.items()
    }
    bots = {player.id: player.builtin for player in experiment.players}
    unknown_bot = ("", 0)  # No line-up that has been measured includes this.
    met: Counter[str] = Counter()
    for _, its_rows in by_match(rows):
        rivals = [bots.get(row.name) or unknown_bot for row in its_rows if not row.is_entrant]
        met[line_up_key(rivals)] += 1
    if not (experiment.opponents and met.keys() <= known.keys()):
        return {}
    totals: dict[str, float] = {}
    for line_up, matches in met.items():
        for bot, score in known[line_up].items():
            totals[bot] = totals.get(bot, 0) + score * matches
    return {bot: round(total / met.total(), 3) for bot, total in totals.items()}
