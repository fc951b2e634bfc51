"""Prices the calls of a match or an experiment, for a dry run. No call is made."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, inf

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.estimating.estimate import (
    TOKENS_A_SECOND,
    Estimate,
    Likely,
    LikelyOnModel,
    hours_of_a_call,
    in_sequence,
    rate_limited_hours,
)
from robotwars_agents.experiment.estimating.usual_match import UsualMatch, rivals_in, usual_match
from robotwars_agents.experiment.schedule import Schedule, ScheduledMatch, neutral_names
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.talk import MOST_MESSAGES, Inbox, Message
from robotwars_agents.match.cap_to_finish import still_playing
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.costs.prices import (
    LONGEST_ASSUMED,
    highest_cost,
    longest_reply,
    prices_of,
    usual_reply,
)
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.litellm_data import count_tokens
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.player import most_replies
from robotwars_agents.players.prompted import PromptedEntrant, as_prompted

_USUAL_PAIRS = 130  # A verdict on a gap of 0.1 takes about this many.
_USUAL_LUCK_FREE_PAIRS = 55  # With luck taken out, the same verdict takes about this many.
_TOKENIZER_MARGIN = 1.3  # Prompts are counted with OpenAI's, and others split text more finely.


@dataclass
class _MatchCounts:
    """How many matches there may be and are likely to be, in all and for each warrior."""

    most: int = 0
    likely: int = 0
    warriors: dict[str, PromptedEntrant] = field(default_factory=dict)  # by key
    # These two are by a warrior's key and the number of seats in the match.
    most_played: Counter[tuple[str, int]] = field(default_factory=Counter)
    likely_played: Counter[tuple[str, int]] = field(default_factory=Counter)


def _count_matches(matches: Iterable[ScheduledMatch], most_likely: float) -> _MatchCounts:
    """Counts the matches, of which only the first `most_likely` are likely to be played."""
    counts = _MatchCounts()
    for scheduled in matches:
        counts.most += 1
        is_likely = counts.likely < most_likely
        if is_likely:
            counts.likely += 1
        seats = len(scheduled.seats)
        for seat in scheduled.seats.values():
            if prompted := as_prompted(seat.entrant.player):
                key = seat.entrant.key
                counts.warriors[key] = prompted
                counts.most_played[key, seats] += 1
                if is_likely:
                    counts.likely_played[key, seats] += 1
    return counts


class Estimator:
    """Prices calls on a pool's models. `reply_tokens` is the user's figure for a usual reply."""

    def __init__(self, pool: ModelPool, reply_tokens: int | None) -> None:
        if reply_tokens is not None and not (isinstance(reply_tokens, int) and reply_tokens > 0):
            raise InputError(f"{option('reply_tokens')} should be 1 or more, not {reply_tokens!r}")
        self._pool = pool
        self._reply_tokens = reply_tokens
        self._replies: Counter[str] = Counter()  # in stored matches, by model
        self._tokens: Counter[str] = Counter()  # in those replies, by model

    def learn_from(self, rows: Iterable[Row]) -> None:
        """Notes the size of stored matches' replies, which is better than a guess."""
        for row in rows:
            if row.model and row.match.ending and row.output_tokens:
                self._replies[row.model] += int(row.count("replies"))
                self._tokens[row.model] += row.output_tokens

    def experiment(
        self,
        experiment: Experiment,
        matches: Iterable[ScheduledMatch],
        usual_pairs: int | None = None,
    ) -> Estimate:
        """Estimates these matches of an experiment."""
        if usual_pairs is None:
            usual_pairs = usual_pairs_of(experiment)
        game = experiment.load_game()
        schedule = Schedule(experiment)
        most_likely = usual_pairs * schedule.round_size if experiment.stops_at_verdict else inf
        counts = _count_matches(matches, most_likely)
        if not counts.warriors:
            return replace(in_sequence([]), matches=counts.most)
        usual = usual_match(game, rivals_in(experiment, game))
        if experiment.puzzles:
            usual = replace(usual, decisions=1, longest=1)
        asks = schedule.decisions_each(game) * most_replies(experiment.reask)
        parts = []
        for (key, seats), times in counts.most_played.items():
            decision = self.decision(game, counts.warriors[key], seats, usual, experiment.players)
            likely_decisions = counts.likely_played[key, seats] * usual.decisions
            parts.append((decision, times * asks, likely_decisions))
        one_by_one = in_sequence(parts)
        rounds = schedule.rounds_ahead(self._pool.limits.concurrency, scored=usual_pairs // 2)
        share_at_once = min(1, rounds * schedule.round_size / counts.likely)
        seats_at_once = counts.likely_played.total() * share_at_once
        notes = []
        if not experiment.puzzles:
            notes.append(usual.in_words(experiment.suite))
        if counts.likely < counts.most:
            notes.append(f"This assumes a verdict after {usual_pairs} more pairs.")
        return replace(
            one_by_one,
            matches=counts.most,
            likely=self._with_calls_at_once(one_by_one.likely, seats_at_once, usual.longest),
            notes=notes + one_by_one.notes,
        )

    def match(self, state: MatchState) -> Estimate:
        """Estimates what is left of one match."""
        setup = state.setup
        game = state.game
        warriors = still_playing(state)
        if not warriors:
            return replace(in_sequence([]), matches=0 if state.outcome else 1)
        rivals = [each for each in setup.players if each is not warriors[0]]
        usual = usual_match(game, [rivals])
        parts = []
        for warrior in warriors:
            left = game.most_decisions() - state.tally.standing(warrior.id).decisions
            decision = self.decision(game, warrior, len(setup.players), usual, setup.players)
            parts.append((decision, left * most_replies(setup.reask), min(left, usual.decisions)))
        one_by_one = in_sequence(parts)
        return replace(
            one_by_one,
            matches=1,
            likely=self._with_calls_at_once(one_by_one.likely, len(state.to_act), usual.longest),
            notes=[usual.in_words(), *one_by_one.notes],
        )

    def decision(
        self,
        game: AnyGame,
        warrior: PromptedEntrant,
        seats: int,
        usual: UsualMatch,
        players: Sequence[Entrant],
    ) -> Estimate:
        """Estimates one of a warrior's decisions. `players` are all whom it may meet."""
        talk = max(player.talk_limit for player in players)

        def prompt(seen: Json, messages_each: int) -> str:
            recap = game.recap(seen, Decision("an action"))
            earlier = [recap] * (warrior.memory - game.turns_recalled)
            notes = ("1,2 " * warrior.notes)[: warrior.notes]  # as long as they may be
            inbox = _full_inbox(seats, talk, messages_each)
            turn = warrior.turn_prompt(game, seen, earlier, notes, inbox)
            return "\n".join([warrior.system, turn, warrior.lead_in])

        longest = prompt(game.busiest(neutral_names(seats)), messages_each=MOST_MESSAGES)
        return self.call(warrior, prompt(usual.observation, messages_each=1), longest)

    def call(self, warrior: PromptedEntrant, usual_prompt: str, longest_prompt: str) -> Estimate:
        """Estimates one call. If a model has several deployments, the dearest is assumed."""
        usual_in = count_tokens(usual_prompt)
        most_in = ceil(count_tokens(longest_prompt) * _TOKENIZER_MARGIN)
        deployments = self._pool.models_file.deployments(warrior.model)
        calls = [self._call_to(each, warrior, usual_in, most_in) for each in deployments]
        return max(calls, key=lambda call: inf if call.cost_usd is None else call.cost_usd)

    def _call_to(
        self, deployment: Deployment, warrior: PromptedEntrant, usual_in: int, most_in: int
    ) -> Estimate:
        sampling = warrior.sampling.given()
        prices = prices_of(deployment)
        notes = []
        measured = ceil(self._tokens[warrior.model] / max(1, self._replies[warrior.model]))
        usual_out = usual_reply(deployment, sampling, self._reply_tokens or measured)
        most_out = longest_reply(deployment, sampling)
        if most_out is None and prices:
            most_out = max(LONGEST_ASSUMED, usual_out)
            notes.append(
                f"{warrior.model} has no known reply limit, "
                f"so the upper bound assumes {most_out:,} tokens."
            )
        cost = None
        if prices:
            cost = prices.cost(Usage(input_tokens=usual_in, output_tokens=usual_out))
        hours = hours_of_a_call(usual_out)
        notes.append(f"The time assumes that a model writes {TOKENS_A_SECOND} tokens a second.")
        on_model = LikelyOnModel(
            warrior.model, calls=1, reply_tokens=usual_out, cost_usd=cost, hours=hours
        )
        return Estimate(
            matches=0,
            calls=1,
            input_tokens=most_in,
            output_tokens=most_out,
            cost_usd=highest_cost(deployment, most_in, most_out or 0),
            likely=Likely(calls=1, cost_usd=cost, hours=hours, models=[on_model]),
            notes=notes,
            is_bound=not warrior.is_agent,
        )

    def _with_calls_at_once(self, one_by_one: Likely, seats_at_once: float, longest: int) -> Likely:
        """The hours with many calls in flight. No run is shorter than its longest match."""
        models = []
        for each in one_by_one.models:
            seats = seats_at_once * each.calls / max(1, one_by_one.calls)
            at_once = max(1, min(self._pool.capacity([each.model]), seats))
            long_match = min(longest, each.calls) * each.hours / max(1, each.calls)
            hours = max(each.hours / at_once, long_match, rate_limited_hours(each, self._pool))
            models.append(replace(each, hours=round(hours, 4)))
        shared = one_by_one.hours / self._pool.limits.concurrency
        hours = round(max(shared, *(each.hours for each in models)), 4)
        return replace(one_by_one, hours=hours, models=models)


def usual_pairs_of(comparison: Experiment) -> int:
    """How many pairs a verdict is taken to need."""
    return _USUAL_LUCK_FREE_PAIRS if comparison.measures_luck else _USUAL_PAIRS


def _full_inbox(seats: int, talk: int, messages_each: int) -> Inbox | None:
    """What a player has waiting, if everyone says all that they may in this many messages."""
    if not talk:
        return None
    length = ceil(talk / messages_each)
    text = ("go 1,2 " * length)[:length]
    message = Message(speaker="player-1", to="", text=text, is_cut=True, is_undelivered=False)
    return Inbox(messages=[message] * seats * messages_each, left_out=0)
