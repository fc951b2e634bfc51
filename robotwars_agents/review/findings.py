"""One entrant's reviews, added up into findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from robotwars_agents.files.text import counted
from robotwars_agents.games.protocol import SHARED_WIN, AnyGame
from robotwars_agents.review.costly_moves import (
    CostlyMove,
    LosingMove,
    costliest_moves,
    losing_moves,
)
from robotwars_agents.review.habits import Habit
from robotwars_agents.review.leaks import Leak, costed_leaks, leaks_and_habits
from robotwars_agents.review.review import (
    MOST_EXAMPLES,
    Example,
    JudgedMove,
    Review,
    judged_among,
    mistake_phrases,
)
from robotwars_agents.review.trials import LEAST_GAIN, Trials

TALK_IS_LEFT_OUT = (
    "The review does not know what was said, so its costs and its advice leave that out."
)

_OPPONENTS_NAMED = 3
# Rock War's two top levels give away less than this at a decision that could go either way.
_NEAR_THE_EXPERT = 0.02
_LEAST_FOR_PRAISE = 8  # decisions that could go either way


@dataclass(frozen=True)
class Losses:
    """The matches lost to one cause and opponent. A loss that no rival dealt has no opponent."""

    cause: str
    opponent: str | None
    count: int
    turns: tuple[int, int]  # the earliest and the latest


@dataclass(frozen=True)
class Pattern:
    """The matches that were lost in one way."""

    how: str
    count: int
    sentence: str
    examples: list[Example]


@dataclass(frozen=True)
class Mistake:
    """One kind of mistake."""

    kind: str
    count: int
    examples: list[Example]
    what: str
    cost: float
    matches: int  # in which it was made
    lost: int  # how many of those were lost
    sentence: str


@dataclass(frozen=True)
class Findings:
    """How one entrant lost, and what it did wrong, the costliest first."""

    id: str
    leaks: list[Leak]
    losses: list[Losses]
    mistakes: list[Mistake]
    patterns: list[Pattern]
    habits: list[Habit]
    costliest_moves: list[CostlyMove]
    won: int
    drawn: int
    lost: int
    sentence: str
    losing_moves: list[LosingMove] = field(default_factory=list, kw_only=True)
    strengths: list[str] = field(default_factory=list, kw_only=True)
    reviewed: int = field(default=0, kw_only=True)  # the matches that an expert has judged
    unreviewed: int = field(default=0, kw_only=True)  # the matches that it has yet to judge
    were_mistakes_sought: bool = field(default=True, kw_only=True)
    notes: list[str] = field(default_factory=list, kw_only=True)  # how far to trust the review
    won_together: int = field(default=0, kw_only=True)  # those of `won` that others won too
    talks: list[Example] = field(default_factory=list, kw_only=True)  # its lowest scores first


@dataclass
class _Total:
    """Mistakes of one kind, or losses of one kind."""

    count: int = 0
    cost: float = 0
    matches: int = 0
    lost: int = 0
    turns: tuple[int, int] | None = None
    opponents: Counter[str] = field(default_factory=Counter)
    examples: list[tuple[float, Example]] = field(default_factory=list)

    def add_examples(self, examples: list[Example], weight: float = 0) -> None:
        """Adds one match's examples, and keeps the best few of all.

        Each match's first example is preferred, and among those the matches of most weight.
        """
        ranked = [(-weight if index == 0 else index, each) for index, each in enumerate(examples)]
        self.examples = sorted(self.examples + ranked, key=lambda pair: pair[0])[:MOST_EXAMPLES]

    def add_loss(self, opponent: str | None, example: Example) -> None:
        self.count += 1
        first, last = self.turns or (example.turn, example.turn)
        self.turns = min(first, example.turn), max(last, example.turn)
        if opponent:
            self.opponents[opponent] += 1
        self.add_examples([example])


class FindingsBuilder:
    """Adds up one entrant's reviews."""

    def __init__(self, name: str, game: AnyGame) -> None:
        self._name = name
        self._game = game
        self._results: Counter[str] = Counter()
        self._draws: Counter[str] = Counter()  # by ending
        self._mistakes: dict[str, _Total] = defaultdict(_Total)
        self._patterns: dict[str, _Total] = defaultdict(_Total)
        self._losses: dict[tuple[str, str | None], _Total] = defaultdict(_Total)
        self._judged: list[Review] = []
        self._pending = 0
        self._total_score = 0.0
        self._most_players = 0
        self._won_together = 0
        self._talks = _Total()
        self._payoffs: list[float] = []

    def add(self, review: Review) -> None:
        self._results[review.result] += 1
        if review.is_pending:
            self._pending += 1
        self._judged += judged_among([review])
        self._most_players = max(self._most_players, review.players)
        self._total_score += review.score or 0
        if review.payoff is not None:
            self._payoffs.append(review.payoff)
        if review.talk:
            self._talks.add_examples([review.talk], weight=-(review.score or 0))
        if review.result == "won" and review.ending == SHARED_WIN:
            self._won_together += 1
        if review.result == "drawn":
            self._draws[review.ending] += 1
        if review.result == "lost" and review.loss:
            loss, example = review.loss
            self._losses[loss.cause, loss.by].add_loss(loss.by, example)
            self._patterns[loss.how].add_loss(loss.by, example)
        self._add_mistakes(review)

    def _add_mistakes(self, review: Review) -> None:
        for kind, made in review.mistakes.items():
            total = self._mistakes[kind]
            total.count += made.count
            total.cost += made.cost
            total.matches += 1
            weight = made.cost
            if review.result == "lost":
                total.lost += 1
                weight += 1
            total.add_examples(made.examples, weight)

    def build(
        self, trials: Trials | None = None, luck: float = 0, experts_score: float | None = None
    ) -> Findings:
        """The findings of the reviews so far.

        The gains that `trials` found are limited to the gap between the entrant's score, less its
        `luck`, and the expert's score. Without `experts_score`, the trials' own figure is used.
        """
        losses = [
            Losses(cause, opponent, total.count, total.turns or (0, 0))
            for (cause, opponent), total in self._losses.items()
        ]
        patterns = [self._pattern(how, total) for how, total in self._patterns.items()]
        mistakes = [self._mistake(kind, total) for kind, total in self._mistakes.items()]
        expert = self._game.expert
        judged = self._judged
        notes = list(self._notes())
        leaks, habits, notes_on_leaks = self._leaks_and_habits(trials, luck, experts_score)
        seeks_blunders = bool(judged and expert and expert.can_prove)
        return Findings(
            id=self._name,
            losses=sorted(losses, key=lambda row: -row.count),
            mistakes=sorted(mistakes, key=lambda each: (-each.cost, -each.lost, -each.count)),
            patterns=sorted(patterns, key=lambda pattern: -pattern.count),
            leaks=leaks,
            habits=habits,
            costliest_moves=costliest_moves(judged, expert) if expert else [],
            won=self._results["won"],
            drawn=self._results["drawn"],
            lost=self._results["lost"],
            sentence=self._summary(),
            losing_moves=losing_moves(judged, expert) if expert else [],
            reviewed=len(judged),
            unreviewed=self._pending,
            were_mistakes_sought=bool(self._game.Detectors.mistakes) or seeks_blunders,
            strengths=_strengths(judged, leaks),
            notes=notes + notes_on_leaks,
            won_together=self._won_together,
            talks=[each for _, each in self._talks.examples],
        )

    def _leaks_and_habits(
        self, trials: Trials | None, luck: float, experts_score: float | None
    ) -> tuple[list[Leak], list[Habit], list[str]]:
        """The entrant's leaks, its habits, and any note that says why no leak is given."""
        expert = self._game.expert
        adviser = expert.adviser if expert and self._judged else None
        if not adviser:
            return costed_leaks(self._judged), [], []
        if not trials:
            note = "Its leaks are not worked out yet; run `rwars-agents explain` for them."
            return [], [], [note]
        ceiling = trials.experts_score if experts_score is None else experts_score
        room = ceiling - (self._total_score / self._results.total() - luck)
        leaks, habits = leaks_and_habits(self._judged, adviser, trials, room)
        notes = []
        if room < LEAST_GAIN:
            notes.append("It scored as much as the expert would, so no change is suggested.")
        elif not leaks:
            notes.append("No single change to its play clearly gained in trials.")
        return leaks, habits, notes

    def _notes(self) -> Iterator[str]:
        game = self._game
        expert = game.expert
        judged = self._judged
        if why := why_no_review(game, self._most_players):
            yield f"There is no review of its moves, since {why}."
        if not expert:
            return
        if self._pending or 0 < len(judged) < self._results.total():
            matches = counted(self._results.total(), "match")
            yield f"The review covers {len(judged):,} of its {matches}."
        if any(review.talk for review in judged):
            yield TALK_IS_LEFT_OUT
        if not (judged and expert.can_prove):
            return
        opinion = "so a cost that is not marked as certain is only the expert's opinion."
        moves = [move for review in judged for move in review.moves]
        if expert.is_rough:
            yield f"The expert is {expert.title}. A good player may know better, {opinion}"
        elif cost_when_in_doubt(moves) < _NEAR_THE_EXPERT:
            yield f"The expert is {expert.title}. This entrant plays at about its level, {opinion}"
        else:
            yield f"The expert is {expert.title}."

    def _summary(self) -> str:
        results = self._results
        if results.keys() == {"unfinished"}:
            return "The match is not finished."
        won = f"Won {results['won']:,}"
        if self._won_together:
            won += f" ({self._won_together:,} together with others)"
        if self._game.has_payoffs:
            equal = f", ranked equal in {results['drawn']:,}" if results["drawn"] else ""
            return f"{self._payoff_in_words()}{won}{equal}, lost {results['lost']:,}."
        endings = [
            f"{count:,} by {ending.replace('_', ' ')}"
            for ending, count in self._draws.most_common()
        ]
        draws = f" ({', '.join(endings)})" if self._draws else ""
        return f"{won}, drew {results['drawn']:,}{draws}, lost {results['lost']:,}."

    def _payoff_in_words(self) -> str:
        """A sentence on the mean payoff, if any. A match that a forfeit ended has no payoff."""
        payoffs = self._payoffs
        if not payoffs:
            return ""
        if self._results.total() == 1:
            return f"Payoff {payoffs[0]:.2f}. "
        mean = f"Mean payoff {fmean(payoffs):.2f}"
        if len(payoffs) < self._results.total():
            return f"{mean}, in the {counted(len(payoffs), 'match')} that had one. "
        return f"{mean}. "

    def _pattern(self, how: str, total: _Total) -> Pattern:
        first, last = total.turns or (0, 0)
        lost = self._results["lost"]
        turns = f"Turn {first}" if first == last else f"Turns {first} to {last}"
        rivals = [f"{name} ({n:,})" for name, n in total.opponents.most_common(_OPPONENTS_NAMED)]
        if len(total.opponents) > _OPPONENTS_NAMED:
            rivals.append("others")
        by = f", to {', '.join(rivals)}" if rivals else ""
        sentence = f"{total.count:,} of {counted(lost, 'loss')}: {how}. {turns}{by}."
        return Pattern(how, total.count, sentence, [each for _, each in total.examples])

    def _mistake(self, kind: str, total: _Total) -> Mistake:
        what = mistake_phrases(self._game)[kind]
        unit = self._game.Detectors.cost_unit
        cost = f" That cost {total.cost:,.0f} {unit}." if total.cost else ""
        sentence = (
            f"{counted(total.count, 'time')}, in {counted(total.matches, 'match')} "
            f"({total.lost:,} lost): {what}.{cost}"
        )
        examples = [each for _, each in total.examples]
        return Mistake(
            kind, total.count, examples, what, total.cost, total.matches, total.lost, sentence
        )


def why_no_review(game: AnyGame, players: int) -> str | None:
    """Why no expert can judge a match of this many players, as a clause, or None if one can."""
    if not game.expert:
        return game.why_no_expert
    if not game.expert.can_judge(players):
        return (
            f"the expert knows matches of up to {game.expert.most_players} players, not {players}"
        )
    return None


def _moves_in_doubt(moves: Sequence[JudgedMove]) -> float:
    """How many moves at even chances these moves amount to.

    Once a match is decided no move costs much, so such a move counts for little.
    """
    # A solver's chances are never in doubt, but a move can still give them all away.
    return sum(max(4 * move.before * (1 - move.before), move.cost) for move in moves)


def cost_when_in_doubt(moves: Sequence[JudgedMove]) -> float:
    """The mean cost of a move at even chances."""
    return sum(move.cost for move in moves) / max(1, _moves_in_doubt(moves))


def _strengths(reviews: Sequence[Review], leaks: Sequence[Leak]) -> list[str]:
    """The situations with no leak in which the entrant is near the expert's level, best first."""
    by_situation: dict[str, list[JudgedMove]] = defaultdict(list)
    for review in reviews:
        for move in review.moves:
            by_situation[move.situation].append(move)
    costs = {
        situation: cost_when_in_doubt(moves)
        for situation, moves in by_situation.items()
        if _moves_in_doubt(moves) >= _LEAST_FOR_PRAISE
        and not any(leak.when.startswith(situation) for leak in leaks)
    }
    return [
        f"{situation}, it chooses about as well as the expert "
        f"({counted(len(by_situation[situation]), 'decision')})."
        for situation in sorted(costs, key=costs.__getitem__)
        if costs[situation] < _NEAR_THE_EXPERT
    ]


def findings_of(
    name: str,
    game: AnyGame,
    reviews: Iterable[Review],
    trials: Trials | None = None,
    luck: float = 0,
    experts_score: float | None = None,
) -> Findings:
    """What one entrant's reviews add up to. `FindingsBuilder.build` explains the last arguments."""
    builder = FindingsBuilder(name, game)
    for review in reviews:
        builder.add(review)
    return builder.build(trials, luck, experts_score)
