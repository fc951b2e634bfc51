"""What known bots score against the same opponents, so that an entrant's score has a meaning."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.paths import shipped
from robotwars_agents.players.entrant import Entrant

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
    """The figures for each shipped gauntlet, and for `ab` with no suite."""
    return TypeAdapter(list[References]).validate_json(REFERENCES_FILE.read_bytes())


class ReferenceTally:
    """Weighs the shipped figures by how often each line-up was met in the scored matches."""

    def __init__(self, design: Experiment) -> None:
        conditions = design.game, design.game_version, design.settings
        self._known = {
            line_up: scores
            for each in shipped_references()
            if (each.game, each.game_version, each.settings) == conditions
            for line_up, scores in each.scores.items()
        }
        self._met = Counter[str]()

    def add(self, match: MatchSummary) -> None:
        seats = match.scheduled.seats.values()
        self._met[line_up_key(_bot(seat.entrant.player) for seat in seats if not seat.scored)] += 1

    def scores(self) -> dict[str, float]:
        """Each reference bot's score. It is empty unless every line-up has been measured."""
        if not self._met.keys() <= self._known.keys():
            return {}
        totals: dict[str, float] = {}
        for line_up, matches in self._met.items():
            for bot, score in self._known[line_up].items():
                totals[bot] = totals.get(bot, 0) + score * matches
        return {bot: round(total / self._met.total(), 3) for bot, total in totals.items()}


def _bot(player: Entrant) -> tuple[str, int]:
    return player.builtin or ("", 0)
