"""An improvement on the terminal: each draft in a line, and then the result."""

from collections.abc import Iterator
from difflib import unified_diff

from rich.console import Group, RenderableType

from robotwars_agents.errors import command
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.improvement.record import Draft
from robotwars_agents.improvement.result import Improvement
from robotwars_agents.report.formatting import number, plain, span

_VERDICTS = {
    "a": "Draft {} is worse than the original.",
    "b": "Draft {} is better than the original.",
    "equivalent": "Draft {} is no better than the original.",
    "inconclusive": "Draft {} was not shown to be better than the original.",
}


def draft_line(draft: Draft) -> str:
    """What came of a draft."""
    if not draft.number:
        warning = f" As a draft it would be rejected, since {draft.why}." if draft.why else ""
        return f"The original scores {number(draft.selection_score)} in selection.{warning}"
    line = f"Draft {draft.number} is {'kept' if draft.is_kept else 'rejected'}: {draft.why}."
    if draft.score is not None:
        line += f" It scored {number(draft.score)} to its parent's {number(draft.parent_score)}"
        selected = draft.selection_score is not None
        line += f", and {number(draft.selection_score)} in selection." if selected else "."
    return line


def headline(result: Improvement) -> tuple[str, str]:
    """The answer, and the sentence that backs it."""
    if result.status == "stopped":
        return "The run is stopped, and has no result yet.", ""
    if not result.finalist:
        return (
            "The search found no draft to prefer to the original.",
            "There was nothing to confirm.",
        )
    answer = _VERDICTS[result.verdict or "inconclusive"].format(result.finalist)
    return answer, (
        f"On fresh seeds, its score minus the original's is {number(result.difference, '+.3f')} "
        f"after {counted(result.pairs, 'pair')} (95% interval {span(result.interval, '+.3f')})."
    ) * bool(result.pairs)


def unseen_line(result: Improvement) -> str:
    """Both scores against the bots that the search never met, if those were played."""
    if not (unseen := result.unseen):
        return ""
    return (
        f"Against bots that the search never met ({', '.join(unseen.opponents)}), in "
        f"{counted(unseen.matches, 'match')} each, the finalist scores {number(unseen.finalist)} "
        f"({span(unseen.finalist_interval)}) and the original {number(unseen.original)} "
        f"({span(unseen.original_interval)})."
    )


def improvement_sections(result: Improvement) -> Iterator[RenderableType]:
    """The finalist's changes, the notes and, last, the answer."""
    texts = {draft.number: draft.text.splitlines() for draft in result.drafts}
    if result.finalist:
        diff = list(unified_diff(texts[0], texts[result.finalist], lineterm="", n=1))[2:]
        lines = (plain(f"  {line}") for line in diff if not line.startswith("@@"))
        yield Group(plain(f"From the original to draft {result.finalist}", "bold"), *lines)
    if result.notes:
        yield Group(*map(plain, result.notes))
    answer, evidence = headline(result)
    rest = [
        evidence,
        unseen_line(result),
        f"The new warrior is {result.warrior}" if result.warrior else "No warrior was written.",
        f"{counted(result.calls, 'call')}, cost {dollars(result.cost_usd)}. "
        f"To see every draft: {command('view', result.out)}",
    ]
    yield Group(plain(answer, "bold"), *(plain(line) for line in rest if line))
