"""Words how entrants did on puzzles."""

from collections.abc import Iterator, Sequence

from robotwars_agents.experiment.scoring.scorecard import Scorecard, Skill, WrongAnswer
from robotwars_agents.report.blocks import (
    SCREENS,
    Block,
    Cell,
    Item,
    Items,
    Medium,
    Section,
    Table,
    cells,
    number,
    span,
)
from robotwars_agents.report.wording.scorecards import named
from robotwars_agents.review.review import Example

_ENTRANTS_ACROSS = 3  # in one table on a terminal
_WRONG_ON_A_TERMINAL = 6
_WRONG_UNFOLDED = 24  # A page folds a longer list of wrong answers away.


def puzzle_accuracy(cards: Sequence[Scorecard]) -> Table:
    """Each entrant's share of right answers, by skill."""

    def accuracy(card: Scorecard, of: Skill | Scorecard) -> Cell:
        return Cell(f"{number(of.score)} ({span(of.interval)})", entrant=card.id, share=of.score)

    rows = []
    for name, skill in cards[0].skills.items():
        by_entrant = [accuracy(card, card.skills[name]) for card in cards]
        rows.append([Cell(name), Cell(f"{skill.puzzles:,}"), *by_entrant])
    overall = [accuracy(card, card) for card in cards]
    rows.append([Cell("All", "strong"), Cell(f"{cards[0].matches:,}"), *overall])
    invalid_rates = [number(card.invalid_rate, ".0%") for card in cards]
    rows.append(cells("Invalid replies", "", *invalid_rates))
    return Table(
        "Accuracy by skill",
        [*cells("Accuracy (95% interval)", "Puzzles"), *map(named, cards)],
        rows,
        text_columns=2,
        look="bars",
        across=_ENTRANTS_ACROSS,
        media=SCREENS | Medium.AGENT,
    )


def wrong_answers(cards: Sequence[Scorecard]) -> Iterator[Block]:
    """Each wrong answer beside the right ones. A terminal and an agent get only the first few."""
    folds: list[Block] = []
    for card in cards:
        if not card.wrong_answers:
            continue
        items = list(map(_wrong_answer, card.wrong_answers))
        count = f"got {len(items):,} of {card.matches:,} wrong"
        is_open = len(items) <= _WRONG_UNFOLDED
        folds.append(Section(card.id, [Items("", items)], count, card.id, is_open))
        first = items[:_WRONG_ON_A_TERMINAL]
        if len(first) < len(items):
            first.append(Item("summary.json and view list them all."))
        yield Items(f"{card.id} {count}", first, media=Medium.TERMINAL | Medium.AGENT)
    if folds:
        yield Section("Wrong answers", folds, media=Medium.PAGE)


def _wrong_answer(wrong: WrongAnswer) -> Item:
    example = Example(wrong.match, 0, wrong.step, wrong.player, wrong.answer)
    text = f"{wrong.puzzle}: {wrong.answer}. Right: {wrong.right}. {wrong.why}"
    return Item(text.rstrip(), [example], link_texts=["Open"])
