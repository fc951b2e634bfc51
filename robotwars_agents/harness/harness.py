"""Runs matches, evaluations and comparisons, on one set of models and under one budget."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, ExitStack, closing
from dataclasses import replace
from functools import cache, cached_property, partial
from os import fspath
from pathlib import Path
from typing import Literal, Self, TypeVar, cast

from anyio import CancelScope

from robotwars_agents.errors import InputError, Stop, Warn, log
from robotwars_agents.evaluation.backends import choose_backend
from robotwars_agents.evaluation.backends.local import Backend
from robotwars_agents.evaluation.design import Design, store_design, stored_design
from robotwars_agents.evaluation.estimate import Estimate, estimate
from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.result_files import opened_folder
from robotwars_agents.evaluation.runner import EvaluationOpened, play_schedule
from robotwars_agents.evaluation.scoring import score_stored
from robotwars_agents.evaluation.suite import load_suite
from robotwars_agents.harness.options import (
    CompareOptions,
    EvaluateOptions,
    MatchOptions,
    PlayOptions,
    as_path,
    read_plan,
)
from robotwars_agents.match.control import Planned, RunControl
from robotwars_agents.match.lines import Resumed, Setup
from robotwars_agents.match.match import Match
from robotwars_agents.match.plan import Plan
from robotwars_agents.match.players import add_players
from robotwars_agents.match.record import (
    FileRecord,
    Record,
    open_record,
)
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.pool import ModelPool, reduce_garbage_collection
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.pilots.bot_files import attach_bot_files
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.specs import Entrants, Spec, as_list
from robotwars_agents.tracing.spans import Tracing, host_tracing

T = TypeVar("T")

# The command owns its process. A Python caller either blocks or awaits on its own event loop.
Caller = Literal["command", "blocking", "awaiting"]


class Harness:
    """Use it with `async with`. Runs may overlap, and each has a RunControl that stops it alone.

    The limits, the models file and the backend come from the options given here, and are shared by
    every run. The rest of a run's options are given with that run.
    """

    def __init__(self, options: MatchOptions, caller: Caller, warn: Warn = log.warning) -> None:
        self._options, self._caller, self.warn = options, caller, cache(warn)
        self._defaults = Resumed(limits=Limits(), models_file=None)
        self._held = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        with CancelScope(shield=True):  # Even after Ctrl-C, the workers must be ended.
            await self._held.aclose()

    @cached_property
    def pool(self) -> ModelPool:
        """The models and limits. If the first run is a resume, its record gives the defaults."""
        path, defaults = as_path(self._options.get("models")), self._defaults
        models_file = ModelsFile.for_resume(path, defaults.models_file, self.warn)
        limits = defaults.limits.updated(self._options)
        return ModelPool(limits, models_file, self.warn, awaited=self._caller == "awaiting")

    def plan(self, entrants: Entrants, options: MatchOptions) -> Plan:
        return read_plan(entrants, options, self.pool.models_file, self.pool.limits, self.warn)

    def client(self, control: RunControl, run: str, recorded: Spend) -> ModelClient:
        """A run's access to the models. What its records show counts against the caps."""
        self.pool.limiter.count_recorded(run, recorded)
        return ModelClient(
            self.pool, control.stop, partial(self.pool.limiter.permit, run), self.warn
        )

    async def play(self, entrants: Entrants, options: PlayOptions, control: RunControl) -> Result:
        """Plays one match. For a Python caller, it resumes that same match if `out` holds it."""
        record, plan = open_record(as_path(options.get("out"))), self.plan(entrants, options)

        def prepare() -> tuple[Setup, Replay | None]:
            if self._caller == "command" or not record.exists():
                setup, earlier = plan.set_up(), None
            else:
                earlier = Replay(record).to_end()
                seed = earlier.setup.seed if plan.seed is None else plan.seed
                setup = replace(plan, seed=seed).set_up()
                # An object that stopped the match may have been fixed since.
                if not setup.is_same_match(earlier.setup, objects=bool(earlier.outcome)):
                    raise InputError(
                        f"{record.folder}: holds a different match; choose another `out`"
                    )
            add_players(self.pool, [] if earlier and earlier.outcome else setup.players)
            return setup, earlier

        setup, earlier = await _in_thread(control, prepare)
        return await self._play(setup, record, earlier, control)

    async def resume(
        self, folder: Path, bots: Iterable[Path], control: RunControl
    ) -> Result | Report:
        """Goes on with whatever a folder holds. Only the bot files in `bots` are ever run."""
        if design := stored_design(folder):
            attach_bot_files(design.players, bots)
            self._defaults = Resumed(limits=design.limits, models_file=design.models_file)
            design.limits = design.limits.updated(self._options)
            return await self.run_design(design, folder, control)
        earlier = await _in_thread(control, Replay(record := FileRecord(folder)).to_end)
        attach_bot_files(earlier.setup.players, bots)
        if not earlier.outcome:
            self._defaults = earlier.last_config
            await _in_thread(control, partial(add_players, self.pool, earlier.setup.players))
        return await self._play(earlier.setup, record, earlier, control)

    async def evaluate(
        self,
        entrants: Entrants,
        options: EvaluateOptions,
        control: RunControl,
        dry_run: bool = False,
    ) -> Report | Estimate:
        """Scores entrants on a suite, reusing any of its matches that `out` holds."""
        return await self._start(
            partial(self.design_evaluation, entrants, options), options, control, dry_run
        )

    async def compare(
        self, a: Spec, b: Spec, options: CompareOptions, control: RunControl, dry_run: bool = False
    ) -> Report | Estimate:
        """Plays pairs of matches until there is a verdict, reusing any that `out` holds."""

        def design() -> Design:
            plan, earlier = self.plan(None, options), stored_design(as_path(options.get("out")))
            plan = replace(plan, seed=earlier.seed) if earlier and plan.seed is None else plan
            test = {
                k: v
                for k, v in options.items()
                if k in ("margin", "fail_if_worse") and v is not None
            }
            return Planner(plan, as_list(options.get("against"))).comparison(
                a, b, as_path(options.get("rules_b")), options.get("max_pairs"), **test
            )

        return await self._start(design, options, control, dry_run)

    def design_evaluation(self, entrants: Entrants, options: EvaluateOptions) -> Design:
        name = options.get("suite")
        suite = load_suite(fspath(name) if name else None, options.get("game"))
        settings = {**suite.settings, **options.get("settings", {})}
        plan = self.plan(entrants, options | {"game": suite.game, "settings": settings})
        planner = Planner(plan, as_list(options.get("against")))
        return planner.evaluation(suite, options.get("matches"), options.get("fail_under"))

    async def run_design(self, design: Design, out: Path | None, control: RunControl) -> Report:
        """Plays the matches of a design that `out` lacks, and writes the folder's result files."""
        with ExitStack() as held:
            # A new folder is made only once the players are known to be able to play.
            files = held.enter_context(opened_folder(design, out)) if out and out.exists() else None  # noqa: ASYNC240
            scoring = await _in_thread(
                control, partial(score_stored, design, out, files.add if files else None)
            )
            if not scoring.complete:
                design.models_file = self.pool.models_file.location
                async with control.stop.waiting():
                    await self._backend.check(design)
            if out:
                files = files or held.enter_context(opened_folder(design, out))
                store_design(design, out)
            control.on_progress(
                EvaluationOpened(scoring, 0 if scoring.complete else self._backend.workers)
            )
            if not scoring.complete:
                client = self.client(control, _run_id(out), scoring.spent)
                await self._load(self._backend, design.players, control)
                if files:
                    files.restart()
                scoring = await play_schedule(
                    scoring,
                    self._backend,
                    client,
                    files.add if files else None,
                    control.on_progress,
                )
            report = scoring.report(str(control.stop.reason))
            if files:
                files.publish(report, self.warn)
            return report

    async def _start(
        self, make: Callable[[], Design], options: PlayOptions, control: RunControl, dry_run: bool
    ) -> Report | Estimate:
        out, pool = as_path(options.get("out")), self.pool
        design = await _in_thread(control, make)
        if not dry_run:
            return await self.run_design(design, out, control)
        control.on_progress(design)
        return await _in_thread(control, partial(estimate, design, out, pool.models_file))

    async def _play(
        self, setup: Setup, record: Record, earlier: Replay | None, control: RunControl
    ) -> Result:
        control.on_progress(Planned(setup.load_game(), setup.players))
        client = self.client(
            control, _run_id(record.folder), earlier.tally.spent if earlier else Spend()
        )
        tracing = self._tracing
        async with Match.open(setup, record, client, control, resume=bool(earlier)) as match:
            control.on_progress(match)
            if not match.outcome:
                await self._load(Backend(self.pool, tracing), setup.players, control)
            return await match.play(tracing)

    async def _load(self, backend: Backend, players: list[Entrant], control: RunControl) -> None:
        """Loads the models. If that fails or is interrupted, the run stops and can be resumed."""
        is_command = self._caller == "command"
        try:
            async with control.stop.waiting():
                await backend.load(players, progress=is_command)
        except Stop as stop:
            control.stop.set(stop)
        if is_command:
            self.pool.models_file.mark_trusted()
            reduce_garbage_collection()

    @cached_property
    def _tracing(self) -> Tracing:
        if self._caller != "command":
            return host_tracing
        from robotwars_agents.tracing.export import TraceExporter  # The SDK is slow to import.

        return self._held.enter_context(closing(TraceExporter(self.warn))).tracer

    @cached_property
    def _backend(self) -> Backend:
        options = cast(EvaluateOptions, self._options)
        workers, cluster = options.get("workers"), options.get("cluster")
        backend = choose_backend(self.pool, self._tracing, workers, cluster, self.warn)
        self._held.push_async_callback(backend.close)
        return backend


async def _in_thread(control: RunControl, work: Callable[[], T]) -> T:
    """Keeps blocking work off the event loop, and stops waiting for it if the run is stopped."""
    async with control.stop.waiting():
        return await in_own_thread(work)


def _run_id(folder: Path | None) -> str:
    """Runs on one folder are the same run, so that its spending is never counted twice."""
    return str(folder.resolve()) if folder else secrets.token_hex()
