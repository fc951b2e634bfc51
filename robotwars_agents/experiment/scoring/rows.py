"""A match gives one row for each player. Every figure of an experiment is a function of rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isclose
from sys import intern
from typing import Any

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.schedule import Schedule, ScheduledMatch
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.ladder import Result
from robotwars_agents.games.protocol import Decision, Json, head_to_head
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.account import Bill
from robotwars_agents.match.lines import Answered, Setup
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.match.record import Record
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Standing
from robotwars_agents.match.state import MatchState, Step
from robotwars_agents.models.costs.prices import TokenPrices, repriced
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.limits import Limits
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import as_prompted, is_unreadable, prompted_among
from robotwars_agents.players.warrior import WarriorEntrant, warriors_among
from robotwars_agents.review.kept import KeptReview, kept_review
from robotwars_agents.review.review import Review, Reviewer

# How many of a bot's turns are judged. Each match counts as if it ran to its limit.
_JUDGED_TURNS_OF_A_BOT = 6000


@dataclass(frozen=True, slots=True)
class PlayedMatch:
    """What the rows of one match share. One that is not finished has no ending."""

    key: str
    folder: str  # relative to the experiment's
    round: int
    seed: int
    puzzle: Puzzle | None
    rung: int | None  # on a ladder
    ending: str | None
    turns: int
    date: str  # on which it began, in UTC
    release: str
    provenance: Provenance | None  # None if no model played
    is_reused: bool  # whether it came from a cache
    luck_measure: str | None  # the name of the expert that measured its luck, if one did
    has_changed_code: bool  # whether a file that one of its Python bots loaded has changed since


@dataclass(frozen=True, slots=True)
class Row(Standing):
    """How one player did in one match. Its `cost_usd` is at today's prices."""

    match: PlayedMatch
    name: str
    seat: str
    is_entrant: bool  # An opponent's row counts in no score.
    model: str | None
    won: bool
    turns_survived: int
    last_decision: str
    rivals: tuple[tuple[str, int | None], ...]  # each other player's name and rank
    counts: dict[str, float]  # the game's own counts, invalid replies by reason, and timings
    review: Review | None  # an entrant's
    bill: Bill  # at the prices of the time
    adjusted: dict[str, str]  # how its calls differed from its settings
    sent: dict[str, Any] | None  # the body of its last call, without the prompts
    forfeits: tuple[tuple[Limits, float], ...]  # the limits at each, and the seconds that it had
    measured_luck: float | None
    # How many replies an agent gave, if none was readable. It is always 0 when `reask` is 0.
    unreadable: int = 0
    game_has_payoffs: bool = False
    luck: float = 0  # as much of `measured_luck` as is taken out of its score

    @property
    def luck_free_score(self) -> float:
        return (self.score or 0) - self.luck

    @property
    def reasoning_tokens(self) -> int | None:
        """How many of `output_tokens` were reasoning, or None if no reply said."""
        is_known = self.count("replies that count reasoning")
        return int(self.count("reasoning tokens")) if is_known else None

    @property
    def snapshots(self) -> set[str]:
        provenance = self.match.provenance
        return provenance.snapshots.get(self.seat, set()) if provenance else set()

    @property
    def ladder_result(self) -> Result | None:
        """The player's score against its rung, if this is a finished match on a ladder.

        A level says whom an entrant beats, so it goes by ranks even where there are payoffs.
        """
        if not (self.match.rung and self.rank):
            return None
        duels = [score for _, score in self._duels_by_rank()]
        return Result(self.match.rung, sum(duels) / len(duels))

    def count(self, name: str) -> float:
        return self.counts.get(name, 0)

    def duels(self) -> list[tuple[str, float]]:
        """Each rival's name, and its score against that rival."""
        if self.game_has_payoffs:
            return [(name, self.score or 0) for name, _ in self.rivals]
        return self._duels_by_rank()

    def _duels_by_rank(self) -> list[tuple[str, float]]:
        return [(name, head_to_head(self.rank or 0, rank or 0)) for name, rank in self.rivals]


def by_match(rows: Iterable[Row]) -> Iterator[tuple[PlayedMatch, list[Row]]]:
    """Each match with its rows, in the order of the seats."""
    for _, group in groupby(rows, key=lambda row: row.match.key):
        its_rows = list(group)
        yield its_rows[0].match, its_rows


def by_entrant(experiment: Experiment, rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Each entrant's rows, by its name and in the experiment's order."""
    found: dict[str, list[Row]] = {entrant.player.id: [] for entrant in experiment.entrants}
    for row in rows:
        if row.is_entrant:
            found[row.name].append(row)
    return found


def scores_of(rows: Iterable[Row]) -> list[float]:
    """The entrants' scores, less their luck."""
    return [row.luck_free_score for row in rows if row.is_entrant]


def is_finished(match: Sequence[Row]) -> bool:
    """Whether these are the rows of a finished match. One that was never begun has none."""
    return bool(match) and match[0].match.ending is not None


def note_results(schedule: Schedule, rows: Iterable[Row]) -> None:
    """Tells a ladder's schedule how these matches ended."""
    for row in rows:
        if row.is_entrant and (result := row.ladder_result):
            schedule.note(row.name, row.match.round, result)


def independent_matches(rows: Iterable[Row]) -> int:
    """How many matches an interval may count. Those that shared a round's seed count as one."""
    return len({(row.match.round, row.match.seed) for row in rows})


class RowCounter:
    """Counts what each player does. A match in play and a replay both give it their steps."""

    def __init__(
        self, scheduled: ScheduledMatch, setup: Setup, kept: KeptReview | None = None
    ) -> None:
        self._scheduled = scheduled
        self._setup = setup
        self._game = setup.load_game()
        seats = scheduled.seats
        self._counts: dict[str, dict[str, float]] = {seat: defaultdict(float) for seat in seats}
        self._last_turn = dict.fromkeys(seats, 0)
        self._last_decision: dict[str, Decision] = {}
        self._sent = dict.fromkeys(seats)
        self._forfeits: dict[str, list[tuple[Limits, float]]] = defaultdict(list)
        self._new_prices = changed_prices(scheduled, setup)
        self._new_costs: dict[str, list[float | None]] = defaultdict(list)
        self._reviewer = Reviewer(
            setup, self._game, scheduled.folder, kept, asks_quick_expert=self._is_worth_judging()
        )
        agents = [each.id for each in prompted_among(setup.players) if each.is_agent]
        # An agent is taken out of this at its first readable reply.
        self._unreadable = {} if setup.reask == 0 else dict.fromkeys(agents, 0)

    def add(self, step: Step) -> None:
        self._reviewer.add(step)
        for seat, decision in step.line.decisions.items():
            self._last_turn[seat] = step.line.turn
            self._last_decision[seat] = decision
            if not self._setup.scripted(step.line.step, seat):
                self._count_decision(step, seat, decision)
        for speech in step.line.said:
            self._count_speech(speech)

    def keep_judgements(self, record: Record) -> None:
        """Stores a quick expert's judgements of a finished match, for the page and exports."""
        expert = self._game.expert
        if expert and (kept := self._reviewer.to_keep(expert.name)):
            record.write_review(kept.model_dump_json().encode())

    def rows(self, state: MatchState) -> list[Row]:
        """The rows of the match as it stands."""
        scheduled = self._scheduled
        tally = state.tally
        outcome = state.outcome
        if self._setup.value_function and not state.finished:
            outcome = None  # A crash came before its luck was stored, which a resume measures.
        luck = state.finished.luck if state.finished else None
        ranks = outcome.ranks if outcome else {}
        reviews = self._reviewer.reviews(outcome)
        players = {name: seat.entrant.player for name, seat in scheduled.seats.items()}
        match = self._played_match(state, players, outcome.ending if outcome else None, luck)
        for seat, answers in state.pending.items():
            if answers and seat in self._unreadable:
                self._count_unreadable(seat, answers, state.observe(seat))
        rows = []
        for seat, player in players.items():
            standing = tally.standing(seat, outcome)
            fields: dict[str, Any] = {name: getattr(standing, name) for name in Standing.__slots__}
            fields["cost_usd"] = self._at_todays_prices(seat, standing.cost_usd)
            row = Row(
                **fields,
                match=match,
                name=player.id,
                seat=seat,
                is_entrant=scheduled.seats[seat].scored,
                model=player.model_name,
                won=bool(outcome and seat in outcome.winners),
                turns_survived=self._last_turn[seat],
                last_decision=str(self._last_decision.get(seat, "")),
                rivals=tuple((p.id, ranks.get(at)) for at, p in players.items() if at != seat),
                counts={name: amount for name, amount in self._counts[seat].items() if amount},
                review=reviews.get(seat),
                bill=tally.bill(seat),
                adjusted=tally.adjusted.get(seat, {}),
                sent=self._sent[seat],
                forfeits=tuple(self._forfeits[seat]),
                measured_luck=luck if scheduled.seats[seat].scored else None,
                game_has_payoffs=self._game.has_payoffs,
                unreadable=self._unreadable.get(seat, 0),
            )
            rows.append(row)
        return rows

    def _played_match(
        self,
        state: MatchState,
        players: Mapping[str, Entrant],
        ending: str | None,
        luck: float | None,
    ) -> PlayedMatch:
        scheduled = self._scheduled
        tally = state.tally
        return PlayedMatch(
            key=scheduled.key,
            folder=scheduled.folder,
            round=scheduled.round,
            seed=scheduled.seed,
            puzzle=scheduled.puzzle,
            rung=scheduled.rung,
            ending=ending,
            turns=tally.turns,
            date=intern(state.setup.created[:10]),
            release=intern(state.setup.release),
            provenance=tally.provenance if prompted_among(players.values()) else None,
            is_reused=self._setup.is_reused,
            luck_measure=None if luck is None else self._setup.value_function,
            has_changed_code=any(tally.changed_imports(p, seat) for seat, p in players.items()),
        )

    def _is_worth_judging(self) -> bool:
        """Whether the quick expert should judge this match's moves.

        Judging a bot's move takes longer than making it, so only a bot's first matches are judged.
        """
        if prompted_among(self._setup.players) or self._scheduled.round == 1:
            return True
        return self._scheduled.round * self._game.most_decisions() <= _JUDGED_TURNS_OF_A_BOT

    def _count_decision(self, step: Step, seat: str, decision: Decision) -> None:
        counts = self._counts[seat]
        answers = step.answers[seat]
        if seat in self._unreadable:
            self._count_unreadable(seat, answers, step.observations[seat])
        facts = self._game.count(step.observations[seat], decision, step.line.events)
        for name, amount in facts.items():
            counts[name] += amount
        counts["decisions"] += 1
        if decision.forfeit:
            self._forfeits[seat].append((step.limits, answers[-1].seconds if answers else 0))
        if decision.invalid:
            counts["invalid"] += 1
            counts[decision.invalid] += 1
        counts["asked again"] += len(answers[1:])
        counts["decisions asked again"] += 1 if len(answers) > 1 else 0
        for answer in answers:
            counts["replies"] += 1
            counts["seconds"] += answer.seconds
            counts["reasoning tokens"] += answer.reasoning_tokens or 0
            counts["replies that count reasoning"] += 0 if answer.reasoning_tokens is None else 1
            self._sent[seat] = answer.sent or self._sent[seat]
            if answer.finish == "length" and not self._reached_own_limit(seat, answer):
                counts["cut off by the server"] += 1
        if seat in self._new_prices:
            self._reprice(step, seat)

    def _reprice(self, step: Step, seat: str) -> None:
        """Notes what a player's calls in this step would cost at today's prices."""
        billed: list[Usage] = [each for each in step.answers[seat] if each.finish != "late"]
        billed += [each.usage for each in step.failures if each.player == seat and each.usage]
        self._new_costs[seat] += [repriced(usage, self._new_prices[seat]) for usage in billed]

    def _count_speech(self, speech: Speech) -> None:
        counts = self._counts[speech.player]
        counts["messages said"] += 1
        counts["characters said"] += speech.characters
        counts["private messages"] += 0 if speech.to is None else 1
        counts["messages cut"] += 1 if speech.is_cut else 0
        counts["messages undelivered"] += 1 if speech.is_undelivered else 0
        for hearer in speech.heard_by:
            self._counts[hearer]["messages heard"] += 1

    def _count_unreadable(self, seat: str, answers: Sequence[Answered], observation: Json) -> None:
        if all(is_unreadable(answer.decision(self._game, observation)) for answer in answers):
            self._unreadable[seat] += len(answers)
        else:
            del self._unreadable[seat]

    def _reached_own_limit(self, seat: str, answer: Answered) -> bool:
        prompted = as_prompted(self._scheduled.seats[seat].entrant.player)
        limit = prompted.sampling.max_tokens if prompted else None
        if not limit:
            return False
        return (answer.output_tokens or 0) >= limit

    def _at_todays_prices(self, seat: str, paid: float | None) -> float | None:
        """What a player's calls would cost today.

        Entrants are compared by cost, which must not depend on when each one played.
        """
        costs = self._new_costs.get(seat)
        if not costs:
            return paid
        if None in costs:
            return None
        cost = round(sum(filter(None, costs)), 12)
        if cost and paid and isclose(cost, paid, rel_tol=0.001):
            return paid
        return cost


def changed_prices(scheduled: ScheduledMatch, played: Setup) -> dict[str, TokenPrices | None]:
    """By seat, today's prices for each warrior whose prices have changed since it played."""
    changed = {}
    for then in warriors_among(played.players):
        now = scheduled.seats[then.id].entrant.player
        if isinstance(now, WarriorEntrant) and now.prices != then.prices:
            changed[then.id] = now.prices
    return changed


def replay_rows(scheduled: ScheduledMatch, record: Record) -> list[Row]:
    """Replays a record and counts what each player did. Raises BadRecord if it differs."""
    replay = Replay(record)
    seats = [player.id for player in replay.setup.players]
    if replay.setup.seed != scheduled.seed or seats != list(scheduled.seats):
        raise BadRecord(f"{record}: is not the match that belongs there")
    counter = RowCounter(scheduled, replay.setup, kept_review(replay))
    for step in replay:
        counter.add(step)
    return counter.rows(replay)
