"""The search, as an adapter for GEPA's loop of batch, reflection, retrial and selection.

GEPA stores nothing. A resume runs the loop again from the start, and finds each match and each
proposal in the folder, so it takes the same path without paying for it.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeVar, cast

from anyio.from_thread import BlockingPortal
from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from robotwars_agents.analysis.findings import Findings
from robotwars_agents.errors import Stop
from robotwars_agents.evaluation.leaderboard import Evaluation
from robotwars_agents.evaluation.performance import MatchSummary
from robotwars_agents.evaluation.scoring import score_stored
from robotwars_agents.improvement import stages
from robotwars_agents.improvement.budget import LEAST_PROPOSALS, MOST_PROPOSALS, Prices, caps_needed
from robotwars_agents.improvement.coach import coach_prompt, read_draft
from robotwars_agents.improvement.judging import Trial, broken_promise, judge, leader
from robotwars_agents.improvement.record import Draft, SearchEnded
from robotwars_agents.improvement.runner import StageRunner
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.threads import in_own_thread

T = TypeVar("T")
Candidate = Mapping[str, str]

MOST_REJECTIONS_IN_A_ROW = 6
_TEXT = "personality"


class _Abort(BaseException):
    """Carries an error out through GEPA, which would log an Exception and carry on."""


async def search(runner: StageRunner) -> SearchEnded:
    """Runs GEPA, which blocks, in a thread. Its matches and calls come back to this event loop."""
    async with BlockingPortal() as portal:
        ended = await in_own_thread(_Search(runner, portal).run)
    if isinstance(ended, BaseException):  # Raised inside the block, it would come out in a group.
        raise ended
    return ended


class _Search:
    """GEPA's adapter, and also its sampler, its selector, its acceptance test and its logger."""

    def __init__(self, runner: StageRunner, portal: BlockingPortal) -> None:
        self._runner, self._portal, self._task = runner, portal, runner.record.task
        self._drafts = [Draft(number=0, parent=0, text=self._task.personality, is_kept=True)]
        self._selected: list[tuple[Draft, list[float]]] = []
        self._trials: list[Trial] = []  # this round's: the parent's, then the draft's
        self._on_matches, self._on_coach, self._matches = Spend(), Spend(), 0
        self._why_ended = ""

    def run(self) -> SearchEnded | BaseException:
        sizes, me = self._task.sizes, cast(Any, self)
        try:
            optimize(
                seed_candidate={_TEXT: self._task.personality},
                trainset=[stages.SEARCH] * sizes.batch,
                valset=[stages.SELECTION] * sizes.selection,
                adapter=me,
                batch_sampler=me,
                candidate_selection_strategy=me,
                acceptance_criterion=me,
                logger=me,
                stop_callbacks=self._should_stop,
                skip_perfect_score=False,
            )
        except _Abort as abort:
            return abort.__cause__ or abort
        except Exception as error:
            return error
        return SearchEnded(finalist=self._leader().number or None, why=self._why_ended)

    def log(self, message: str) -> None:
        """GEPA would print its progress, which the drafts report instead."""

    def select_candidate_idx(self, state: Any) -> int:
        return [each[_TEXT] for each in state.program_candidates].index(self._leader().text)

    def next_minibatch_ids(self, loader: Any, state: Any) -> list[int]:
        return list(range(self._task.sizes.batch))

    def evaluate(
        self, batch: Sequence[str], candidate: Candidate, capture_traces: bool = False
    ) -> EvaluationBatch[Trial, None]:
        is_selection = batch[0] == stages.SELECTION
        trial = self._select(self._drafts[-1]) if is_selection else self._try(candidate[_TEXT])
        return EvaluationBatch([None] * len(batch), trial.scores, [trial] * len(batch))

    def make_reflective_dataset(
        self, candidate: Candidate, batch: object, components: list[str]
    ) -> dict[str, list[dict[str, Any]]]:
        return {_TEXT: [{"findings": self._trials[0].findings}]}

    def propose_new_texts(
        self, candidate: Candidate, dataset: Mapping[str, Any], components: list[str]
    ) -> dict[str, str]:
        """Gives no text for a reply that is unfit, and GEPA then begins the next round."""
        return self._on_loop(self._propose, candidate[_TEXT], dataset[_TEXT][0]["findings"])

    def should_accept(self, proposal: object, state: object) -> bool:
        draft, (parent, trial) = self._drafts[-1], self._trials
        draft.is_kept, draft.why = judge(parent, trial)
        draft.score = fmean(trial.scores)
        if not draft.is_kept:
            self._on_loop(self._report, draft)
        return draft.is_kept

    def _should_stop(self, gepa_state: object) -> bool:
        """GEPA asks this before each round."""
        proposals, self._trials = len(self._drafts) - 1, []
        prices = Prices(
            self._on_matches * (1 / self._matches), self._on_coach * (1 / max(1, proposals))
        )
        spent, limits = self._on_matches + self._on_coach, self._runner.harness.pool.limits
        if caps_needed(spent + prices.of_rounds(self._task.sizes, 1), limits):
            if proposals < LEAST_PROPOSALS:
                rest = prices.of_rounds(self._task.sizes, LEAST_PROPOSALS - proposals)
                reason = f"at these prices, the budget is too small for {LEAST_PROPOSALS} proposals"
                raise Stop(reason, caps_needed((spent + rest) * 1.5, limits))
            self._why_ended = "its half of the budget had no room for another"
        elif not any(draft.is_kept for draft in self._drafts[-MOST_REJECTIONS_IN_A_ROW:]):
            self._why_ended = f"{MOST_REJECTIONS_IN_A_ROW} in a row were rejected"
        elif proposals == MOST_PROPOSALS:
            self._why_ended = "that is the limit"
        return bool(self._why_ended)

    def _leader(self) -> Draft:
        return self._selected[leader([scores for _, scores in self._selected])][0]

    def _try(self, text: str) -> Trial:
        is_parent = not self._trials
        number, side = len(self._drafts) - (not is_parent), "parent" if is_parent else "draft"
        what = f"Draft {number}: {'scouting' if is_parent else 'trying it'}"
        self._trials.append(self._play(stages.batch(self._task, number, side, text), what))
        return self._trials[-1]

    def _select(self, draft: Draft) -> Trial:
        what = f"Draft {draft.number}: selection" if draft.number else "Scoring the original"
        trial = self._play(stages.selection(self._task, draft.number, draft.text), what)
        draft.selection_score = fmean(trial.scores)
        broken = broken_promise(trial.card)
        if broken:
            draft.is_kept, draft.why = not draft.number, broken
        if draft.is_kept:
            self._selected.append((draft, trial.scores))
        self._on_loop(self._report, draft)
        return trial

    def _play(self, stage: stages.Stage, what: str) -> Trial:
        report, scores = self._on_loop(self._runner.play, stage, what), list[float]()

        def add(match: MatchSummary, is_scored: bool) -> None:
            scores.extend(match.scores)

        self._on_matches += score_stored(
            stage.design, self._runner.record.folder / stage.folder, add
        ).spent
        self._matches += len(scores)
        assert isinstance(report, Evaluation)
        return Trial(scores, report.leaderboard[0], report.findings[0])

    async def _propose(self, parent: str, findings: Findings) -> dict[str, str]:
        task, number = self._task, len(self._drafts)
        folder = self._runner.record.folder / stages.batch(task, number, "parent", parent).folder
        prompt = coach_prompt(task, parent, findings, folder, self._drafts)
        reply = await self._runner.propose(number, prompt)
        self._on_coach += Spend(1, reply.cost_usd or 0)
        text, unfit = read_draft(task, reply, [each.text for each, _ in self._selected])
        parent_score = fmean(self._trials[0].scores)
        draft = Draft(
            number=number, parent=self._leader().number, text=text, parent_score=parent_score
        )
        self._drafts.append(draft)
        if unfit:
            draft.why = unfit
            await self._report(draft)
        return {} if unfit else {_TEXT: text}

    async def _report(self, draft: Draft) -> None:
        record = self._runner.record
        if record.drafts.get(draft.number) != draft:
            record.write(draft.model_copy())
        self._runner.control.on_progress(draft)

    def _on_loop(self, work: Callable[..., Awaitable[T]], *arguments: object) -> T:
        try:
            return self._portal.call(work, *arguments)
        except BaseException as error:
            raise _Abort from error
