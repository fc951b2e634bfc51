"""Findings on the terminal: in full for `explain`, and in short within a report."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from rich.console import Group, RenderableType
from rich.padding import Padding

from robotwars_agents.errors import command
from robotwars_agents.experiment.explanation import Explanation
from robotwars_agents.experiment.summary import Summary
from robotwars_agents.report.formatting import plain
from robotwars_agents.review.findings import Change, Findings, Mistake, Pattern
from robotwars_agents.review.review import Example

_MATCHES_SHOWN = 2
_WAYS_SHOWN = 6


def explanation_sections(explained: Explanation) -> Iterator[RenderableType]:
    """Each entrant's findings, then what changed, then how to open a turn."""
    for findings in explained.entrants:
        yield Group(*_in_full(findings, explained.out))
    yield from what_changed(explained.changes, _WAYS_SHOWN)
    how = f"To watch these turns: {command('view', explained.out)}"
    yield Group(*map(plain, [*explained.notes, how]))


def headlines(report: Summary) -> Iterator[RenderableType]:
    """Each entrant's commonest loss and costliest mistake."""
    lines: list[RenderableType] = []
    for findings in report.findings:
        first: list[Pattern | Mistake] = [*findings.patterns[:1], *findings.mistakes[:1]]
        if first:
            lines += plain(findings.id), *(_indented(each.sentence, 2) for each in first)
    if lines:
        more = f"; for more: {command('explain', report.out)}" if report.out else ""
        yield Group(plain(f"The commonest loss and costliest mistake{more}", "bold"), *lines)


def what_changed(changes: Sequence[Change], most: int) -> Iterator[RenderableType]:
    """The largest changes between A and B: at most this many in mistakes, and as many in losses."""
    kinds = groupby(changes, key=lambda change: change.of)
    changes = [change for _, of_kind in kinds for change in islice(of_kind, most)]
    if changes:
        title = plain("From A to B, over the same pairs (small changes may be chance)", "bold")
        yield Group(title, *(_indented(change.sentence, 2) for change in changes))


def _in_full(findings: Findings, out: str) -> Iterator[RenderableType]:
    yield plain(findings.id, "bold") + plain(f": {findings.sentence}")
    if findings.patterns:
        yield from _listed("How it lost", findings.patterns[:_WAYS_SHOWN], out)
    if rarer := sum(pattern.count for pattern in findings.patterns[_WAYS_SHOWN:]):
        yield _indented(f"{rarer:,} more in rarer ways, which --json and view list.", 4)
    if findings.mistakes:
        yield from _listed("Mistakes, costliest first", findings.mistakes, out)
    else:
        yield _indented("No mistake can be proved from what it knew.", 2)
    if findings.habits:
        yield _indented("Habits that went with losing, which need not have caused it", 2, "bold")
        yield from (_indented(habit.sentence, 4) for habit in findings.habits)


def _listed(title: str, found: Sequence[Pattern | Mistake], out: str) -> Iterator[RenderableType]:
    yield _indented(title, 2, "bold")
    for each in found:
        yield _indented(each.sentence, 4)
        yield from (_indented(place, 6, "dim") for place in _places(each.examples, out))


def _places(examples: Sequence[Example], out: str) -> list[str]:
    matches = list(dict.fromkeys(each.match for each in examples))[:_MATCHES_SHOWN]
    places = []
    for match in matches:
        turns = [turn for turn, _ in groupby(e.turn for e in examples if e.match == match)]
        listed = f"turn{'s' * (len(turns) > 1)} {', '.join(map(str, turns))}"
        places.append(listed if match == "." else f"{Path(out, match)}, {listed}")
    return places


def _indented(text: str, by: int, style: str = "") -> Padding:
    return Padding(plain(text, style), (0, 0, 0, by), expand=False)
