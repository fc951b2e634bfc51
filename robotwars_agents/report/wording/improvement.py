"""Words an improvement: each draft, and the result."""

from collections.abc import Iterator
from difflib import unified_diff

from robotwars_agents.errors import command
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.improvement.result import IMPROVED_FOLDER, DraftResult, Improvement
from robotwars_agents.report.blocks import (
    Block,
    Diff,
    Headline,
    Item,
    Items,
    Medium,
    Note,
    Report,
    Section,
    number,
    span,
)
from robotwars_agents.report.diff import word_diff

_VERDICTS = {
    "a": "Draft {} is worse than the original.",
    "b": "Draft {} is better than the original.",
    "equivalent": "Draft {} is no better than the original.",
    "inconclusive": "Draft {} was not shown to be better than the original.",
}


def draft_line(draft: Draft | DraftResult) -> str:
    """What came of a draft."""
    if not draft.number:
        warning = f" As a draft it would be rejected, since {draft.why}." if draft.why else ""
        return f"The original scores {number(draft.selection_score)} in selection.{warning}"
    line = f"Draft {draft.number} is {'kept' if draft.is_kept else 'rejected'}: {draft.why}."
    if draft.score is not None:
        line += f" It scored {number(draft.score)} to its parent's {number(draft.parent_score)}"
        if draft.selection_score is not None:
            line += f", and {number(draft.selection_score)} in selection"
        line += "."
    return line


def improvement_report(result: Improvement, task: Task, *, is_playing: bool = False) -> Report:
    """An improvement's report. A terminal has shown each draft, so it gets only the finalist."""
    answer, evidence = _headline(result)
    if is_playing and result.status == "stopped":
        answer = "It is still playing, and has no result yet."
    # A page may be shared, so it names the warrior from the run's own folder.
    written = {Medium.TERMINAL: result.warrior, Medium.PAGE: f"{IMPROVED_FOLDER}/{task.file_name}"}
    headlines = []
    for medium, path in written.items():
        if result.warrior:
            outcome = f"The new warrior is {path}"
        elif result.status == "finished":
            outcome = "No warrior was written."
        else:
            outcome = ""
        details = list(filter(None, [evidence, _unseen_line(result), outcome]))
        headlines.append(Headline(answer, details, media=medium))
    watch = Note([f"To see every draft: {command('view', result.out)}"], media=Medium.TERMINAL)
    return Report(
        answer=headlines,
        evidence=[*_finalist(result), _drafts(result, task)],
        notes=[Note(result.notes), watch],
        title=f"Improving {task.file_name}",
        conditions=[
            f"Played by {task.original.model}, coached by {task.coach.model}; seed {result.seed}.",
            f"{counted(result.calls, 'call')}, cost {dollars(result.cost_usd)}.",
        ],
    )


def _finalist(result: Improvement) -> Iterator[Block]:
    if result.finalist:
        texts = {draft.number: draft.text.splitlines() for draft in result.drafts}
        diff = list(unified_diff(texts[0], texts[result.finalist], lineterm="", n=1))
        # A diff's first two lines name its files.
        lines = [Item(line) for line in diff[2:] if not line.startswith("@@")]
        yield Items(f"From the original to draft {result.finalist}", lines, media=Medium.TERMINAL)


def _drafts(result: Improvement, task: Task) -> Section:
    # A rejected draft may be far past the limit, and comparing all of it would be slow.
    texts = {draft.number: draft.text[: 2 * task.most_chars] for draft in result.drafts}
    folds: list[Block] = []
    for draft in result.drafts:
        parent = f"draft {draft.parent}" if draft.parent else "the original"
        changes = Diff(list(word_diff(texts[draft.parent], texts[draft.number])))
        blocks = [Note([f"Changes from {parent}:"] if draft.number else []), changes]
        is_finalist = draft.number == result.finalist
        title = f"Draft {draft.number}" if draft.number else "The original"
        if is_finalist:
            title += ", the finalist"
        folds.append(Section(title, blocks, draft_line(draft), is_open=is_finalist))
    caution = (
        "The search picked the drafts that did best in these few matches, so their scores are too "
        "high. Trust the confirmation."
    )
    if result.finalist:
        folds.append(Note([caution]))
    return Section("Drafts", folds, media=Medium.PAGE)


def _headline(result: Improvement) -> tuple[str, str]:
    """The answer, and the sentence that backs it."""
    if result.status == "stopped":
        return "The run is stopped, and has no result yet.", ""
    if not result.finalist:
        return (
            "The search found no draft to prefer to the original.",
            "There was nothing to confirm.",
        )
    answer = _VERDICTS[result.verdict or "inconclusive"].format(result.finalist)
    if not result.pairs:
        return answer, ""
    return answer, (
        f"On fresh seeds, its score minus the original's is {number(result.difference, '+.3f')} "
        f"after {counted(result.pairs, 'pair')} (95% interval {span(result.interval, '+.3f')})."
    )


def _unseen_line(result: Improvement) -> str:
    """Both scores against the bots that the search never met, if those were played."""
    unseen = result.unseen
    if not unseen:
        return ""
    return (
        f"Against bots that the search never met ({', '.join(unseen.opponents)}), in "
        f"{counted(unseen.matches, 'match')} each, the finalist scores {number(unseen.finalist)} "
        f"({span(unseen.finalist_interval)}) and the original {number(unseen.original)} "
        f"({span(unseen.original_interval)})."
    )
