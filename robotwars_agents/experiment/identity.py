"""Entrants keyed by their content, so that a stored result is reused only while it still holds."""

import json
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.match.migration import entrant_as_keyed
from robotwars_agents.players.entrant import Entrant, EntrantContext


def digest(value: object) -> str:
    """A short hash of a JSON value."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def schedule_digest(experiment: Experiment) -> str:
    """Of all that decides an evaluation's matches, bar its entrants and their number."""
    fixed = {"game", "settings", "seed", "first_seed", "reask", "kind", "puzzles"}
    fixed |= {"game_version", "grammar_version", "prompt_version"}
    fixed |= {"game_source"} if experiment.game_source else set()
    opponents = [[each.key for each in line_up] for line_up in experiment.opponents]
    return digest([experiment.model_dump(mode="json", include=fixed), opponents])


def keyed(players: Iterable[Entrant], context: EntrantContext) -> list[KeyedEntrant]:
    """Gives each player its key. Twins differ, as shared matches would hide how a model varies."""
    seen, entrants = Counter[str](), []
    for player in players:
        content = digest(entrant_as_keyed(player.identity(context)))
        entrants.append(KeyedEntrant(player=player, key=digest([content, seen[content]])))
        seen[content] += 1
    return entrants


def as_opponents(
    players: Iterable[Entrant], context: EntrantContext, entrants: list[KeyedEntrant]
) -> list[KeyedEntrant]:
    """Keys opponents. One that is also an entrant takes its name, and no other may have it."""
    names = {entrant.key: entrant.player.id for entrant in entrants}
    opponents = []
    for player in players:
        [opponent] = keyed([player], context)
        name = player.builtin[0] if player.builtin else player.id
        while name in names.values():
            name += " (opponent)"
        opponent.player = player.model_copy(update={"id": names.get(opponent.key, name)})
        opponents.append(opponent)
    return opponents
