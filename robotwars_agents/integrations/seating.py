"""Who sits where in a `Match`, and under which settings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, cast

from robotwars_agents.errors import InputError, log
from robotwars_agents.experiment.planning.experiments import suite_context
from robotwars_agents.experiment.planning.options import read_context, read_pool
from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.experiment.schedule import drawn_line_up, neutral_names, rotated
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import check_player_count
from robotwars_agents.options import MatchOptions, SteppedOptions
from robotwars_agents.players.entrant import Location
from robotwars_agents.players.prompted import PromptedEntrant
from robotwars_agents.players.roster import numbered
from robotwars_agents.players.texts.text_warrior import Warrior
from robotwars_agents.players.warrior import prompts_of

Players: TypeAlias = Iterable[str] | Mapping[str, Location | Warrior | None]
# A bot's name, or for a player of the caller's its personality, or None.
_Seated: TypeAlias = str | Warrior | Path | None


@dataclass(frozen=True)
class Table:
    """The game and the players of a `Match`.

    The dicts are by seat: the name that the game uses, which is a neutral one in a suite.
    """

    game: AnyGame
    ids: dict[str, str]  # what the caller calls each
    own: dict[str, PromptedEntrant]
    bots: dict[str, str]
    is_of_a_suite: bool

    @cached_property
    def seats(self) -> dict[str, str]:
        return {player: seat for seat, player in self.ids.items()}


def read_table(players: Players, options: SteppedOptions, seed: int) -> Table:
    """Checks what a `Match` was given, and seats its players. Raises InputError."""
    seated = _seated(players)
    given = cast(MatchOptions, options)
    pool = read_pool({}, log.warning)
    suite_name = options.get("suite")
    if suite_name:
        suite = load_suite(os.fspath(suite_name), options.get("game"))
        if suite.puzzles:
            raise InputError("suite: a Match plays whole matches, not puzzles; name a gauntlet")
        context = suite_context(suite, given, pool, None)
        if len(seated) == 1 and suite.has_opponents:
            bots, shift = drawn_line_up(suite.line_ups(context.game), seed)
            everyone = zip(numbered([*seated, *bots]), [*seated.values(), *bots], strict=True)
            seated = dict(rotated(list(everyone), shift))
    else:
        context = read_context(given, pool)
    check_player_count(context.game, len(seated))
    seats = neutral_names(len(seated)) if suite_name else list(seated)
    ids = dict(zip(seats, seated, strict=True))
    own = {}
    bots_by_seat = {}
    for seat, player in ids.items():
        who = seated[player]
        if isinstance(who, str):
            bots_by_seat[seat] = who
        else:
            own[seat] = prompts_of(seat, who, context)
    return Table(context.game, ids, own, bots_by_seat, is_of_a_suite=bool(suite_name))


def _seated(players: Players) -> dict[str, _Seated]:
    if isinstance(players, Iterator):  # It can be read only once.
        players = list(players)
    if isinstance(players, str | int) or not all(isinstance(p, str) and p for p in players):
        raise InputError("players should be a list of ids and bots, such as ['me', 'bot:random']")
    if isinstance(players, Mapping):
        return {name: _who(given) for name, given in players.items()}
    names = [player.removeprefix("bot:") for player in players]
    seated = zip(numbered(names), names, players, strict=True)
    return {seat: None if name == given else name for seat, name, given in seated}


def _who(given: Location | Warrior | None) -> _Seated:
    if isinstance(given, Warrior):
        return given
    if not given:
        return None
    if str(given).lower().endswith(".md"):
        return Path(given)
    return str(given).removeprefix("bot:")
