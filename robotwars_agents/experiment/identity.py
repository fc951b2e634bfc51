"""Entrants keyed by their content, so that a stored result is reused only while it still holds."""

import json
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.match.plan import Plan
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.params import identity_params, with_own_sampling
from robotwars_agents.players import prompts
from robotwars_agents.players.entrant import ROUTE_FIELDS, Entrant

_COSMETIC = {"id", "entrant", "source", "description", "expect", "factors", *ROUTE_FIELDS}
_ADDED_LATER = "params", "notes", "guarded"  # left out while unset, so that old keys stay the same


def digest(value: object) -> str:
    """A short hash of a JSON value."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def schedule_digest(design: Experiment) -> str:
    """Of all that decides an evaluation's matches, bar its entrants and their number."""
    fixed = {"game", "settings", "seed", "first_seed", "reask", "kind", "puzzles"}
    fixed |= {"game_version", "grammar_version", "prompt_version"}
    fixed |= {"game_source"} if design.game_source else set()
    opponents = [[each.key for each in line_up] for line_up in design.opponents]
    return digest([design.model_dump(mode="json", include=fixed), opponents])


def keyed(plan: Plan, players: Iterable[Entrant]) -> list[KeyedEntrant]:
    """Gives each player its key. Twins differ, as shared matches would hide how a model varies."""
    seen, entrants = Counter[str](), []
    for player in players:
        content = _content(plan, player)
        entrants.append(KeyedEntrant(player=player, key=digest([content, seen[content]])))
        seen[content] += 1
    return entrants


def as_opponents(
    plan: Plan, players: Iterable[Entrant], entrants: list[KeyedEntrant]
) -> list[KeyedEntrant]:
    """Keys opponents. One that is also an entrant takes its name, and no other may have it."""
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
    unset = {name for name in _ADDED_LATER if not getattr(player, name, None)}
    content = player.model_dump(exclude=_COSMETIC | unset)
    if player.kind == "warrior":
        served = weights.identity(player.served or player.model)
        wording = prompts.wording(type(plan.game), plan.game.prompt_version)
        content |= {
            "model": weights.with_folder(player.model),
            "served": served,
            "wording": wording,
        }
    if player.kind == "warrior" and player.params:
        pool, own = plan.pool.models_file.deployments(player.model), player.sampling.given()
        content["params"] = identity_params(pool)
        bodies = [deployment.passed_on.get("extra_body", {}) for deployment in pool]
        if any(with_own_sampling(body, own) != body for body in bodies):
            content["overrides"] = True  # An earlier release sent the file's value in its place.
    if player.is_object:  # Two different objects can have the same fingerprint.
        content["id"] = player.id
        content |= {"sampling": {}} if player.kind == "warrior" else {}  # None of it is sent.
    return digest(content)
