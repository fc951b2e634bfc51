"""`Match`: a game that the caller steps by hand."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from itertools import islice
from typing import Any, Unpack

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.options import GameOptions, check_keywords, read_game
from robotwars_agents.games import legal
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.registry import check_player_count
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.match.setup import chosen_seed
from robotwars_agents.players.bot import builtin_bot
from robotwars_agents.players.roster import numbered

_MOST_LISTED = 1_000_000


class Match:
    """One match, in which you give the actions. It calls no model and writes nothing.

    `players` is a list of your ids and of bots such as `bot:hunter`, or a dict by id in which
    None marks a player of yours. The bots play on until one of yours must act.
    """

    def __init__(
        self, players: Iterable[str] | Mapping[str, str | None], **options: Unpack[GameOptions]
    ) -> None:
        check_keywords(options, GameOptions)
        game, seats = read_game(options), _seats(players)
        check_player_count(game, len(seats))
        bots = {name: builtin_bot(game, bot) for name, bot in seats.items() if bot}
        self.seed = chosen_seed(options.get("seed"))
        self._game, self._mine = game, seats.keys() - bots.keys()
        self._stepper = Stepper.start(game, list(seats), bots, self.seed)
        self._play_bots()

    @property
    def to_act(self) -> list[str]:
        """Those of your players that the next `step` needs an action from."""
        return [player for player in self._stepper.to_act if player in self._mine]

    @property
    def turn(self) -> int:
        """The turn to which the next step belongs."""
        return self._stepper.turn

    @property
    def state(self) -> Json:
        """A copy of the whole state, hidden parts included."""
        return deepcopy(self._game.own_state(self._stepper.position))

    @property
    def ranks(self) -> dict[str, int] | None:
        """Each player's rank, or None while the match goes on."""
        return dict(outcome.ranks) if (outcome := self._stepper.outcome) else None

    @property
    def winner(self) -> str | None:
        """The only player of rank 1, if there is one."""
        return outcome.winner if (outcome := self._stepper.outcome) else None

    def observe(self, player: str) -> Any:
        """The view of a player that must act, as a function entrant would be given it."""
        return type(self._game).view(self._observation(player))

    def legal_actions(self, player: str) -> list[str]:
        """The actions of a player that must act."""
        every = legal.every_action(self._game.legal_actions(self._observation(player)))
        if len(listed := list(islice(every, _MOST_LISTED + 1))) > _MOST_LISTED:
            raise InputError(f"{player} has more than {_MOST_LISTED:,} actions, too many to list")
        return listed

    def step(self, actions: Mapping[str, str] | None = None) -> list[Json]:
        """Plays an action for each of `to_act`, and gives the events. An error changes nothing."""
        if self._stepper.outcome:
            raise InputError("the match is over")
        if not isinstance(actions := actions or {}, Mapping) or set(actions) != set(self.to_act):
            needed = ", ".join(self.to_act) or "nobody"
            raise InputError(f"step needs a dict with an action for exactly: {needed}")
        decisions = {player: self._decision(player, action) for player, action in actions.items()}
        return deepcopy(self._stepper.step(decisions) + self._play_bots())

    def _play_bots(self) -> list[Json]:
        """With no player of the caller's, each call of `step` is one step instead."""
        events = []
        while self._mine and not (self.to_act or self._stepper.outcome):
            events += self._stepper.step({})
        return events

    def _observation(self, player: str) -> Json:
        if player not in (acting := self._stepper.to_act):
            raise InputError(
                f"{player!r:.60} is not to act; that is {', '.join(acting) or 'nobody'}"
            )
        return self._game.observe(self._stepper.position, player)

    def _decision(self, player: str, action: object) -> Decision:
        decision = read_reply(self._game, self._observation(player), str(action))
        if decision.invalid:
            why = decision.why if decision.invalid == "illegal" else f"{action!r:.60} is no action"
            raise InputError(f"{player}: {why}")
        return decision


def _seats(players: Iterable[str] | Mapping[str, str | None]) -> dict[str, str | None]:
    """Each id with its bot's name, or with None if the caller plays it."""
    if isinstance(players, str | int) or not all(isinstance(p, str) and p for p in list(players)):
        raise InputError("players should be a list of ids and bots, such as ['me', 'bot:random']")
    if isinstance(players, Mapping):
        return {name: bot and str(bot).removeprefix("bot:") for name, bot in players.items()}
    names = [player.removeprefix("bot:") for player in players]
    seated = zip(numbered(names), names, players, strict=True)
    return {seat: None if name == given else name for seat, name, given in seated}
