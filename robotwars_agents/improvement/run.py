"""An improvement from its start, or from its record, to its result."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from robotwars_agents.errors import CapReached, InputError, Stop, option
from robotwars_agents.experiment.estimating.estimate import Estimate, under_caps
from robotwars_agents.experiment.estimating.estimator import Estimator
from robotwars_agents.experiment.harness import Harness, in_thread
from robotwars_agents.experiment.planning.options import check_dry_run, out_of
from robotwars_agents.experiment.scoring.caveats import knows_too_much
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.storing.result_files import STOP
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.lock import locked
from robotwars_agents.files.paths import new_run_folder
from robotwars_agents.files.text import dollars
from robotwars_agents.improvement import stages
from robotwars_agents.improvement.budget import (
    LEAST_PROPOSALS,
    caps_lacking,
    choose_sizes,
    estimate_of,
    expected_prices,
)
from robotwars_agents.improvement.planning import check_can_begin, read_task
from robotwars_agents.improvement.record import Finished, ImprovementRecord, SearchEnded, Task
from robotwars_agents.improvement.result import (
    IMPROVED_FOLDER,
    Improvement,
    improved_path,
    result_of,
)
from robotwars_agents.improvement.runner import StageRunner
from robotwars_agents.improvement.search import Search, broken_promise
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import Resumed, Stopped
from robotwars_agents.match.record import IMPROVEMENT_FILE, refuse_other_runs, unwritable
from robotwars_agents.match.recorded import follow_routes
from robotwars_agents.match.spending import spent_in
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.options import ImproveOptions
from robotwars_agents.players.entrant import Spec, Specs, hand_over_code
from robotwars_agents.players.prompted import unversioned_agents
from robotwars_agents.players.roster import prepare_all


async def improve(
    harness: Harness, warrior: Spec, options: ImproveOptions, control: RunControl, dry_run: bool
) -> Improvement | Estimate:
    """Begins an improvement, or carries it on if `out` holds the same one."""
    check_dry_run(options, dry_run)
    folder = out_of(options) or new_run_folder()
    refuse_other_runs(folder, but=IMPROVEMENT_FILE)
    record = ImprovementRecord(folder)
    earlier = record.task if record.lines else None
    task = await in_thread(control, read_task, warrior, options, harness.pool, earlier)
    if dry_run:
        return await in_thread(control, _estimate, task, options.get("reply_tokens"), harness.pool)
    await in_thread(control, check_can_begin, task, harness.pool)
    _check_folder(record, task)
    with locked(folder):
        record = ImprovementRecord(folder)
        if not record.lines or record.task.experiment.matches != task.experiment.matches:
            record.write(task)
        hand_over_code(task.players, record.task.players)
        return await _carry_on(StageRunner(harness, record, control))


async def resume(
    harness: Harness, folder: Path, code: "Specs | None", control: RunControl
) -> Improvement:
    """Carries on with what a folder holds. Only the `code` that is named is ever run."""
    with locked(folder):
        record = ImprovementRecord(folder)
        record.task.experiment.require_same_game()
        harness.defaults = record.config
        await harness.attach_code(record.task.players, code, control)
        return await _carry_on(StageRunner(harness, record, control))


def _estimate(task: Task, reply_tokens: int | None, pool: ModelPool) -> Estimate:
    estimator = Estimator(pool, reply_tokens)
    prices = expected_prices(task, estimator)
    if not task.is_sized:
        task.sizes = choose_sizes(prices, pool.limits, len(task.unseen))
    estimate = estimate_of(task, estimator)
    if needed := caps_lacking(prices, pool.limits):
        estimate.notes.append(f"With replies of this length, the search needs {needed} to begin.")
        return estimate
    return under_caps(estimate, pool, Spend())


def _check_folder(record: ImprovementRecord, task: Task) -> None:
    """Raises InputError if this task can neither begin nor carry on in the record's folder."""
    folder = record.folder
    if not record.lines:
        if (folder / IMPROVED_FOLDER / task.file_name).exists():
            raise InputError(
                f"{folder}: already holds {IMPROVED_FOLDER}/{task.file_name}, which the new "
                "warrior would replace; choose another folder"
            )
        return
    if _identity(record.task) != _identity(task):
        raise InputError(f"{folder}: holds a different improvement; choose another {option('out')}")
    if unversioned_agents(task.players) and _has_nothing_left(record, task):
        raise InputError(
            f"{folder}: holds a finished improvement, whose agent may have changed since; choose "
            f"another {option('out')}. It is reused only under the same {option('agent_version')}"
        )


def _has_nothing_left(record: ImprovementRecord, task: Task) -> bool:
    """Whether the record is finished, and no higher cap or more pairs would extend it."""
    was_cut_short = (record.folder / "confirmation" / STOP).exists()
    has_more_pairs = task.experiment.matches > record.task.experiment.matches
    return isinstance(record.lines[-1], Finished) and not (was_cut_short or has_more_pairs)


def _identity(task: Task) -> object:
    """All that must be equal for two tasks to be the same improvement."""
    experiment = task.experiment
    coach = task.coach
    keys = [
        [each.key for each in line_up] for line_up in (experiment.entrants, *experiment.opponents)
    ]
    test = experiment.model_dump(
        include={"game", "game_source", "settings", "seed", "reask", "margin"}
    )
    return keys, test, task.front_matter, coach.model, coach.served


async def _carry_on(runner: StageRunner) -> Improvement:
    record = runner.record
    control = runner.control
    pool = runner.harness.pool
    control.on_progress(record.task)
    config = Resumed(limits=pool.limits, models_file=pool.models_file.alias)
    is_finished = isinstance(record.lines[-1], Finished)
    if not is_finished or _has_changed(record.config.limits, pool.limits):
        await in_thread(control, follow_routes, record.task.players, pool.models_file)
        await in_thread(control, prepare_all, record.task.players, pool)
        await runner.harness.client(control, record.folder)  # This counts the folder's spending.
        estimate = partial(_estimate, record.task.model_copy(), None, pool)
        await runner.harness.report_budget(record.task.players, estimate, control)
        try:
            if len(record.lines) > 1 or config != record.config:
                record.write(config)
            record.write(await _search_and_confirm(runner))
        except Stop as stop:
            control.stop.set(stop)
            with suppress(Stop):  # On a full disk, the folder can still be resumed without this.
                record.write(Stopped.of(control.stop.reason or stop))
    return await in_own_thread(lambda: result_of(record))


def _has_changed(then: Limits, now: Limits) -> bool:
    """Whether the user gave other limits. Where the default cap lies is not their doing."""
    given_then = then.model_dump(exclude={"default_cap"})
    given_now = now.model_dump(exclude={"default_cap"})
    return given_then != given_now or then.has_default_cap != now.has_default_cap


async def _choose_sizes(runner: StageRunner) -> None:
    """Plays the original's first match, and divides the budget at the prices that it shows."""
    record = runner.record
    pool = runner.harness.pool
    task = record.task
    if task.experiment.is_ladder:
        first = stages.placement(task)
    else:
        first = stages.selection(task, 0, task.personality)
    first.experiment.matches = 1
    with suppress(CapReached):  # Then the budget is far too small, which is said below.
        await runner.play(first, "Finding what a match costs")
    real = await in_own_thread(lambda: spent_in(record.folder / first.folder))
    prices = await in_own_thread(lambda: expected_prices(task, Estimator(pool, None), real))
    if needed := caps_lacking(prices, pool.limits):
        budget = "the default cap" if pool.limits.has_default_cap else "the budget"
        raise Stop(
            f"a match costs about {dollars(prices.match.cost)}, so {budget} is too small for "
            f"{LEAST_PROPOSALS} proposals and a confirmation",
            needed,
        )
    sizes = choose_sizes(prices, pool.limits, len(task.unseen))
    experiment = task.experiment.model_copy(update={"limits": pool.limits})  # They may be new.
    record.write(
        task.model_copy(update={"experiment": experiment, "sizes": sizes, "is_sized": True})
    )


async def _search_and_confirm(runner: StageRunner) -> Finished:
    if not runner.record.task.is_sized:
        await _choose_sizes(runner)
    record = runner.record
    task = record.task
    placing: list[Row] = []
    if task.experiment.is_ladder:
        placed, placing = await runner.play(stages.placement(task), "Finding its level")
        assert isinstance(placed, Evaluation)
        task = stages.on_rungs_near(task, placed.leaderboard[0].level or 0)
    searched = record.last(SearchEnded)
    if not searched:
        searched = await Search(runner, task, placing).run()
        record.write(searched)
    if not searched.finalist:
        return Finished(is_written=False, notes=[])
    return await _confirm(runner, task, searched.finalist)


async def _confirm(runner: StageRunner, task: Task, finalist: int) -> Finished:
    """Tests the finalist on new opponents and fresh seeds, and writes it if it is better."""
    record = runner.record
    text = record.drafts[finalist].text
    notes = []
    if task.unseen:
        await runner.play(stages.unseen(task, text), f"Draft {finalist}: new opponents")
    else:
        notes.append("The finalist met no new bots, since the search had used all of this game's.")
    try:
        test, _ = await runner.play(stages.confirmation(task, text), f"Confirming draft {finalist}")
    except CapReached as cap:
        notes.append(f"The confirmation ended early, as {cap}; to go on, resume with a higher cap.")
        return Finished(is_written=False, notes=notes)
    assert isinstance(test, Comparison)
    if test.pairs_to_go:
        more = option("max_pairs", test.pairs + test.pairs_to_go)
        notes.append(f"For a verdict, repeat this with the same {option('out')} and {more}.")
    is_better = test.verdict == "b"
    broken = broken_promise(test.b) if is_better else None
    if broken:
        notes.append(f"The finalist is better, but is not written, since {broken}.")
    if test.too_lucky:
        notes.append(f"No draft is written, since {knows_too_much(test.too_lucky[0])}.")
    is_written = is_better and not broken and not test.too_lucky
    if is_written:
        _write_warrior(improved_path(record), f"{task.front_matter}{text}\n")
    return Finished(is_written=is_written, notes=notes)


def _write_warrior(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        if not path.exists():  # Its owner may have edited it since it was first written.
            replace_whole({path: [text.encode()]})
    except OSError as error:
        raise unwritable(path, error) from None
