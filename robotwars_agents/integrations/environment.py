"""`Match`: a game that the caller steps by hand, or trains a model in."""

import time
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Unpack

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.planning.options import check_keywords
from robotwars_agents.files.text import listed
from robotwars_agents.games.grammar import legal
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.games.talk import Conversation, Speech, read_speech
from robotwars_agents.integrations.rewards import rewards_for
from robotwars_agents.integrations.seating import Players, read_table
from robotwars_agents.match.setup import checked_reask, chosen_seed
from robotwars_agents.options import SteppedOptions
from robotwars_agents.players.bots.builtin import builtin_bot
from robotwars_agents.players.player import Answer, free_answer, is_asked_again
from robotwars_agents.players.prompted import Memory, PromptedEntrant

_MOST_LISTED = 1_000_000
# No move can change a score by more, so an invalid reply never earns more than a legal one.
_INVALID_REPLY_PENALTY = 1.0


class Match:
    """One match, in which you give the actions or the replies. It calls no model.

    `players` is a list of your ids and of bots such as `bot:hunter`, or a dict by id in which None
    or a personality marks a player of yours. The bots play on until one of yours must act. With a
    `suite` it is a match of an evaluation, and if you name no rival they are drawn from the seed.
    """

    def __init__(self, players: Players, **options: Unpack[SteppedOptions]) -> None:
        check_keywords(options, SteppedOptions)
        self.seed = chosen_seed(options.get("seed"))
        table = read_table(players, options, self.seed)
        self._table = table
        self._game = table.game
        self._reask = checked_reask(options.get("reask"))
        self._mine = {seat: _OwnPlayer(entrant) for seat, entrant in table.own.items()}
        bots = {seat: builtin_bot(table.game, bot) for seat, bot in table.bots.items()}
        self._stepper = Stepper.start(table.game, list(table.ids), bots, self.seed)
        self._rewards = {seat: rewards_for(seat, self._stepper, table) for seat in self._mine}
        self._conversation = Conversation(table.game, self._mine)
        self._penalties: dict[str, float] = {}  # by seat, for the last replies
        self._outcome = self._stepper.outcome
        self._play_bots()

    @property
    def to_act(self) -> list[str]:
        """Your players that `step` needs an action from, or `answer` a reply."""
        return [self._table.ids[seat] for seat in self._waiting_for()]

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
        if not self._outcome:
            return None
        ids = self._table.ids
        return {ids[seat]: rank for seat, rank in self._outcome.ranks.items()}

    @property
    def scores(self) -> dict[str, float] | None:
        """Each player's payoff, or else the share of rivals that it outranked, at the end."""
        if not (outcome := self._outcome):
            return None
        return {self._table.ids[seat]: outcome.score(seat) for seat in outcome.ranks}

    @property
    def rewards(self) -> dict[str, float]:
        """What the last `answer` or `step` earned each of your players.

        Over a match they add up to its score, less any luck that can be measured, and less 1 for
        each invalid reply.
        """
        scores = self.scores or {}
        rewards = {}
        for seat in self._mine:
            player = self._table.ids[seat]
            earned = self._rewards[seat].latest(scores.get(player))
            rewards[player] = earned - self._penalties.get(seat, 0)
        return rewards

    @property
    def winner(self) -> str | None:
        """The only player of rank 1, if there is one."""
        winner = self._outcome.winner if self._outcome else None
        return self._table.ids[winner] if winner else None

    @property
    def winners(self) -> list[str]:
        """The winner, or all who won together. It is empty after a draw, and until the end."""
        return [self._table.ids[seat] for seat in self._outcome.winners] if self._outcome else []

    def observe(self, player: str) -> Any:
        """The view of a player that must act, as a function entrant would be given it."""
        return type(self._game).view(self._observation(player))

    def legal_actions(self, player: str) -> list[str]:
        """The actions of a player that must act."""
        every = legal.every_action(self._game.legal_actions(self._observation(player)))
        listed = list(islice(every, _MOST_LISTED + 1))
        if len(listed) > _MOST_LISTED:
            raise InputError(f"{player} has more than {_MOST_LISTED:,} actions, too many to list")
        return listed

    def messages(self, player: str) -> list[dict[str, str]]:
        """The system and user messages that an evaluation would send to a player of yours now."""
        if player not in self.to_act:
            raise self._not_to_act(player, self.to_act)
        seat = self._table.seats[player]
        own = self._mine[seat]
        recalled = own.entrant.recalled(own.memory, own.answers)
        seen = self._stepper.observe(seat)
        heard = self._conversation.inboxes.get(seat)
        prompt = own.entrant.turn_prompt(
            self._game, seen, recalled["recaps"], recalled["notes"], heard, own.reasked
        )
        return [
            {"role": "system", "content": own.entrant.system},
            {"role": "user", "content": prompt},
        ]

    def answer(self, replies: Mapping[str, str | None]) -> list[Json]:
        """Reads a model's reply for each of `to_act`, and gives the events. None is an empty reply.

        A bad reply costs reward. The game penalises it too, unless its player is asked again.
        """
        self._check_given("answer", replies, "a reply")
        for player, reply in replies.items():
            if not isinstance(reply, str | None):
                raise InputError(f"{player}: a reply should be text, not a {type(reply).__name__}")
        self._penalties = {}
        for player, reply in replies.items():
            self._take_reply(self._table.seats[player], reply or "")
        if not self._waiting_for():
            return self._advance()
        for rewards in self._rewards.values():
            rewards.add(None, None)
        return []

    def step(self, actions: Mapping[str, str] | None = None) -> list[Json]:
        """Plays an action for each of `to_act`, and gives the events. An error changes nothing."""
        actions = actions or {}
        self._check_given("step", actions, "an action")
        decisions = {player: self._decision(player, action) for player, action in actions.items()}
        self._penalties = {}
        for player, decision in decisions.items():
            self._mine[self._table.seats[player]].decision = decision
        return self._advance()

    def _check_given(self, method: str, given: object, what: str) -> None:
        if self._outcome:
            raise InputError("the match is over")
        if not isinstance(given, Mapping) or set(given) != set(self.to_act):
            needed = ", ".join(self.to_act) or "nobody"
            raise InputError(
                f"{method} needs a dict with {what} for each player to act ({needed}), and no other"
            )

    def _take_reply(self, seat: str, reply: str) -> None:
        """Makes a reply its player's decision, unless the player is to be asked again."""
        own = self._mine[seat]
        answer = free_answer(reply, time.monotonic())
        answer.reminders = len(own.memory["recaps"])
        own.answers.append(answer)
        decision = answer.decision(self._game, self._stepper.observe(seat))
        if decision.invalid:
            self._penalties[seat] = _INVALID_REPLY_PENALTY
        if is_asked_again(decision, len(own.answers), self._reask):
            own.reasked = decision
            own.decision = None
        else:
            own.reasked = None
            own.decision = decision
            own.said = read_speech(answer.whole_text, seat, own.entrant.talk, self._table.ids)

    def _advance(self) -> list[Json]:
        """Plays the decisions of the caller's players, and then lets the bots play on."""
        decisions = {seat: own.decision for seat, own in self._mine.items() if own.decision}
        seen = {seat: self._stepper.observe(seat) for seat in decisions}
        spoken = [speech for seat in decisions for speech in self._mine[seat].said]
        said = self._conversation.with_hearers(self._stepper.position, spoken)
        events = self._step(decisions)
        self._conversation.deliver(decisions, said)
        for seat, decision in decisions.items():
            own = self._mine[seat]
            entrant = own.entrant
            recalled = entrant.recalled(own.memory, own.answers)
            memory = entrant.memory_after(self._game, recalled, seen[seat], decision)
            self._mine[seat] = _OwnPlayer(entrant, memory)
        for seat, rewards in self._rewards.items():
            rewards.add(seen.get(seat), decisions.get(seat))
        return deepcopy(events + self._play_bots())

    def _step(self, decisions: Mapping[str, Decision]) -> list[Json]:
        stepper = self._stepper
        events = stepper.step(decisions)
        self._outcome = stepper.outcome
        # A match of an evaluation ends once the ranks of the caller's players are known.
        if not self._outcome and self._table.is_of_a_suite and self._mine:
            self._outcome = self._game.decided(stepper.position, list(self._mine))
        return events

    def _play_bots(self) -> list[Json]:
        """Lets the bots play until one of the caller's players must act.

        If the caller has no player, this does nothing, and each call of `step` plays one step.
        """
        events = []
        while self._mine and not (self._outcome or self._waiting_for()):
            events += self._step({})
        return events

    def _waiting_for(self) -> list[str]:
        acting = () if self._outcome else self._stepper.to_act
        return [seat for seat in acting if seat in self._mine and not self._mine[seat].decision]

    def _observation(self, player: str) -> Json:
        acting = [] if self._outcome else [self._table.ids[seat] for seat in self._stepper.to_act]
        if player not in acting:
            raise self._not_to_act(player, acting)
        return self._game.observe(self._stepper.position, self._table.seats[player])

    def _not_to_act(self, player: str, acting: list[str]) -> InputError:
        who = listed(acting) if acting else "nobody"
        return InputError(f"{player!r:.60} cannot act now; the match is waiting for {who}")

    def _decision(self, player: str, action: object) -> Decision:
        decision = read_reply(self._game, self._observation(player), str(action))
        if decision.invalid:
            is_illegal = decision.invalid == "illegal"
            why = decision.why if is_illegal else f"{action!r:.60} is not an action"
            raise InputError(f"{player}: {why}")
        return decision


@dataclass
class _OwnPlayer:
    """A player of the caller's, and how its present decision stands."""

    entrant: PromptedEntrant
    memory: Memory = field(default_factory=lambda: Memory(recaps=[], notes=""))
    answers: list[Answer] = field(default_factory=list)
    reasked: Decision | None = None
    decision: Decision | None = None
    said: list[Speech] = field(default_factory=list)
