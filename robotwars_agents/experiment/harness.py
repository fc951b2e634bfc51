"""Runs matches, evaluations and comparisons, on one set of models and under one budget."""

from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack, closing, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal, Self, TypeVar, cast

from anyio import CancelScope

from robotwars_agents.errors import DefaultCapReached, InputError, Stop, Warn, log
from robotwars_agents.experiment.backends import choose_backend
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.estimating.budget import budget_for, to_finish_experiments
from robotwars_agents.experiment.estimating.dry_run import Remainder, dry_run_of
from robotwars_agents.experiment.estimating.estimate import Estimate, side_by_side, under_caps
from robotwars_agents.experiment.estimating.estimator import Estimator
from robotwars_agents.experiment.opened import OpenExperiment
from robotwars_agents.experiment.planning.comparison import read_comparison
from robotwars_agents.experiment.planning.evaluation import read_evaluation
from robotwars_agents.experiment.planning.league import asks_for_a_league, read_league
from robotwars_agents.experiment.planning.options import (
    check_dry_run,
    out_of,
    read_context,
    read_match,
    read_pool,
)
from robotwars_agents.experiment.reviewing import finish_reviews
from robotwars_agents.experiment.runner import EvaluationOpened, play_schedules
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.league import League, result_of_plan
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Experiment, Plan, stored_experiment
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.league import (
    LeagueFolder,
    StoredLeague,
    stored_league,
    stored_plan,
)
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.lock import locked
from robotwars_agents.match.control import Planned, RunControl
from robotwars_agents.match.lines import Resumed, Setup
from robotwars_agents.match.migration.entrants import attach_code
from robotwars_agents.match.record import Record, open_record, set_aside_record
from robotwars_agents.match.recorded import RecordedMatch, follow_routes
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result
from robotwars_agents.match.spending import capped_spending, run_id, whole_run
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool, reduce_garbage_collection
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.options import (
    BackendOptions,
    CompareOptions,
    EvaluateOptions,
    ExperimentOptions,
    MatchOptions,
    PlayOptions,
)
from robotwars_agents.players.agents.code import refuse_to_play_on_import
from robotwars_agents.players.entrant import Entrant, Entrants, Spec, Specs
from robotwars_agents.players.prompted import models_of, unversioned_agents
from robotwars_agents.players.roster import prepare_all, read_named_code
from robotwars_agents.review.luck import LuckMeter
from robotwars_agents.tracing.spans import Tracing, host_tracing

T = TypeVar("T")

_PLAYED_AGAIN = (
    "the match in `out` is played again, since its agent may have changed; give an agent_version "
    "each time, and it is reused while that stays the same"
)

# The command owns its process. A Python caller either blocks or awaits on its own event loop.
Caller = Literal["command", "blocking", "awaiting"]


class Harness:
    """Starts runs and holds what they share. Use it with `async with`.

    Runs may overlap, and each has a RunControl that stops it alone.

    The limits, the models file and the backend come from the options given here, and are shared by
    every run. The rest of a run's options are given with that run.
    """

    def __init__(self, options: MatchOptions, caller: Caller, warn: Warn = log.warning) -> None:
        refuse_to_play_on_import()
        self._options = options
        self._caller = caller
        self.warn = cache(warn)  # Each warning is given only once.
        self.defaults: Experiment | StoredLeague | Resumed | None = None
        self._held = AsyncExitStack()
        self._counted_runs: set[str] = set()  # those whose recorded spending the limiter knows

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        with CancelScope(shield=True):  # Even after Ctrl-C, the workers must be ended.
            await self._held.aclose()

    @cached_property
    def pool(self) -> ModelPool:
        """The models and limits. If the first run is a resume, its record gives the defaults."""
        is_awaited = self._caller == "awaiting"
        return read_pool(self._options, self.warn, self.defaults, awaited=is_awaited)

    async def client(self, control: RunControl, folder: Path | None) -> ModelClient:
        """A run's access to the models. The caps count all that was spent for its folder."""
        run = run_id(folder)
        if folder and run not in self._counted_runs:
            spent = await in_own_thread(partial(capped_spending, folder))
            self.pool.limiter.count_recorded(run, spent)
            self._counted_runs.add(run)
        return self.client_of(control, run)

    def client_of(self, control: RunControl, run: str) -> ModelClient:
        """A run's access to the models. The caller must count any earlier spending of the run."""
        return ModelClient(
            self.pool, control.stop, partial(self.pool.limiter.permit, run), self.warn
        )

    async def play(
        self, entrants: Entrants, options: PlayOptions, control: RunControl, dry_run: bool
    ) -> Result | Estimate:
        """Plays one match. For a Python caller, it resumes that same match if `out` holds it."""
        check_dry_run(options, dry_run)
        record = open_record(out_of(options))
        resume = self._caller != "command" and record.exists()
        earlier = await in_thread(control, Replay(record).to_end) if resume else None
        if earlier and options.get("seed") is None:
            options = options | {"seed": earlier.setup.seed}
        context = read_context(options, self.pool, earlier.setup if earlier else None)
        setup = await in_thread(control, read_match, entrants, options, context)
        # A Python object that stopped the match may have been fixed since.
        if earlier and not setup.is_same_match(earlier.setup, objects=bool(earlier.outcome)):
            raise InputError(f"{record.folder}: holds a different match; choose another `out`")
        is_played_again = bool(earlier and earlier.outcome and unversioned_agents(setup.players))
        if is_played_again:
            earlier = None
        if not dry_run:
            if is_played_again and record.folder:
                set_aside_record(record.folder)
                self.warn(_PLAYED_AGAIN)
            return await self._play(setup, record, earlier, control)
        estimator = Estimator(self.pool, options.get("reply_tokens"))
        state = earlier or MatchState(setup, context.game)
        estimate = await in_thread(control, estimator.match, state)
        spent = capped_spending(record.folder) if earlier and record.folder else Spend()
        return under_caps(estimate, self.pool, spent)

    async def play_setup(self, setup: Setup, out: Path, control: RunControl) -> Result:
        """Plays a new match whose players are already read."""
        return await self._play(setup, open_record(out), None, control)

    async def resume(
        self, out: Path, code: "Specs | None", control: RunControl
    ) -> Result | Summary | League:
        """Goes on with whatever a folder holds. Only the `code` that is named is ever run."""
        self._lock_whole_run(out)
        if plan := stored_plan(out):
            self.defaults = stored_league(out) or plan.parts[0].experiment
            for experiment, _ in plan.parts:
                experiment.require_same_game()
                experiment.limits = experiment.limits.updated(self._options)
            await self.attach_code(plan.players, code, control)
            return _result_of(plan, await self._run_plan(plan, control))
        record = open_record(out)
        earlier = await in_thread(control, Replay(record).to_end)
        earlier.setup.require_same_game()
        self.defaults = None if earlier.outcome else earlier.config
        await self.attach_code(earlier.setup.players, code, control)
        return await self._play(earlier.setup, record, earlier, control)

    async def attach_code(
        self, players: list[Entrant], code: "Specs | None", control: RunControl
    ) -> None:
        """Gives recorded players their bot files, agents and programs again."""
        named = await in_thread(control, read_named_code, code, self.pool)
        await in_thread(control, attach_code, players, named)

    async def evaluate(
        self, entrants: Entrants, options: EvaluateOptions, control: RunControl, dry_run: bool
    ) -> Summary | League | Estimate:
        """Scores entrants on a suite or on several, reusing any matches that `out` holds."""
        out = out_of(options)
        if options.get("add"):  # Other limits could have old forfeits played again.
            self.defaults = stored_league(out) or stored_experiment(out)
        check_dry_run(options, dry_run)
        if asks_for_a_league(options):
            suites = await in_thread(control, read_league, entrants, options, self.pool)
            plan = Plan(suites, out, is_league=True)
        else:
            experiment = await in_thread(control, read_evaluation, entrants, options, self.pool)
            plan = Plan.of(experiment, out)
        return await self._run_or_estimate(plan, options, control, dry_run)

    async def compare(
        self, a: Spec, b: Spec, options: CompareOptions, control: RunControl, dry_run: bool
    ) -> Summary | League | Estimate:
        """Plays pairs of matches until there is a verdict, reusing any that `out` holds."""
        check_dry_run(options, dry_run)
        experiment = await in_thread(control, read_comparison, a, b, options, self.pool)
        plan = Plan.of(experiment, out_of(options))
        return await self._run_or_estimate(plan, options, control, dry_run)

    async def run_experiment(
        self, experiment: Experiment, out: Path | None, control: RunControl
    ) -> Evaluation | Comparison:
        """Plays the matches that `out` lacks, and writes the folder's result files."""
        summary, _ = await self.score_experiment(experiment, out, control)
        return summary

    async def score_experiment(
        self,
        experiment: Experiment,
        out: Path | None,
        control: RunControl,
        *,
        tries_advice: bool = True,
    ) -> tuple[Evaluation | Comparison, Scoring]:
        """Runs an experiment as `run_experiment` does, and gives its rows too."""
        plan = Plan.of(experiment, out)
        [played] = await self._run_plan(plan, control, tries_advice=tries_advice)
        return played.summary, played.scoring

    async def _run_or_estimate(
        self, plan: Plan, options: ExperimentOptions, control: RunControl, dry_run: bool
    ) -> Summary | League | Estimate:
        is_repeat = not options.get("add")
        if not dry_run:
            return _result_of(plan, await self._run_plan(plan, control, is_repeat=is_repeat))
        estimator = Estimator(self.pool, options.get("reply_tokens"))
        pilot_matches = options.get("pilot")
        if pilot_matches is None:
            control.on_progress(plan)
            remainders = await in_thread(control, self._remainders, plan, estimator, is_repeat)
        else:
            played = await self._run_plan(plan, control, pilot_matches, is_repeat=is_repeat)
            result = _result_of(plan, played)
            if result.status == "stopped" and control.stop.reason:
                return result
            remainders = await in_own_thread(partial(self._after_pilot, plan, played, estimator))
        return await in_own_thread(partial(dry_run_of, remainders, self.pool, plan))

    def _remainders(self, plan: Plan, estimator: Estimator, is_repeat: bool) -> list[Remainder]:
        return [
            Remainder.read(part, estimator, self._cache, is_repeat=is_repeat) for part in plan.parts
        ]

    def _after_pilot(
        self, plan: Plan, played: list[OpenExperiment], estimator: Estimator
    ) -> list[Remainder]:
        assumed = self._remainders(plan, estimator, is_repeat=False)
        remainders = []
        for rest, each in zip(assumed, played, strict=True):
            assert each.pilot
            calls_at_once = self.pool.capacity(models_of(each.experiment.players))
            matches_at_once = self._backend.matches_at_once(each.experiment)
            forecast = each.pilot.forecast(each.scoring, calls_at_once, matches_at_once)
            remainders.append(rest.after_pilot(forecast, each.summary))
        return remainders

    async def _run_plan(
        self,
        plan: Plan,
        control: RunControl,
        pilot_matches: int | None = None,
        *,
        is_repeat: bool = False,
        tries_advice: bool = True,
    ) -> list[OpenExperiment]:
        """Plays the matches that the plan's folders lack, and writes their result files.

        See `Unplayed` for `is_repeat`.
        """
        with ExitStack() as held:
            league = held.enter_context(LeagueFolder(plan.out if plan.is_league else None))
            opened = [
                held.enter_context(OpenExperiment(each, pilot_matches)) for each in plan.parts
            ]
            workers = 0
            for each in opened:
                await in_thread(control, partial(each.read, self._cache, is_repeat=is_repeat))
                if each.unplayed.outdated or each.scoring.can_go_on:
                    workers = await self._prepare(each, control)
            for each in opened:  # A new folder is made only now that all the players can play.
                if each.unplayed.outdated:
                    each.set_aside_outdated(self.warn)
                    each.scoring = await in_thread(control, score_stored, each.experiment, each.out)
                each.folder.store_experiment()
            league.store(plan.parts, self.pool)
            control.on_progress(EvaluationOpened([each.scoring for each in opened], workers))
            if faults := [each.scoring.fault for each in opened if each.scoring.fault]:
                control.stop.set(faults[0])
            elif unfinished := [each for each in opened if each.scoring.can_go_on]:
                await self._play_rounds(unfinished, plan.out, control, has_workers=workers > 0)
            for each in opened:
                await finish_reviews(each.reviews, each.scoring, control, tries_advice=tries_advice)
                each.publish(control.stop.reason, self.warn)
            return opened

    async def _play_rounds(
        self,
        opened: list[OpenExperiment],
        out: Path | None,
        control: RunControl,
        *,
        has_workers: bool,
    ) -> None:
        """Loads the models, says what the run is likely to cost, and plays it."""
        players = []  # Those whose matches are all stored or in a cache are left out.
        for each in opened:
            each.choose_rounds()
            each.folder.note_spending(each.scoring)
            if to_play := each.unplayed.experiment:
                players += to_play.players

        def estimate() -> Estimate:
            return side_by_side([each.estimate(self.pool) for each in opened], self.pool)

        await self.load([] if has_workers else players, control)
        client = await self.client(control, out)
        await self.report_budget(players, estimate, control)
        for each in opened:
            each.folder.begin_playing()
        await play_schedules(opened, self._backend, client, control, self._cache)
        await self._suggest_cap([each.scoring for each in opened], control)

    async def report_budget(
        self, players: list[Entrant], estimate: Callable[[], Estimate], control: RunControl
    ) -> None:
        """Tells a caller that wants to know what these players are likely to cost, and the cap."""
        if control.on_budget:
            with suppress(Stop):  # Whatever plays next meets the same stop, and records it.
                if budget := await in_thread(control, budget_for, players, estimate, self.pool):
                    control.on_budget(budget)

    async def _suggest_cap(self, scorings: list[Scoring], control: RunControl) -> None:
        """If the default cap stopped the run, adds to its reason a cap that would let it finish."""
        reason = control.stop.reason
        if isinstance(reason, DefaultCapReached):
            with_cap = partial(to_finish_experiments, reason, scorings, self._cache, self.pool)
            control.stop.reason = await in_own_thread(with_cap)

    def _lock_whole_run(self, folder: Path) -> None:
        """Keeps other processes out of the run that this folder is part of, as they share a cap."""
        whole = whole_run(folder)
        if whole != folder.resolve():
            self._held.enter_context(locked(whole))

    async def _prepare(self, opened: OpenExperiment, control: RunControl) -> int:
        """Checks that whoever must play can, and gives the number of workers."""
        experiment = opened.experiment
        experiment.limits = self.pool.limits
        experiment.models_file = self.pool.models_file.alias
        backend = self._backend
        notes = await in_thread(control, follow_routes, experiment.players, self.pool.models_file)
        all_notes = [*experiment.notes, *experiment.version_notes(), *notes]
        experiment.notes = list(dict.fromkeys(all_notes))
        # The first look at this property may replay matches from the cache, which blocks.
        to_play = await in_thread(control, lambda: opened.unplayed.experiment)
        if to_play:
            async with control.stop.waiting():
                await backend.check(to_play)
        return backend.workers

    async def _play(
        self, setup: Setup, record: Record, earlier: Replay | None, control: RunControl
    ) -> Result:
        # A finished match is only read, so its players need no models and no API keys.
        players = [] if earlier and earlier.outcome else setup.players
        if earlier:
            _refuse_changed_code(setup, earlier)
        control.on_progress(Planned(setup.load_game(), setup.players, setup.start))
        recorded = earlier.setup.players if earlier and players else []
        notes = await in_thread(control, follow_routes, recorded, self.pool.models_file)
        await in_thread(control, prepare_all, players, self.pool)
        client = await self.client(control, record.folder)
        tracing = self.tracing
        async with RecordedMatch.open(
            setup, record, client, control, resume=bool(earlier), notes=notes
        ) as match:
            control.on_progress(match.state)
            await self.load(players, control)
            estimate = partial(Estimator(self.pool, None).match, match.state)
            await self.report_budget(players, estimate, control)
            return await match.play(tracing, LuckMeter().measure)

    async def load(self, players: list[Entrant], control: RunControl) -> None:
        """Loads the models. If that fails or is interrupted, the run stops and can be resumed."""
        is_command = self._caller == "command"
        try:
            if models := models_of(players):
                await in_thread(control, self.pool.load, models, is_command)
        except Stop as stop:
            control.stop.set(stop)
        if is_command:
            self.pool.models_file.mark_trusted()
            reduce_garbage_collection()

    @cached_property
    def tracing(self) -> Tracing:
        if self._caller != "command":
            return host_tracing
        from robotwars_agents.tracing.export import TraceExporter  # The SDK is slow to import.

        return self._held.enter_context(closing(TraceExporter(self.warn))).tracer

    @cached_property
    def _cache(self) -> MatchCache | None:
        folder = cast(BackendOptions, self._options).get("cache")
        return MatchCache(Path(folder), self.warn) if folder else None

    @cached_property
    def _backend(self) -> Backend:
        options = cast(BackendOptions, self._options)
        backend = choose_backend(
            self.pool, self.tracing, options.get("workers"), options.get("cluster")
        )
        self._held.push_async_callback(backend.close)
        return backend


def _result_of(plan: Plan, played: list[OpenExperiment]) -> Summary | League:
    return result_of_plan(plan, [each.summary for each in played])


def _refuse_changed_code(setup: Setup, earlier: Replay) -> None:
    """Raises InputError if a file that a player loaded has changed since the match began."""
    for player in setup.players:
        if changed := earlier.tally.changed_imports(player, player.id):
            raise InputError(
                f"{player.name}: {changed[0]} has changed since play began; "
                "change it back, or start again"
            )


async def in_thread(control: RunControl, work: Callable[..., T], *arguments: object) -> T:
    """Keeps blocking work off the event loop, and stops waiting for it if the run is stopped."""
    async with control.stop.waiting():
        return await in_own_thread(partial(work, *arguments))
