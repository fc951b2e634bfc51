"""Brings a line that an earlier release stored up to date, as it is read."""

from typing import Any

from robotwars_agents.files.paths import shortened
from robotwars_agents.models.deployment import PRICE_NAME
from robotwars_agents.models.embedded.weights import without_folder
from robotwars_agents.models.params import masked

_OLD_DEFAULT_TIMEOUT = 60

Fields = dict[str, Any]


def migrate(line: Fields) -> None:
    """Changes a set-up, a design, an improvement's task or a `resumed` line in place.

    Before format 3, a record held paths and private values as they were, and stored the default
    timeout as if the user had chosen it.
    """
    players = [*line.get("players", ()), *filter(None, [line.get("coach")])]
    for line_up in line.get("entrants", ()), *line.get("opponents", ()), *line.get("unseen", ()):
        players += [entrant["player"] for entrant in line_up]
    for player in players:
        _migrate_player(player)
    if line.get("differences"):
        line["differences"] = [_difference(each, *players[:2]) for each in line["differences"]]
    limits = line.get("limits", {})
    # Where lateness forfeits, the timeout is part of the experiment and must stay.
    if (limits.get("timeout"), limits.get("on_timeout")) == (_OLD_DEFAULT_TIMEOUT, "stop"):
        limits["timeout"] = None
    if "design" in line:
        migrate(line["design"])


def _migrate_player(player: Fields) -> None:
    for key, change in ("source", shortened), ("model", without_folder), ("served", without_folder):
        if player.get(key):
            player[key] = change(player[key])
    if params := player.get("params"):
        kept = (key for key in params if not PRICE_NAME.fullmatch(key))
        player["params"] = {key: masked(key, params[key]) for key in kept}


def _difference(sentence: str, a: Fields, b: Fields) -> str:
    key = sentence.partition(": ")[0]
    sides = [
        {"model": each.get("model"), **(each.get("params") or {}), **each.get("sampling", {})}
        for each in (a, b)
    ]
    if not any(key in side for side in sides):
        return sentence
    return f"{key}: {sides[0].get(key, 'unset')} -> {sides[1].get(key, 'unset')}"
