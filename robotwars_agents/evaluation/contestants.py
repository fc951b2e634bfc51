"""Entrants keyed by their content, so that a stored result is reused only while it still holds."""

import json
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from robotwars_agents.evaluation.design import Contestant
from robotwars_agents.match.setup import Plan
from robotwars_agents.models.embedded import weights
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.prompting import prompts

_COSMETIC = {"id", "entrant", "source", "description", "expect"}


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def keyed(plan: Plan, players: Iterable[Entrant]) -> list[Contestant]:
    """Twins get different keys: sharing their matches would hide how much a model varies."""
    seen, contestants = Counter[str](), []
    for player in players:
        content = _content(plan, player)
        contestants.append(Contestant(player=player, key=digest([content, seen[content]])))
        seen[content] += 1
    return contestants


def as_opponents(
    plan: Plan, players: Iterable[Entrant], entrants: list[Contestant]
) -> list[Contestant]:
    """An opponent that is also an entrant goes by that name, and no other one does."""
    names = {entrant.key: entrant.player.id for entrant in entrants}
    opponents = []
    for player in players:
        [opponent] = keyed(plan, [player])
        name = player.bot if player.kind == "bot" else player.id
        while name in names.values():
            name += " (opponent)"
        opponent.player = player.model_copy(update={"id": names.get(opponent.key, name)})
        opponents.append(opponent)
    return opponents


def _content(plan: Plan, player: Entrant) -> str:
    content = player.model_dump(exclude=_COSMETIC)
    if player.kind == "warrior":
        served = weights.identity(player.served or player.model)
        content |= {"served": served, "wording": prompts.wording(plan.game)}
    if player.is_object:  # Too little of it can be seen to tell it from another by content alone.
        content["id"] = player.id
    return digest(content)
