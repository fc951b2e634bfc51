"""Words what a run is likely to take: in a dry run, and before the first call of a real one."""

from collections.abc import Callable, Iterator

from robotwars_agents.errors import option
from robotwars_agents.experiment.estimating.budget import Budget
from robotwars_agents.experiment.estimating.estimate import Estimate, Likely
from robotwars_agents.experiment.estimating.forecast import Forecast, Range
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.models.limits import DEFAULT_CAP
from robotwars_agents.report.blocks import Block, Headline, Item, Items, Note, Report, Table, cells
from robotwars_agents.report.wording.scorecards import cost_in_words


def estimate_report(estimate: Estimate) -> Report:
    """What is likely, from the pilot if there was one, and then the upper bound."""
    blocks: list[Block] = []
    if estimate.pilot:
        blocks += _forecast(estimate.pilot)
    elif estimate.likely.calls:
        change = "Reasoning counts in a reply's tokens; --reply-tokens N sets another size."
        blocks += [*_likely(estimate.likely), Note([change, *estimate.notes])]
    if not estimate.is_bound:
        lines = [
            "There is no upper bound, since an agent may make any number of calls for a reply."
        ]
        if not estimate.pilot:
            lines.append("The figures above count one; --pilot N measures it.")
        return Report([*blocks, Note(lines)])
    tokens_out = estimate.output_tokens
    output = "an unknown number of" if tokens_out is None else f"{tokens_out:,}"
    lead = "The rest, at most" if estimate.pilot else "At most"
    most = (
        f"{lead}: "
        f"{counted(estimate.matches, 'match')}, {counted(estimate.calls, 'call')}, "
        f"{estimate.input_tokens:,} tokens in and {output} tokens out. "
        f"Cost at most: {dollars(estimate.cost_usd)}."
    )
    blocks.append(Note([most, "That is if every match and every reply is as long as it may be."]))
    return Report(blocks)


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
