"""`eval` and `ab`, and `resume` and `replay` on their folders."""

import logging
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path

from robotwars_agents.cli.attending import attend, get_ready, new_folder, tell_of_stop
from robotwars_agents.cli.output import GATE_NOT_MET, say, warn
from robotwars_agents.cli.results import show
from robotwars_agents.evaluation.comparison import Comparison
from robotwars_agents.evaluation.crews import hire
from robotwars_agents.evaluation.crews.protocol import Crew
from robotwars_agents.evaluation.design import Design, stored_design
from robotwars_agents.evaluation.estimate import estimate
from robotwars_agents.evaluation.runner import UNFINISHED, Runner
from robotwars_agents.evaluation.schedule import match_count
from robotwars_agents.files.text import counted
from robotwars_agents.match.arena import Arena
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.bot_files import bring_back
from robotwars_agents.views.figures import dollars, plain
from robotwars_agents.views.progress import progress_bar
from robotwars_agents.views.reports import sections

Staff = tuple[int | None, str | None]  # --workers and --cluster


def start(
    design: Design, listed: ModelsFile, out: Path | None, dry: bool, staff: Staff, as_json: bool
) -> int:
    if dry:
        return _dry_run(design, listed, out, as_json)
    return _play(design, lambda: listed, out or new_folder(), staff, as_json)


def resume(
    folder: Path,
    limits: Mapping[str, object],
    models: Path | None,
    bots: list[Path],
    staff: Staff,
    as_json: bool,
) -> int:
    design = _design_in(folder)
    bring_back(design.players, bots)
    design.limits = design.limits.but(limits)
    return _play(
        design, lambda: ModelsFile.again(models, design.models_file, warn), folder, staff, as_json
    )


def replay(folder: Path, as_json: bool) -> int:
    runner = Runner(_design_in(folder), folder, Arena(warn))
    report = runner.survey().report(UNFINISHED)
    show(report, sections(report, runner.game.figures), as_json)
    say("Every match that is there replays as recorded.")
    if report.reason:
        say(f"Some are missing or unfinished: rwars-agents resume {shlex.quote(str(folder))}")
    return 0


def _design_in(folder: Path) -> Design:
    design = stored_design(folder)
    assert design  # The command chose this module because there is one.
    return design


def _play(
    design: Design, listed: Callable[[], ModelsFile], out: Path, staff: Staff, as_json: bool
) -> int:
    arena = Arena(warn)
    workers, cluster = staff
    crew = hire(arena, workers, cluster, traced=True)
    if cluster:  # Dask logs a traceback for each broken connection. We say what was lost.
        logging.disable(logging.ERROR)
    with arena, Runner.open(design, out, arena, crew, listed) as runner:
        _introduce(design)
        total = match_count(design)
        if not runner.earlier.complete:
            what = f"{'Up to ' * (design.kind == 'ab')}{counted(total, 'match')}"
            what += f" for {counted(crew.workers, 'worker')}" if crew.workers else ""
            get_ready(arena, what, design.players, design.seed, out, crew.load)
        with progress_bar(runner.earlier.finished, total, lambda: _spend(crew)) as advance:
            report = attend(arena, lambda tracing: runner.play(tracing, advance))
    show(report, sections(report, runner.game.figures), as_json)
    if report.status == "stopped":
        flags = f" --cluster {shlex.quote(cluster)}" if cluster else f" --workers {workers}"
        return tell_of_stop(arena, out, design.players, flags if crew.workers else "")
    if isinstance(report, Comparison) and report.pairs_to_go:
        more = f"--max-pairs {report.pairs + report.pairs_to_go}"
        say(f"To go on, repeat the command with: --out {shlex.quote(str(out))} {more}")
    for failure in report.failed_gates:
        say(f"gate not met: {failure}")
    return GATE_NOT_MET if report.failed_gates else 0


def _introduce(design: Design) -> None:
    if design.kind == "ab":
        same = "Nothing differs between A and B."
        say("From A to B:" if design.differences else same)
    for line in "\n".join(design.differences).splitlines():
        say(f"  {line}")
    for note in design.notes:
        warn(note)


def _spend(crew: Crew) -> str:
    calls, cost = crew.spent
    return f"({counted(calls, 'call')}{f', {dollars(cost)}' if cost else ''})" if calls else ""


def _dry_run(design: Design, listed: ModelsFile, out: Path | None, as_json: bool) -> int:
    _introduce(design)
    most = estimate(Runner(design, out, Arena(warn)), listed)
    output = "an unknown number of" if most.output_tokens is None else f"{most.output_tokens:,}"
    lines = [
        f"At most: {counted(most.matches, 'match')}, {counted(most.calls, 'call')}, "
        f"{most.input_tokens:,} tokens in and {output} tokens out. "
        f"Cost at most: {dollars(most.cost_usd)}.",
        "That is if every match is as long as its rules allow.",
    ]
    if any(p.kind == "warrior" and not p.sampling.max_tokens for p in design.players):
        lines.append("A warrior with no max_tokens is counted at its model's longest reply.")
    show(most, map(plain, lines), as_json)
    return 0
