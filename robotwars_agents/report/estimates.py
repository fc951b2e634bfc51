"""A dry run on the terminal."""

from collections.abc import Callable, Iterator

from rich.console import Group, RenderableType

from robotwars_agents.experiment.estimate import Estimate, Likely
from robotwars_agents.experiment.forecast import Forecast, Range
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.report.formatting import plain, table


def estimate_sections(estimate: Estimate) -> Iterator[RenderableType]:
    """What is likely, from the pilot if there was one, and then the upper bound."""
    if estimate.pilot:
        yield from _forecast(estimate.pilot)
    elif estimate.likely.calls:
        yield from _likely(estimate.likely)
        change = "Reasoning counts in a reply's tokens; --reply-tokens N sets another size."
        yield Group(*map(plain, [change, *estimate.notes]))
    tokens_out = estimate.output_tokens
    output = "an unknown number of" if tokens_out is None else f"{tokens_out:,}"
    yield Group(
        plain(
            f"{'The rest, at' if estimate.pilot else 'At'} most: "
            f"{counted(estimate.matches, 'match')}, {counted(estimate.calls, 'call')}, "
            f"{estimate.input_tokens:,} tokens in and {output} tokens out. "
            f"Cost at most: {dollars(estimate.cost_usd)}."
        ),
        plain("That is if every match and every reply is as long as it may be."),
    )


def _likely(likely: Likely) -> Iterator[RenderableType]:
    calls, hours = counted(likely.calls, "call"), _hours(likely.hours)
    cost = "an unknown cost" if likely.cost_usd is None else dollars(likely.cost_usd)
    yield plain(f"Likely: {calls}, {cost} and {hours} hours.", "bold")
    shown = table("Model", "Tokens a reply", "Calls", "Cost", "Hours")
    for each in likely.models:
        figures = f"{each.reply_tokens:,}", f"{each.calls:,}", dollars(each.cost_usd)
        shown.add_row(plain(each.model), *figures, _hours(each.hours))
    yield shown


def _forecast(pilot: Forecast) -> Iterator[RenderableType]:
    calls = "{:,.0f}".format
    yield Group(
        plain(f"From a pilot of {counted(pilot.matches, 'match')}, expect:", "bold"),
        plain(f"  {_range(pilot.calls, calls, ' calls in all')}"),
        plain(f"  {_range(pilot.cost_usd, dollars, ' in all')}"),
        plain(f"  {_range(pilot.minutes, '{:,.1f}'.format, ' more minutes')}"),
    )
    if pairs := pilot.pairs:
        cost = pilot.cost_usd and f", at {dollars(pilot.cost_usd.expected / pairs.expected)} each"
        yield plain(f"The verdict may take {_range(pairs, calls, ' pairs')}{cost or ''}.")
    if len(pilot.models) > 1:
        shown = table("Model", "Calls", "Cost")
        for each in pilot.models:
            shown.add_row(
                plain(each.model), _range(each.calls, calls), _range(each.cost_usd, dollars)
            )
        yield shown


def _range(figure: Range | None, show: Callable[[float], str], unit: str = "") -> str:
    if not figure:
        return "an unknown cost"
    return f"{show(figure.expected)}{unit} ({show(figure.low)} to {show(figure.high)})"


def _hours(hours: float) -> str:
    return f"{hours:,.1f}" if hours >= 1 else f"{max(hours, 0.01):.2f}"
