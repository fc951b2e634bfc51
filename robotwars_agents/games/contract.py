"""`check --game`: random matches that show whether a user's game keeps the contract.

Run as a module, this file plays the same matches and prints their digests, so that the results of
two processes can be compared.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import Any, TypeVar

from robotwars_agents.errors import GameError
from robotwars_agents.games.grammar.free_text import with_stock_text
from robotwars_agents.games.own.checked import CheckedGame
from robotwars_agents.games.own.expert import OwnSearch, OwnValues
from robotwars_agents.games.own.returns import Breach, call, copied, unchecked
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Json
from robotwars_agents.games.registry import add_game, load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import Stepper

T = TypeVar("T")
Prompt = Callable[[AnyGame, Json], str]

MATCHES = 20
_ENOUGH_STEPS = 2000  # No further match is begun after these.
_MATCHES_REPEATED = 3  # in another process
_MATCHES_FOR_THE_EXPERT = 6
_ACTIONS_READ = 20  # the most legal actions of one decision that are tried as replies
_MOST_SEATED = 6  # A game that allows more players is checked only with its fewest.


def check_contract(game: AnyGame, prompt: Prompt) -> int:
    """Gives the number of matches played. Raises GameError at the first breach."""
    if unused := game.unused_members:
        raise GameError(unused[0])
    strict_class = type(game.name, (_Strict, type(game)), {})
    strict = strict_class(game.settings)
    check_decision = partial(_check_decision, strict, prompt=prompt)
    digests = []
    steps = 0
    # All start before any is played, which shows up a `start` that leaves something in a global.
    for match in list(_matches(strict)):
        if steps > _ENOUGH_STEPS:
            break
        digests.append(_play(match, check_decision))
        steps += match.position["steps"]
    _check_expert(game)
    repeated = digests[:_MATCHES_REPEATED]
    if _digests_from_another_process(game, len(repeated)) != repeated:
        raise GameError(
            f"the game {game.name} is not repeatable: the same seeds give other matches in "
            "another process. Sort a set before you use its order, do not use hash(), and keep "
            "nothing in a global"
        )
    return len(digests)


class _Strict(CheckedGame):
    """A game that calls each method twice: on the instance in play, and on a new one."""

    def _call(self, method: str, check: Callable[[Any], T], *arguments: Json) -> T:
        def twice(*given: Json) -> T:
            first = check(getattr(self.own, method)(*given))
            if list(given) != copied(arguments):
                raise Breach("is not pure: it changes its arguments. Change a copy instead")
            fresh = type(self)(self.settings).own
            try:
                second = check(getattr(fresh, method)(*given))
            except AttributeError as error:
                raise Breach(
                    f"is not pure: it needs what another call kept on self ({error})"
                ) from None
            if json.dumps(first) != json.dumps(second):
                raise Breach(
                    "is not repeatable: it gave two results for the same arguments. Take all "
                    "chance from the seed, and keep all that changes in the state"
                )
            return first

        return call(self.name, method, twice, unchecked, *arguments)  # type: ignore[no-any-return]


def _matches(game: AnyGame) -> Iterator[Stepper]:
    """New matches, in which each bot tries each seat in turn and `random` fills the others."""
    counts = [game.min_players]
    if game.max_players <= _MOST_SEATED:  # A game that states no limit may well have one.
        counts = list(range(game.min_players, game.max_players + 1))
    bots = list(game.baselines.values())
    for seed in range(MATCHES):
        player_count = counts[seed % len(counts)]
        players = [f"player-{seat + 1}" for seat in range(player_count)]
        seated: dict[str, Bot[Json]] = dict.fromkeys(players, bots[0])
        lap, bot_index = divmod(seed, len(bots))
        seated[players[lap % player_count]] = bots[bot_index]
        yield Stepper.start(game, players, seated, seed)


def _play(match: Stepper, on_decision: Callable[[Json], object]) -> str:
    """Plays to the end, and gives a digest of every state and observation."""
    digest = sha256()
    while observations := match.observations():
        for seen in observations.values():
            on_decision(seen)
        audiences = [match.game.audience(match.position, player) for player in observations]
        match.step({})
        digest.update(json.dumps([observations, audiences, match.position]).encode())
    return digest.hexdigest()


def _check_decision(game: AnyGame, seen: Json, prompt: Prompt) -> None:
    prompt(game, seen)
    game.click_areas(seen)
    legal = [with_stock_text(str(action)) for action in game.legal_actions(seen)]
    detectors = game.Detectors(game.settings)
    stride = 1 + len(legal) // _ACTIONS_READ
    for action in legal[::stride]:
        if read_reply(game, seen, f"Action: {action}").action != action:
            raise GameError(
                f"the game {game.name}: a reply of {action!r:.80} would not be read as that "
                "action; give it a plainer name"
            )
        game.count(seen, Decision(action), [])
        detectors.mistake(seen, action, is_brief=False)


def _check_expert(game: AnyGame) -> None:
    expert = game.expert
    if isinstance(expert, OwnValues | OwnSearch):
        expert.check_in_play(islice(_matches(game), _MATCHES_FOR_THE_EXPERT))


def _digests_from_another_process(game: AnyGame, matches: int) -> list[str]:
    request = pickle.dumps((game.source.packed, game.settings.model_dump(mode="json"), matches))
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=request,
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": "random"},  # It decides the order of a set of strings.
    )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GameError(f"the game {game.name} fails in another process: {last_line}")
    return done.stdout.decode().split()[-matches:]


if __name__ == "__main__":
    packed, settings, count = pickle.load(sys.stdin.buffer)
    loaded = load_game(add_game(GameSource.unpack(packed)), settings)
    played = [_play(match, lambda seen: None) for match in islice(_matches(loaded), count)]
    print("", *played)  # The first space parts the digests from anything that the game printed.
