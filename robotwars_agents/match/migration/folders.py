"""What an older folder, cache or baseline needs, so that its matches go on counting.

Matches are found by digests, so the older ways of making those digests are kept here.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.match.migration.entrants import continues
from robotwars_agents.models.limits import DEFAULT_CAP, Spend
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.players.texts.prompts import PROMPT_VERSION, Edition

Fields = dict[str, Any]

# A new experiment takes these fields over from its folder, since they decide its matches.
KEPT_BY_A_FOLDER = "grammar_version", "prompt_version", "tables_share_seeds", "waits_out_luck"

# Earlier releases raised the versions of the grammar and the prompts together.
_RELEASED_VERSIONS = 3, 2, 1


class _Run(Protocol):
    """A match's set-up or an experiment."""

    grammar_version: int
    prompt_version: int
    reask: int | None

    @property
    def players(self) -> Sequence[Entrant]: ...


class _Keyed(Protocol):
    player: Entrant
    key: str


def keep_keys(entrants: Sequence[_Keyed], stored: Sequence[_Keyed], earlier: _Run) -> None:
    """Gives each entrant the key of the stored one that it continues, if the prompts are older.

    A key covers the prompts' wording, so it cannot then be worked out again.
    """
    if earlier.prompt_version == PROMPT_VERSION:
        return
    unclaimed = list(stored)
    for entrant in entrants:
        if (entrant.player.model_name or "").lower().endswith(".gguf"):
            continue  # Only its key could show that the file is unchanged.
        for each in unclaimed:
            if continues(entrant.player, each.player):
                entrant.key = each.key
                unclaimed.remove(each)
                break


def kept_rules(earlier: _Run) -> dict[Edition, str]:
    """The rules texts to use in place of today's, with which every warrior would count as new."""
    if earlier.prompt_version == PROMPT_VERSION:
        return {}
    return {each.edition: each.rules for each in prompted_among(earlier.players)}


def kept_reask(earlier: _Run) -> int | None:
    """The default `reask` when this run is continued. It was 0 before version 3 of the grammar."""
    return 0 if earlier.grammar_version < 3 and earlier.reask == 0 else None


def unnamed_suite(game: str) -> str:
    """The suite of a result that names none, which was the default at the time."""
    return "quick" if game == DEFAULT_GAME else game


def with_default_cap(caps: Fields, spent: Callable[[], Spend]) -> Fields:
    """A folder's caps. If it is older than the default cap, that cap counts from now on."""
    if caps and "default_cap" not in caps and caps.get("max_cost") is None:
        return caps | {"default_cap": spent().cost + DEFAULT_CAP}
    return caps


def released_conditions(reask: int | None) -> Iterator[Fields]:
    """What a summary may have been played under, if it is too old to say. `reask` is the user's."""
    possible_reasks = [None, 0] if reask is None else [reask]
    for version in _RELEASED_VERSIONS:
        for possible_reask in possible_reasks:
            yield {
                "game_version": 1,
                "grammar_version": version,
                "prompt_version": version,
                "reask": possible_reask,
            }


def entrant_as_keyed(identity: Fields) -> Fields:
    """An entrant's identity in the shape that keys were first made from, so that they stay."""
    left_out_if_empty = "params", "notes", "guarded"
    return {key: value for key, value in identity.items() if value or key not in left_out_if_empty}


def grammar_as_keyed(version: int) -> list[int]:
    """The grammar's part in a match's key. The first keys had none."""
    return [version] if version > 1 else []


def luck_measures_like(name: str | None) -> list[str | None]:
    """The measures of luck under which to look for a cached match. An earlier one is as good."""
    return [name, "robotwars-1", None] if name else [None]
