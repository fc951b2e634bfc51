"""An improvement as the page shows it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from robotwars_agents.improvement.record import ImprovementRecord
from robotwars_agents.improvement.result import IMPROVED_FOLDER, result_of
from robotwars_agents.match.spending import cap_in_the_way
from robotwars_agents.report.improvement import headline, unseen_line
from robotwars_agents.report.resuming import resume_hint
from robotwars_agents.report.web.diff import word_diff


def improvement_data(folder: Path, named: Path) -> dict[str, Any]:
    """The result and each draft's changes. `named` is the folder as a command should name it."""
    record = ImprovementRecord(folder)
    result, task = result_of(record), record.task
    # A rejected draft may be far past the limit, and comparing all of it would be slow.
    texts = {draft.number: draft.text[: 2 * task.most_chars] for draft in result.drafts}
    answer, evidence = headline(result)
    cap = cap_in_the_way(folder) if result.status == "stopped" else None
    written = (
        f"The new warrior is {IMPROVED_FOLDER}/{task.file_name}."
        if result.warrior
        else "No warrior was written."
    )
    improvement = {
        "name": task.file_name,
        "models": f"played by {task.original.model}, coached by {task.coach.model}",
        "answer": answer.removesuffix("."),
        "details": [evidence, unseen_line(result), written, *result.notes],
        "reason": result.reason,
        "calls": result.calls,
        "cost_usd": result.cost_usd,
        "seed": str(result.seed),
        "finalist": result.finalist,
        "drafts": [
            asdict(draft)
            | {"text": None, "diff": list(word_diff(texts[draft.parent], texts[draft.number]))}
            for draft in result.drafts
        ],
    }
    resume = resume_hint(named, task.players, result.reason, cap)
    return {"improvement": improvement, "status": result.status, "resume": resume}
