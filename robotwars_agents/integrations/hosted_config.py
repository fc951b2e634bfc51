"""What the runs of one hosted graph share, and the set-up of each of its matches."""

import json
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from robotwars_agents.errors import InputError, log
from robotwars_agents.experiment.planning.options import read_context, read_match, read_pool
from robotwars_agents.integrations.state import MatchIdentity
from robotwars_agents.match.lines import Setup
from robotwars_agents.options import MatchOptions
from robotwars_agents.players.entrant import Entrant, Entrants
from robotwars_agents.players.prompted import as_prompted, prompted_among
from robotwars_agents.players.texts.text_warrior import Personality, document_of
from robotwars_agents.players.texts.warrior_file import read_warrior

_VERSIONS = "game_version", "grammar_version", "prompt_version"


class HostedConfig:
    """What every run of one graph has in common. Each run gives the set-up its own id and seed."""

    def __init__(self, entrants: Entrants, options: MatchOptions, records: Path | None) -> None:
        self.options = options
        self.records = records
        self.warn = cache(log.warning)  # Each warning is given only once.
        context = read_context(options, read_pool(options, self.warn))
        self.setup = read_match(entrants, options, context)
        self.game = context.game

    def read_personalities(self, given: object) -> dict[str, str]:
        """Checks and renders the input's texts. Each seat keeps its own model and settings."""
        if not (isinstance(given, Mapping) and all(isinstance(t, str) for t in given.values())):
            raise InputError("personalities should be a dict that gives a text for a warrior's id")
        warriors = [player.id for player in prompted_among(self.setup.players)]
        personalities = {}
        for name, text in given.items():
            if name not in warriors:
                known = ", ".join(warriors) or "none"
                raise InputError(
                    f"personalities: there is no warrior {name!r:.60}; the warriors are: {known}"
                )
            warrior = read_warrior(document_of(Personality(text, name)), self.warn)
            if forbidden := warrior.front.model_fields_set - {"description", "parameters"}:
                key = min(forbidden)
                raise InputError(f"{name}: a personality in the input cannot set {key}; remove it")
            personalities[name] = warrior.personality
        return personalities

    def identity(self, setup: Setup) -> MatchIdentity:
        ids = sorted(player.id for player in setup.players)
        facts = [setup.game, setup.game_version, setup.settings, ids]
        if setup.game_source:
            facts.append(setup.game_source)
        digest = sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
        versions = [getattr(setup, name) for name in _VERSIONS]
        return MatchIdentity(id=setup.id, seed=setup.seed, terms=digest, versions=versions)

    def setup_for(self, match: MatchIdentity) -> Setup:
        """The set-up of the match in a checkpoint. Raises InputError if it is another graph's."""
        versions = dict(zip(_VERSIONS, match["versions"], strict=True))
        own = {"id": match["id"], "seed": match["seed"], **versions}
        setup = self.setup.model_copy(update=own)
        if personalities := match.get("personalities"):
            setup.players = [
                _with_personality(player, personalities.get(player.id)) for player in setup.players
            ]
        if self.identity(setup)["terms"] != match["terms"]:
            raise InputError(
                "this checkpoint is of a match with other players or settings; "
                "build the graph as it was then, or use a new thread_id"
            )
        return setup


def _with_personality(player: Entrant, text: str | None) -> Entrant:
    """The player with this personality, if there is one and the player reads prompts."""
    prompted = as_prompted(player)
    if prompted and text:
        return prompted.with_personality(text, prompted.rules)
    return player
