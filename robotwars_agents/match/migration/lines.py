"""Brings a line of any run's file up to date, as it is read."""

import os
import re
from hashlib import sha256
from typing import Any

from robotwars_agents.errors import TRACEBACK
from robotwars_agents.files.paths import alias_of, cache_folder, is_alias, save_alias, shortened
from robotwars_agents.games.protocol import SHARED_WIN
from robotwars_agents.models.config.deployment import PRICE_NAME
from robotwars_agents.models.config.models_file import TRUSTED_FILES
from robotwars_agents.models.config.params import masked
from robotwars_agents.models.embedded.weights import without_folder

Fields = dict[str, Any]

_LAST_BEFORE_TALK = 3  # Later formats have only added fields to this one.
_OLD_DEFAULT_TIMEOUT = 60
_OLD_AGENT = "runnable/"  # An agent was stored as a warrior, on a model with this before its name.
# How each rules text that was ever shipped ends. A system prompt has the personality after that.
_END_OF_THE_RULES = re.compile(
    r"(\nAction: <your [\w ,]+>(\nAn invalid reply passes, [\w ,]+\.)?"
    r"|Everyone sees owned squares\."
    r"|wait does nothing, as does an invalid reply\."
    r"|\nReply with one line: one of (your legal actions|the legal choices listed\.[\w ,]+)\.)"
    r"(?=\n\n|\Z)"
)
_ASKED_AGAIN = re.compile(
    r"\n\nYour previous reply to this was invalid: (.*)\. Reply again, [^\n]*\Z"
)
_REASONS = {
    "the reply was cut off": "truncated",
    "the reply was empty": "empty",
    "the reply held more": "ambiguous",
    "the reply fits more": "ambiguous",
    "exactly one action and nothing else": "unparsable",
}


def migrate(line: Fields, newest_format: int) -> None:
    """Changes any line of any run's file in place. One that is up to date stays as it is."""
    match line.get("type"):
        case "step":
            return  # None has changed yet, and most lines are steps.
        case "reply" if "reasked" not in line:
            line["reasked"] = _reasked(line["report"])
        case "stopped" if "kind" not in line:
            line["kind"] = _kind_of_stop(line["reason"])
        case "resumed" if "format" not in line:
            _migrate_limits(line["limits"])
        case "setup" | None if line.get("format", newest_format) != newest_format:
            _migrate_header(line)
        case "finished" if line["ending"] == "draw" and len(set(line["ranks"].values())) > 1:
            line["ending"] = SHARED_WIN  # Only a user's game has this ending.
    if line.get("type") in ("setup", None):
        for player in _players_in(line) + _players_in(line.get("design", {})):
            _migrate_agent(player)
    if line.get("type") in ("setup", "resumed", None):
        _migrate_models_file(line.get("design", line))


def _players_in(header: Fields) -> list[Fields]:
    players = list(header.get("players", ()))
    if coach := header.get("coach"):
        players.append(coach)
    line_ups = [header.get("entrants", ()), *header.get("opponents", ()), *header.get("unseen", ())]
    return players + [entrant["player"] for line_up in line_ups for entrant in line_up]


def _migrate_models_file(header: Fields) -> None:
    """Replaces a models file's path with its alias, and keeps the user's trust in the file.

    Older releases marked that trust with an empty file in the cache.
    """
    location = header.get("models_file")
    if not location or is_alias(location):
        return
    header["models_file"] = alias_of(location)
    marker = cache_folder() / TRUSTED_FILES / sha256(os.fsencode(location)).hexdigest()
    if marker.exists():
        save_alias(header["models_file"], TRUSTED_FILES)


def _migrate_agent(player: Fields) -> None:
    """Drops the old digest `code`. It covered other files too, so it cannot be compared."""
    if player.pop("code", None):
        player["fingerprint"] = ""


def _migrate_header(line: Fields) -> None:
    """Brings a match's set-up, an experiment or an improvement's task up to date."""
    design = line.get("design", line)
    number = design["format"]
    del line["format"]
    if number < _LAST_BEFORE_TALK:
        _migrate_to_format_3(line)
    design.pop("format", None)  # It is now today's.


def _migrate_to_format_3(line: Fields) -> None:
    players = _players_in(line)
    for player in players:
        _migrate_player(player)
    if "design" in line:
        _migrate_header(line["design"])
        return
    line.setdefault("grammar_version", 1)
    line.setdefault("prompt_version", 1)
    _migrate_limits(line["limits"])
    if "entrants" in line:
        line["tables_share_seeds"] = line.get("schedule_version", 1) == 1
        line["differences"] = [
            _migrated_difference(sentence, *players[:2]) for sentence in line.get("differences", ())
        ]


def _migrate_limits(limits: Fields) -> None:
    """Drops the old default timeout, which was stored as if the user had chosen it.

    Where lateness forfeits, the timeout is part of the experiment and must stay.
    """
    if (limits.get("timeout"), limits.get("on_timeout")) == (_OLD_DEFAULT_TIMEOUT, "stop"):
        limits["timeout"] = None


def _migrate_player(player: Fields) -> None:
    """Hides a player's paths and private values, and marks which parameters were not stored."""
    for key, change in ("source", shortened), ("model", without_folder), ("served", without_folder):
        if player.get(key):
            player[key] = change(player[key])
    if player["kind"] != "warrior":
        return
    if end := _END_OF_THE_RULES.search(player["system"]):
        player["rules_chars"] = end.end()
    if player["model"].startswith(_OLD_AGENT):
        player["kind"] = "agent"
        player["agent"] = player["model"].removeprefix(_OLD_AGENT)
        player["fingerprint"] = (player.get("served") or "").rpartition(" ")[2]
        return
    params = player.get("params")
    player["unrecorded"] = "all" if params is None else "addresses"
    kept = (key for key in params or () if not PRICE_NAME.fullmatch(key))
    player["params"] = {key: masked(key, player["params"][key]) for key in kept}


def _migrated_difference(sentence: str, a: Fields, b: Fields) -> str:
    """A stored difference between two players, written again from their migrated settings."""
    key = sentence.partition(": ")[0]
    settings_a = _settings_of(a)
    settings_b = _settings_of(b)
    if key not in settings_a and key not in settings_b:
        return sentence
    return f"{key}: {settings_a.get(key, 'unset')} -> {settings_b.get(key, 'unset')}"


def _settings_of(player: Fields) -> Fields:
    params = player.get("params") or {}
    return {"model": player.get("model"), **params, **player.get("sampling", {})}


def _reasked(prompt: str) -> Fields | None:
    """Why the previous reply was invalid. An old record says so only in the next prompt."""
    if not (found := _ASKED_AGAIN.search(prompt)):
        return None
    reasons = (reason for words, reason in _REASONS.items() if words in found[1])
    return {"invalid": next(reasons, "illegal"), "why": found[1]}


def _kind_of_stop(reason: str) -> str:
    if TRACEBACK in reason or "so there can be no verdict" in reason:
        return "final"
    if reason.startswith("the cap of"):
        return "cap"
    return "interrupted" if reason == "interrupted" else "failure"
