"""Words the result of an evaluation or a comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isclose

from robotwars_agents.errors import command
from robotwars_agents.experiment.planning.suite import HARD_SUITE
from robotwars_agents.experiment.scoring.baseline import AgainstBaseline
from robotwars_agents.experiment.scoring.caveats import knows_too_much
from robotwars_agents.experiment.scoring.comparison import Comparison, Pair
from robotwars_agents.experiment.scoring.leaderboard import Effect, Evaluation, Sweep
from robotwars_agents.experiment.scoring.league import League
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.storing.folder import NEWER_RUN
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.players.grid import WARRIOR, short_name
from robotwars_agents.report.blocks import (
    EVERYWHERE,
    SCREENS,
    Block,
    Cell,
    Headline,
    Item,
    Items,
    Medium,
    Note,
    Report,
    Section,
    Table,
    cells,
    number,
    span,
)
from robotwars_agents.report.wording import ladder, puzzles
from robotwars_agents.report.wording import scorecards as tables
from robotwars_agents.report.wording.findings import what_changed, why_they_lost
from robotwars_agents.report.wording.match import conditions, stop_note
from robotwars_agents.report.wording.ties import ties_among
from robotwars_agents.review.findings import TALK_IS_LEFT_OUT, why_no_review
from robotwars_agents.review.review import Example

_MOST_NAMED = 3  # More leaders than this are only counted.
_NOT_FOR_AGENTS = SCREENS | Medium.MARKDOWN
_RAW = "These scores are raw: no luck is taken out."
_ABOUT_PAYOFFS = "Each score is a mean payoff, from 0 to 1, as the game itself gives it."
_ABOUT_PUZZLES = "Puzzles show what a player gets wrong. They do not say who wins more matches."


def experiment_report(result: Evaluation | Comparison, game: AnyGame) -> Report:
    """An evaluation's or a comparison's report."""
    if isinstance(result, Comparison):
        cards: Sequence[Scorecard] = [result.a, result.b]
        answer = _verdict(result)
        evidence = _comparison_evidence(result, game)
    else:
        cards = result.leaderboard
        answer = _evaluation_answer(result)
        evidence = _evaluation_evidence(result, game)
    if result.too_lucky:
        answer = _in_doubt(answer, result.too_lucky)
    notes = _notes(result, cards, game)
    nothing = Headline("Nothing has been scored yet.", media=Medium.PAGE)
    return Report(
        answer=[*stop_note(result), *(answer if result.matches else [nothing])],
        evidence=list(evidence) if result.matches else [],
        notes=notes,
        is_answer_first=isinstance(result, Evaluation) and result.sweep is not None,
        title=f"{game.title} {'comparison' if isinstance(result, Comparison) else 'evaluation'}",
        conditions=[conditions(game, result.seed), totals_in_words(result)],
        out=result.out or "",
    )


def totals_in_words(result: Summary | League) -> str:
    """How much was played, and what that took."""
    spend = f", {counted(result.calls, 'call')}, cost {dollars(result.cost_usd)}"
    return f"{counted(result.matches, 'match')} scored{spend if result.calls else ''}."


def _notes(
    result: Evaluation | Comparison, cards: Sequence[Scorecard], game: AnyGame
) -> list[Note]:
    gates = [f"Gate not met: {gate}." for gate in result.failed_gates]
    notes = [
        Note(_luck(cards, game) if result.matches else [], media=EVERYWHERE),
        Note(out_of_range(cards), media=EVERYWHERE),
        Note([_ABOUT_PAYOFFS] if game.has_payoffs else [], media=EVERYWHERE),
        Note(gates, media=Medium.PAGE | Medium.MARKDOWN),  # A command gives them as errors.
        Note(list(_models(cards)), media=Medium.TERMINAL),
        Note(result.notes, media=EVERYWHERE),
        Note(_not_reviewed(result, game), media=Medium.TERMINAL),
        Note(_talk_left_out(result), media=Medium.TERMINAL),  # A page has it with the findings.
        Note([*reuse_in_words(result), *_not_scored(result)], media=_NOT_FOR_AGENTS),
    ]
    if result.out:
        where = f"Records, results.csv and summary.json are in {result.out}"
        notes.append(Note([where], media=Medium.TERMINAL))
    notes.append(Note(_other_suite(result), media=Medium.TERMINAL))
    return notes


def _in_doubt(answer: Iterator[Block], too_lucky: list[str]) -> Iterator[Block]:
    """The answer, under a headline that says who may have cheated."""
    for block in answer:
        if isinstance(block, Headline):
            yield Headline(doubt_in_words(too_lucky), [block.text, *block.details])
        else:
            yield block


def doubt_in_words(too_lucky: Sequence[str]) -> str:
    """Why a result with these entrants in it is not to be trusted."""
    return f"{'; '.join(map(knows_too_much, too_lucky))}, so do not trust this result."


def _luck(cards: Sequence[Scorecard], game: AnyGame) -> list[str]:
    if not any(card.luck for card in cards):
        return [_RAW] if game.name == DEFAULT_GAME and not cards[0].skills else []
    played = "A raw score includes that luck."
    if len(cards) <= 2:
        raw_scores = [f"{card.id} scored {number(card.raw_score)}" for card in cards]
        played = f"With that luck left in, {listed(raw_scores)}."
    return [
        "Scores leave out the luck of the dice and of guessing where a rival is, which is as often "
        f"good as bad. {played}"
    ]


def _models(cards: Sequence[Scorecard]) -> Iterator[str]:
    by_model: dict[str, list[Scorecard]] = defaultdict(list)
    for card in cards:
        if card.model:
            by_model[card.model].append(card)
    for model, its_cards in by_model.items():
        names = dict.fromkeys(card.factors.get(WARRIOR, card.id) for card in its_cards)
        costs = [card.cost_per_match for card in its_cards]
        mean = None if None in costs else sum(filter(None, costs)) / len(costs)
        cost = "is not known" if mean is None else f"was {dollars(mean)}"
        if all(short_name(model) in name for name in names):  # Their names say what played.
            yield f"The cost of a match on {model} {cost}."
        else:
            yield f"{listed(names)} played on {model}. The cost of a match {cost}."


def _other_suite(result: Evaluation | Comparison) -> list[str]:
    if not isinstance(result, Evaluation) or result.suite != HARD_SUITE or result.sweep:
        return []
    if len(result.leaderboard) < 2 or result.status != "finished":
        return []
    return [
        "Each was scored apart. To have them play each other, give the same entrants to: "
        "rwars-agents eval tournament"
    ]


def _not_reviewed(result: Summary, game: AnyGame) -> list[str]:
    if why := why_no_review(game, result.balance.most_players):
        return [f"There is no review of the moves, since {why}."]
    if not any(each.unreviewed for each in result.findings):
        return []
    more = f"; for more: {command('explain', result.out)}" if result.out else "."
    return [f"Move costs and leaks are from only some of the matches{more}"]


def _talk_left_out(result: Summary) -> list[str]:
    has_talk = any(TALK_IS_LEFT_OUT in findings.notes for findings in result.findings)
    return [TALK_IS_LEFT_OUT] if has_talk else []


def reuse_in_words(result: Summary) -> Iterator[str]:
    """A sentence on the matches that came from a cache, if any did."""
    reused = result.reused
    if reused.matches:
        saved = counted(reused.calls, "call")
        if reused.cost_usd:
            saved += f" and {dollars(reused.cost_usd)}"
        yield f"Reused from the cache: {counted(reused.matches, 'match')}, which saved {saved}."


def out_of_range(cards: Iterable[Scorecard]) -> list[str]:
    """The reason for a score below 0 or above 1, if there is one."""
    if all(0 <= round(card.score or 0, 2) <= 1 for card in cards):
        return []
    return ["With luck taken out, a score from only a few matches can fall outside 0 to 1."]


def _not_scored(result: Summary) -> Iterator[str]:
    if result.unscored and result.status == "finished":
        yield f"{counted(result.unscored, 'more match')} began, but the verdict came first."
    elif result.unscored:
        yield (
            f"{counted(result.unscored, 'more match')} had begun. A match is scored once its round "
            "and all the earlier ones have finished."
        )


def _evaluation_answer(result: Evaluation) -> Iterator[Block]:
    cards = result.leaderboard
    if result.format == "ladder":
        yield ladder.headline(cards, is_final=not result.reason)
        return
    contenders = sum(card.ranks[0] == 1 for card in cards)
    if result.sweep:
        answer, *details = _sweep_answer(result.sweep, cards)
    else:
        answer = _leaders(cards, is_sure=contenders == 1 and not result.reason)
        details = []
    details += ties_among(cards)
    if cards[0].skills:
        details.append(_ABOUT_PUZZLES)
    yield Headline(f"So far: {answer}" if result.reason else answer, details, media=_NOT_FOR_AGENTS)
    if len(cards) == 1:
        score = f"{number(cards[0].score)} (95% interval {span(cards[0].interval)})"
        over = counted(cards[0].matches, "puzzle" if cards[0].skills else "match")
        yield Note([f"Score {score} over {over}."], media=Medium.PAGE | Medium.AGENT)
    yield _ranking_remarks(result)
    yield Note(against_baseline(result), media=EVERYWHERE)


def _ranking_remarks(result: Evaluation) -> Note:
    cards = result.leaderboard
    remarks = []
    if any(card.ranks[0] != card.ranks[1] for card in cards) and not cards[0].skills:
        remarks.append("A range of ranks holds every place that these matches leave open.")
    for cycle in result.cycles:
        circle = " beats ".join([*cycle.players, cycle.players[0]])
        remarks.append(f"Cycle: {circle}{'' if cycle.certain else ', though that may be chance'}.")
    return Note(remarks)


def against_baseline(result: Evaluation) -> list[str]:
    """A sentence on each entrant that the baseline has too."""
    said = {"a": "worse", "b": "better", "equivalent": "equivalent", "inconclusive": "inconclusive"}
    if result.status == "stopped":
        said["inconclusive"] = "no verdict yet"
    return [
        f"{test.id} against its baseline: {said[test.verdict]}, {_difference(test)}."
        for test in result.baseline
    ]


def _tied_with(one: Scorecard, cards: Sequence[Scorecard]) -> list[Scorecard]:
    return [card for card in cards if isclose(card.score or 0, one.score or 0, abs_tol=1e-9)]


def _leaders(cards: Sequence[Scorecard], *, is_sure: bool) -> str:
    best = cards[0]
    leaders = [card.id for card in _tied_with(best, cards)]
    is_a_tie = len(leaders) > 1
    who = listed(leaders)
    if len(leaders) > _MOST_NAMED:
        who = f"{len(leaders)} entrants"
    if best.skills:
        right = f"{best.wins:,} of {counted(best.matches, 'puzzle')} right"
        return f"{who} {'each get' if is_a_tie else 'gets'} {right}."
    if is_a_tie:
        return f"{who} tie at {number(best.score)}."
    if len(cards) == 1:
        return f"{who} scores {number(best.score)}."
    return f"{who} is the best." if is_sure else f"{who} scores highest."


def _sweep_answer(sweep: Sweep, cards: Sequence[Scorecard]) -> list[str]:
    def described(name: str) -> str:
        card = next(card for card in cards if card.id == name)
        cost = f", at {dollars(card.cost_per_match)} a match" if card.cost_per_match else ""
        return f"{card.id}, scoring {number(card.score)} ({span(card.interval)}){cost}."

    warriors = [card for card in cards if card.model]
    best = f"Best: {described(sweep.best)}"
    if len(_tied_with(warriors[0], warriors)) > 1:
        best = _leaders(warriors, is_sure=False)
    if sweep.best_value:
        cheapest = next(card for card in cards if card.id == sweep.best_value)
        tied = _tied_with(cheapest, warriors)
        equals = [card for card in tied if card.cost_per_match == cheapest.cost_per_match]
        said = _leaders(equals, is_sure=False) if len(equals) > 1 else described(sweep.best_value)
        return [best, f"Best for the money, the cheapest within {sweep.margin:g} of that: {said}"]
    is_free = all(card.cost_usd == 0 for card in cards)
    why = "every one is free" if is_free else "a price is not known"
    return [best, f"There is no best for the money, since {why}."]


def _verdict(result: Comparison) -> Iterator[Block]:
    a, b = result.a.id.removeprefix("A: "), result.b.id.removeprefix("B: ")
    said = {
        "a": f"A ({a}) is better.",
        "b": f"B ({b}) is better.",
        "equivalent": f"A and B are equivalent, to within {result.margin:g}.",
        "inconclusive": "inconclusive.",
    }
    details = [f"B minus A is {_difference(result)}."]
    details += (ladder.level_in_words(side) for side in (result.a, result.b) if side.rungs)
    if more := result.pairs_to_go:
        details.append(f"If later pairs are like these, a verdict needs about {more:,} more.")
    if result.status == "stopped":
        headline = "No verdict yet."
    elif NEWER_RUN in result.notes:
        headline = f"Last finished result: {said[result.verdict]}"
    else:
        headline = f"Verdict: {said[result.verdict]}"
    yield Headline(headline, details)
    if result.status == "finished" and result.verdict == "inconclusive" and not result.pairs_to_go:
        advice = "No affordable number of pairs would settle it; widen --margin."
        if result.a.skills:
            advice = "These puzzles cannot settle it; add more, or widen --margin."
        yield Note([advice], media=_NOT_FOR_AGENTS)
    yield Note([_ABOUT_PUZZLES] if result.a.skills else [], media=EVERYWHERE)


def _difference(test: Comparison | AgainstBaseline) -> str:
    interval = f"95% interval {span(test.interval, '+.3f')}"
    return f"{test.difference:+.3f} after {counted(test.pairs, 'pair')} ({interval})"


def _evaluation_evidence(result: Evaluation, game: AnyGame) -> Iterator[Block]:
    cards = result.leaderboard
    sweep = result.sweep
    if result.format == "ladder":
        yield from ladder.levels(cards)
    else:
        yield from tables.scores(cards, result.references, game)
    # With one factor, the effects would only repeat the leaderboard.
    if sweep and len({effect.factor for effect in sweep.effects}) > 1:
        yield _effects(sweep.effects)
    if cards[0].skills:
        yield puzzles.puzzle_accuracy(cards)
        yield from puzzles.wrong_answers(cards)
        return
    by_name = {findings.id: findings for findings in result.findings}
    findings = [by_name[card.id] for card in cards]
    yield from why_they_lost(findings, result.out, unfolded=0 if sweep else 2)
    yield tables.matchups(cards, game)
    if result.format != "ladder":  # There, scores are against different rungs.
        yield tables.score_against_cost(cards)
    wide = [tables.side_by_side(cards, game), *tables.faithfulness(cards, game)]
    if sweep:
        yield from (replace(table, media=Medium.PAGE) for table in wide)
        yield from tables.style_by_row(cards, game)
    else:
        yield from wide
    yield _balance(result)


def _comparison_evidence(result: Comparison, game: AnyGame) -> Iterator[Block]:
    cards = [result.a, result.b]
    yield from tables.scores(cards, result.references, game)
    if result.a.skills:
        yield puzzles.puzzle_accuracy(cards)
        yield from puzzles.wrong_answers(cards)
        return
    if result.widest_pairs:
        yield from _widest_pairs(result.widest_pairs)
    for medium, most in (Medium.TERMINAL, 2), (Medium.AGENT, 2), (Medium.PAGE, 5):
        yield from what_changed(result.changes, medium, most)
    yield from why_they_lost(result.findings, result.out, unfolded=2)
    yield tables.matchups(cards, game)
    yield tables.score_against_cost(cards)
    yield tables.side_by_side(cards, game, with_change=True)
    yield from tables.faithfulness(cards, game)
    yield _balance(result)


def _effects(effects: Sequence[Effect]) -> Table:
    rows = []
    for each in effects:
        is_clear = each.interval[0] > 0 or each.interval[1] < 0
        size = Cell(number(each.difference, "+z.2f"), "strong" if is_clear else "")
        interval = Cell(span(each.interval, "+z.2f"))
        rows.append([*cells(each.factor, each.level, each.against), size, interval])
    return Table(
        "What each factor does",
        cells("Factor", "Level", "Against", "Effect", "95% interval"),
        rows,
        text_columns=3,
        note="The change in score when only that factor changes.",
        media=_NOT_FOR_AGENTS,
    )


def _widest_pairs(pairs: Sequence[Pair]) -> Iterator[Block]:
    items = []
    for pair in pairs:
        a, b = pair.scores
        rivals = ", ".join(pair.opponents)
        text = f"Pair {pair.pair}, against {rivals}: A scored {a:z.2f}, and B {b:z.2f}"
        examples = [Example(folder, 0, 0, "", "") for folder in pair.folders if folder]
        items.append(Item(text, examples, link_texts=["Open A's", "Open B's"]))
    yield Section("The pairs that differed most", [Items("", items)])


def _balance(result: Summary) -> Section:
    balance = result.balance
    lines = [
        f"Seat {name} scores {seat.score:.3f} (95% interval {span(seat.interval, '.3f')}), "
        f"and won {seat.wins:,}."
        for name, seat in balance.seats.items()
    ]
    endings = (
        f"{name.replace('_', ' ').replace('-', ' ')} {count / result.matches:.1%}"
        for name, count in balance.endings.items()
    )
    lines.append(f"A match takes {balance.turns:.1f} turns and {balance.decisions:.1f} decisions.")
    lines.append(f"Endings: {', '.join(endings)}.")
    return Section("The game", [Note(lines)], is_half=True)
