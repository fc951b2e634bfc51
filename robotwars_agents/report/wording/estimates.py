"""Words what a run is likely to take: in a dry run, and before the first call of a real one."""

from collections.abc import Callable, Iterator, Sequence

from robotwars_agents.errors import option
from robotwars_agents.experiment.estimating.budget import Budget
from robotwars_agents.experiment.estimating.estimate import Estimate, Likely, Purchase
from robotwars_agents.experiment.estimating.forecast import Forecast, Range
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.models.limits import DEFAULT_CAP
from robotwars_agents.report.blocks import Block, Headline, Item, Items, Note, Report, Table, cells
from robotwars_agents.report.wording.scorecards import cost_in_words

_USEFUL_BOUND = 10  # With no cap, a bound is shown if it is within this many times what is likely.
_MEASURES = {"score": "A score", "level": "A level", "difference": "B minus A"}


def estimate_report(estimate: Estimate) -> Report:
    """What is likely, from the pilot if there was one, and then what the caps buy."""
    blocks: list[Block] = []
    if estimate.pilot:
        blocks += _forecast(estimate.pilot)
    elif estimate.likely.calls:
        change = "Reasoning counts in a reply's tokens; --reply-tokens N sets another size."
        blocks += [*_likely(estimate.likely), Note([change, *estimate.notes])]
    elif estimate.matches:
        blocks.append(Headline(f"{counted(estimate.matches, 'match')} to play, with no call."))
    else:
        blocks.append(Headline("There is nothing left to play."))
    blocks.append(Note(list(_upper_bound(estimate))))
    if estimate.buys and estimate.matches:
        blocks += _what_the_caps_buy(estimate)
    return Report(blocks)


def _upper_bound(estimate: Estimate) -> Iterator[str]:
    """The most that the run could take, if that is low enough to be of use."""
    if not estimate.is_bound:
        yield "There is no upper bound, since an agent may make any number of calls for a reply."
        if not estimate.pilot:
            yield "The figures above count one call for each; --pilot N measures how many."
        return
    most = counted(estimate.calls, "call")
    if estimate.cost_usd:
        most += f" and {dollars(estimate.cost_usd)}"
        is_useful = _is_useful(estimate.cost_usd, estimate.likely.cost_usd, estimate.max_cost)
    else:
        is_useful = _is_useful(estimate.calls, estimate.likely.calls, estimate.max_calls)
    if is_useful:
        what = "the rest" if estimate.pilot else "it"
        yield f"At most, if every match and reply is as long as it may be, {what} takes {most}."


def _is_useful(bound: float, likely: float | None, cap: float | None) -> bool:
    """Whether a bound says more than the cap does, or with no cap is near what is likely."""
    if not bound:
        return False
    if cap is not None:
        return bound <= cap
    return bound <= _USEFUL_BOUND * (likely or 0)


def _what_the_caps_buy(estimate: Estimate) -> Iterator[Block]:
    buys = estimate.buys
    caps = []
    if estimate.max_cost is not None and any(each.cost_usd for each in estimate.likely.models):
        caps.append(f"${estimate.max_cost:g}")
    if estimate.max_calls is not None and estimate.likely.calls:
        caps.append(counted(estimate.max_calls, "call"))
    cap = f"The cap of {' and '.join(caps)}"
    is_whole = all(each.matches == each.scheduled for each in buys)
    if len(buys) == 1:
        [only] = buys
        lead = "It plays"
        if caps:
            lead = f"{cap} pays for" if is_whole else f"{cap} buys about"
        yield Headline(f"{lead} {_matches_bought(only)}.", list(_interval_to_expect(only)))
    else:
        lead = "It plays these matches:"
        if caps and is_whole:
            lead = f"{cap} pays for every match:"
        elif caps:
            lead = f"{cap} is shared among the suites, and buys about this much:"
        yield Headline(lead)
        yield _purchases_table(buys)
    unpriced = [each.model for each in estimate.likely.models if each.cost_usd is None]
    if unpriced and estimate.max_cost is not None:
        lines = [
            f"That leaves out the cost of {listed(unpriced)}, for which no price is known.",
            f"With {option('max_cost')}, a run is refused or stopped unless its cost can be known.",
        ]
        yield Note(lines)


def _matches_bought(bought: Purchase) -> str:
    noun = "pair" if bought.measure == "difference" else "match"
    each = "" if bought.measure == "difference" else " for each entrant"
    scheduled = counted(bought.scheduled, noun)
    if bought.matches < bought.scheduled:
        return f"{bought.matches:,} of the {scheduled}{each}"
    return f"up to {scheduled}" if bought.measure == "difference" else f"{scheduled}{each}"


def _interval_to_expect(bought: Purchase) -> Iterator[str]:
    if bought.half_width is None or (bought.measure == "difference" and bought.half_width >= 1):
        yield "That is too few to show anything."
        return
    measure = _MEASURES[bought.measure]
    yield f"{measure} will then have a 95% interval of about {_half_width(bought)}."


def _purchases_table(buys: Sequence[Purchase]) -> Table:
    rows = []
    for each in buys:
        interval = _half_width(each) if each.matches else "no result"
        rows.append(cells(each.suite, f"{each.matches:,} of {each.scheduled:,}", interval))
    return Table("What it buys", cells("Suite", "Matches each", "95% interval to expect"), rows)


def _half_width(bought: Purchase) -> str:
    width = bought.half_width or 0
    if bought.measure == "level":
        return f"\u00b1 {width:.1f} levels"
    return f"\u00b1 {width:.2f}" if width >= 0.01 else f"\u00b1 {width:.3f}"


def budget_in_words(budget: Budget) -> str:
    """What a run is told before its first call."""
    limits = budget.limits
    sentences = []
    if likely := budget.likely:
        more = f" more, after {dollars(budget.spent.cost)} so far" if budget.spent.cost else ""
        at_least = "at least " if budget.unpriced else ""
        sentences.append(f"Likely cost: {at_least}{dollars(likely.cost)}{more}.")
    if limits.has_default_cap:
        sentences.append(
            f"The cap is ${DEFAULT_CAP:g}, by default; {option('max_cost')} sets another."
        )
    elif limits.max_cost is not None:
        sentences.append(f"The cap is ${limits.max_cost:g}.")
    else:
        sentences.append("There is no cap in dollars.")
    if likely and limits.cap_reached(budget.spent + likely):
        sentences.append("It is likely to stop early, and can then be resumed.")
    if budget.unpriced and limits.cost_cap is not None:
        sentences.append(
            f"No price is known in advance for {', '.join(budget.unpriced)}, so the cap counts "
            f"only the costs that come with replies; {option('max_calls')} covers every call."
        )
    return " ".join(sentences)


def _likely(likely: Likely) -> Iterator[Block]:
    calls = counted(likely.calls, "call")
    hours = _hours(likely.hours)
    yield Headline(f"Likely: {calls}, {cost_in_words(likely.cost_usd)} and {hours} hours.")
    rows = [
        cells(
            each.model,
            f"{each.reply_tokens:,}",
            f"{each.calls:,}",
            dollars(each.cost_usd),
            _hours(each.hours),
        )
        for each in likely.models
    ]
    yield Table("By model", cells("Model", "Tokens a reply", "Calls", "Cost", "Hours"), rows)


def _forecast(pilot: Forecast) -> Iterator[Block]:
    whole = "{:,.0f}".format
    ranges = [
        _range(pilot.calls, whole, " calls in all"),
        _range(pilot.cost_usd, dollars, " in all"),
        _range(pilot.minutes, "{:,.1f}".format, " more minutes"),
    ]
    title = f"From a pilot of {counted(pilot.matches, 'match')}, expect:"
    yield Items(title, list(map(Item, ranges)))
    if pairs := pilot.pairs:
        cost = ""
        if pilot.cost_usd:
            cost = f", at {dollars(pilot.cost_usd.expected / pairs.expected)} each"
        yield Note([f"The verdict may take {_range(pairs, whole, ' pairs')}{cost}."])
    if len(pilot.models) > 1:
        rows = [
            cells(each.model, _range(each.calls, whole), _range(each.cost_usd, dollars))
            for each in pilot.models
        ]
        yield Table("By model", cells("Model", "Calls", "Cost"), rows)


def _range(figure: Range | None, show: Callable[[float], str], unit: str = "") -> str:
    if not figure:
        return "an unknown cost"
    return f"{show(figure.expected)}{unit} ({show(figure.low)} to {show(figure.high)})"


def _hours(hours: float) -> str:
    return f"{hours:,.1f}" if hours >= 1 else f"{max(hours, 0.01):.2f}"
