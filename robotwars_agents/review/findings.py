"""One entrant's reviews, added up into findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from robotwars_agents.files.text import counted
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.review.leaks import (
    CostlyMove,
    Habit,
    Leak,
    LosingMove,
    costliest_moves,
    habits_of,
    leaks_of,
    losing_moves,
)
from robotwars_agents.review.review import MOST_EXAMPLES, Example, Review, mistake_phrases

_OPPONENTS_NAMED = 3
_LEAST_CHANGE = 0.01
# Rock War's two top levels give away less than this at a decision that could go either way.
_NEAR_THE_EXPERT = 0.02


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
    reviewed: int = field(default=0, kw_only=True)  # the matches that an expert has judged
    unreviewed: int = field(default=0, kw_only=True)  # those that it has yet to
    were_mistakes_sought: bool = field(default=True, kw_only=True)
    notes: list[str] = field(default_factory=list, kw_only=True)  # how far to trust the review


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
        """Prefers each match's first example, and then the matches of most weight."""
        ranked = [(-weight if index == 0 else index, each) for index, each in enumerate(examples)]
        self.examples = sorted(self.examples + ranked, key=lambda pair: pair[0])[:MOST_EXAMPLES]

    def add_loss(self, opponent: str | None, example: Example) -> None:
        turns = [*(self.turns or ()), example.turn]
        self.count, self.turns = self.count + 1, (min(turns), max(turns))
        self.opponents.update([opponent] if opponent else [])
        self.add_examples([example])


class FindingsBuilder:
    """Adds up one entrant's reviews."""

    def __init__(self, name: str, game: AnyGame) -> None:
        self._name, self._game = name, game
        self._results, self._draws = Counter[str](), Counter[str]()
        self._mistakes: dict[str, _Total] = defaultdict(_Total)
        self._patterns: dict[str, _Total] = defaultdict(_Total)
        self._losses: dict[tuple[str, str | None], _Total] = defaultdict(_Total)
        self._judged: list[Review] = []
        self._pending = 0

    def add(self, review: Review) -> None:
        self._results[review.result] += 1
        self._pending += review.is_pending
        if review.is_judged and review.moves:
            self._judged.append(review)
        if review.result == "drawn":
            self._draws[review.ending] += 1
        if review.result == "lost" and review.loss:
            (cause, how, by), example = review.loss
            self._losses[cause, by].add_loss(by, example)
            self._patterns[how].add_loss(by, example)
        for kind, made in review.mistakes.items():
            total = self._mistakes[kind]
            total.count, total.cost = total.count + made.count, total.cost + made.cost
            total.matches, total.lost = total.matches + 1, total.lost + (review.result == "lost")
            total.add_examples(made.examples, made.cost + (review.result == "lost"))

    def build(self) -> Findings:
        losses = [
            Losses(cause, opponent, total.count, total.turns or (0, 0))
            for (cause, opponent), total in self._losses.items()
        ]
        patterns = [self._pattern(*each) for each in self._patterns.items()]
        mistakes = [self._mistake(*each) for each in self._mistakes.items()]
        expert, judged = self._game.expert, self._judged
        return Findings(
            id=self._name,
            losses=sorted(losses, key=lambda row: -row.count),
            mistakes=sorted(mistakes, key=lambda each: (-each.cost, -each.lost, -each.count)),
            patterns=sorted(patterns, key=lambda pattern: -pattern.count),
            leaks=leaks_of(judged, expert) if expert else [],
            habits=habits_of(judged),
            costliest_moves=costliest_moves(judged, expert) if expert else [],
            won=self._results["won"],
            drawn=self._results["drawn"],
            lost=self._results["lost"],
            sentence=self._summary(),
            losing_moves=losing_moves(judged, expert) if expert else [],
            reviewed=len(judged),
            unreviewed=self._pending,
            were_mistakes_sought=bool(
                self._game.Detectors.mistakes or (judged and expert and expert.can_prove)
            ),
            notes=list(self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        game, expert, judged = self._game, self._game.expert, self._judged
        if not expert:
            if game.source:
                yield f"No move was judged, since {game.why_no_expert}."
            return
        if self._pending:
            matches = counted(len(judged) + self._pending, "match")
            yield f"Reviewed: {len(judged):,} of its {matches}."
        if not (judged and expert.can_prove):
            return
        opinion = "so a cost that is not marked as certain is only the expert's opinion."
        if expert.is_rough:
            yield f"The expert is {expert.title}. A good player may know better, {opinion}"
        elif _cost_when_in_doubt(judged) < _NEAR_THE_EXPERT:
            yield f"The expert is {expert.title}. This entrant plays at about its level, {opinion}"
        else:
            yield f"The expert is {expert.title}."

    def _summary(self) -> str:
        results = self._results
        if results.keys() == {"unfinished"}:
            return "The match is not finished."
        endings = (f"{n:,} by {e.replace('_', ' ')}" for e, n in self._draws.most_common())
        draws = f" ({', '.join(endings)})" if self._draws else ""
        return (
            f"Won {results['won']:,}, drew {results['drawn']:,}{draws}, lost {results['lost']:,}."
        )

    def _pattern(self, how: str, total: _Total) -> Pattern:
        (first, last), lost = total.turns or (0, 0), self._results["lost"]
        turns = f"Turn {first}" if first == last else f"Turns {first} to {last}"
        rivals = [f"{name} ({n:,})" for name, n in total.opponents.most_common(_OPPONENTS_NAMED)]
        rivals += ["others"] * (len(total.opponents) > _OPPONENTS_NAMED)
        by = f", to {', '.join(rivals)}" if rivals else ""
        sentence = f"{total.count:,} of {counted(lost, 'loss')}: {how}. {turns}{by}."
        return Pattern(how, total.count, sentence, [each for _, each in total.examples])

    def _mistake(self, kind: str, total: _Total) -> Mistake:
        what, unit = mistake_phrases(self._game)[kind], self._game.Detectors.cost_unit
        cost = f" That cost {total.cost:,.0f} {unit}." if total.cost else ""
        sentence = (
            f"{counted(total.count, 'time')}, in {counted(total.matches, 'match')} "
            f"({total.lost:,} lost): {what}.{cost}"
        )
        examples = [each for _, each in total.examples]
        return Mistake(
            kind, total.count, examples, what, total.cost, total.matches, total.lost, sentence
        )


def _cost_when_in_doubt(reviews: Sequence[Review]) -> float:
    """The mean cost of a move at even chances. Once a match is decided, no move costs much."""
    moves = [move for review in reviews for move in review.moves]
    # A solver's chances are never in doubt, but a move can still give them all away.
    doubt = sum(max(4 * move.before * (1 - move.before), move.cost) for move in moves)
    return sum(move.cost for move in moves) / max(1, doubt)


@dataclass(frozen=True)
class Change:
    """What a leak cost A and B, or how often they made one mistake or lost in one way."""

    of: Literal["leak", "mistake", "loss"]
    what: str
    a: float
    b: float
    sentence: str


def changes(a: Findings, b: Findings) -> list[Change]:
    """All that differs: leaks, mistakes and then losses, each with the largest change first."""
    mistakes = [{each.what: each.count for each in side.mistakes} for side in (a, b)]
    losses = [{each.how: each.count for each in side.patterns} for side in (a, b)]
    return _changed_leaks(a, b) + _changed("mistake", *mistakes) + _changed("loss", *losses)


def _changed_leaks(a: Findings, b: Findings) -> list[Change]:
    before, after = ({leak.what: leak.cost for leak in side.leaks} for side in (a, b))
    found = []
    for what in before | after:
        old, new = before.get(what, 0), after.get(what, 0)
        if abs(gain := old - new) >= _LEAST_CHANGE:
            side = "B" if gain > 0 else "A"
            sentence = (
                f"Worth {abs(gain):.2f} of the gap to {side}, as it costs A {old:z.2f} a match and "
                f"B {new:z.2f}: {what[0].lower()}{what[1:]}."
            )
            found.append(Change("leak", what, old, new, sentence))
    return sorted(found, key=lambda change: -abs(change.b - change.a))


def _changed(of: Literal["mistake", "loss"], a: dict[str, int], b: dict[str, int]) -> list[Change]:
    found, noun = [], "mistakes" if of == "mistake" else "losses"
    for what in a | b:
        if (before := a.get(what, 0)) != (after := b.get(what, 0)):
            way = "Fewer" if after < before else "More"
            sentence = f"{way} {noun}, from {before:,} to {after:,}: {what}."
            found.append(Change(of, what, before, after, sentence))
    return sorted(found, key=lambda change: -abs(change.b - change.a))


def findings_of(name: str, game: AnyGame, reviews: Iterable[Review]) -> Findings:
    """What one entrant's reviews add up to."""
    builder = FindingsBuilder(name, game)
    for review in reviews:
        builder.add(review)
    return builder.build()
