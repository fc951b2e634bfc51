"""The search for a better personality. Its loop of batch, rewrite and retrial is GEPA's idea.

The search itself stores nothing. A resume runs it again from the start, and finds each match and
each proposal in the folder, so it takes the same path without paying for it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from robotwars_agents.errors import Stop
from robotwars_agents.experiment.harness import in_thread
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rows import Row, scores_of
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.statistics.intervals import paired_difference
from robotwars_agents.games.style import INVALID
from robotwars_agents.improvement import stages
from robotwars_agents.improvement.budget import LEAST_PROPOSALS, MOST_PROPOSALS, Prices, caps_needed
from robotwars_agents.improvement.coach import coach_prompt
from robotwars_agents.improvement.drafts import draft_in, why_unfit
from robotwars_agents.improvement.record import Draft, SearchEnded, Task
from robotwars_agents.improvement.runner import StageRunner
from robotwars_agents.models.limits import Spend
from robotwars_agents.players.texts.prompts import shipped_prompt
from robotwars_agents.review.findings import Findings, findings_of
from robotwars_agents.review.kept import unwatched
from robotwars_agents.review.kept_trials import KeptTrials
from robotwars_agents.review.leaks import Leak
from robotwars_agents.review.review import Review

MOST_REJECTIONS_IN_A_ROW = 6

_ERRORS_TO_FALL_BEHIND = 2  # standard errors
_MARGIN_IN_ADVICE = 1.5  # A cap that is suggested leaves room for later rounds to cost more.
_MOST_NEW_INVALID = 0.5  # as a share of a draft's decisions
_LEAST_SAVING = 0.01  # in a match


@dataclass(frozen=True)
class Results:
    """One personality's results on some matches."""

    scores: list[float]
    card: Scorecard
    findings: Findings
    reviews: list[Review]

    def move_costs(self) -> list[float]:
        """What the personality's moves cost in each match, which is 0 if there is no expert."""
        return [sum(move.cost for move in review.moves) for review in self.reviews]

    def mistake_rates(self) -> dict[str, float]:
        return {each.kind: each.count / self.card.decisions for each in self.findings.mistakes}


def broken_promise(card: Scorecard) -> str | None:
    """How this scorecard breaks the warrior's `expect`, if it does."""
    for promise in card.faithfulness:
        if promise.kept is False and promise.actual is not None:
            is_low = promise.min is not None and promise.actual < promise.min
            bound = f"under {promise.min:g}" if is_low else f"over {promise.max:g}"
            return f"it breaks expect: {promise.figure} is {promise.actual:.2f}, {bound}"
    return None


def judge(parent: Results, draft: Results) -> tuple[bool, str]:
    """Whether to keep a draft, and why, from the same batch of seeds as its parent's."""
    if broken := broken_promise(draft.card):
        return False, broken
    gain, error = _gain(parent.scores, draft.scores)
    if gain > error:
        return True, "it scored more"
    mended = _mended(parent, draft)
    if mended and gain >= -error:
        return True, f"it made fewer mistakes ({', '.join(mended)})"
    # These are costs, so the saving is the parent's less the draft's.
    saved, saved_error = _gain(draft.move_costs(), parent.move_costs())
    is_cheaper = saved > max(saved_error, _LEAST_SAVING) and not _is_far_less_valid(parent, draft)
    if is_cheaper and gain >= -_ERRORS_TO_FALL_BEHIND * error:
        return True, "its moves cost less"
    if gain < 0:
        return False, "it scored less"
    return False, "it gained no more than chance would give"


def _is_far_less_valid(parent: Results, draft: Results) -> bool:
    before = parent.mistake_rates().get(INVALID.name, 0)
    after = draft.mistake_rates().get(INVALID.name, 0)
    return after > before + _MOST_NEW_INVALID


def _mended(parent: Results, draft: Results) -> list[str]:
    """The kinds of mistake that the draft halved, unless it only traded them for others."""
    before, after = parent.mistake_rates(), draft.mistake_rates()
    # A robot that no longer shoots itself on turn 2 may live to walk into a wall on turn 4.
    lives_longer = draft.card.decisions > parent.card.decisions
    errs_more = sum(after.values()) > sum(before.values()) and not lives_longer
    if errs_more or _is_far_less_valid(parent, draft):
        return []
    return [kind for kind, rate in before.items() if after.get(kind, 0) <= rate / 2]


def leader(selections: Sequence[Sequence[float]]) -> int:
    """The latest personality that is not clearly behind the best on the selection matches.

    Each has already beaten its parent once, which says more than a small lead here does.
    """
    best = max(selections, key=fmean)
    contenders = []
    for index, scores in enumerate(selections):
        gain, error = _gain(best, scores)
        if gain >= -_ERRORS_TO_FALL_BEHIND * error:
            contenders.append(index)
    return max(contenders)


def _gain(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The mean difference on the same seeds, and its standard error."""
    return paired_difference(np.subtract(after, before))


class Search:
    """One search, from the original to its finalist."""

    def __init__(self, runner: StageRunner, task: Task, earlier: Sequence[Row]) -> None:
        """The `earlier` matches were paid for out of the search's share of the budget."""
        self._runner = runner
        self._task = task
        self._drafts: list[Draft] = []
        self._reviews: dict[str, list[Review]] = defaultdict(list)  # by each personality's key
        self._selected: list[tuple[Draft, list[float]]] = []  # each with its scores in selection
        self._spent_on_matches = sum((row.bill.spent for row in earlier), Spend())
        self._spent_on_coach = Spend()
        self._matches = sum(row.is_entrant for row in earlier)

    async def run(self) -> SearchEnded:
        """Tries drafts until the search ends. Raises Stop if it cannot go on."""
        original = Draft(number=0, parent=0, text=self._task.personality, is_kept=True)
        await self._select(original)
        self._add(original)
        while not (why := self._why_ended()):
            self._add(await self._next_draft())
        return SearchEnded(finalist=self._leader().number or None, why=why)

    async def _next_draft(self) -> Draft:
        """Has the coach rewrite the leader from its play on a new batch, and judges the result."""
        task = self._task
        number = len(self._drafts)
        parent = self._leader()
        batch = stages.batch(task, number, "parent", parent.text)
        before = await self._play(batch, f"Draft {number}: scouting")
        folder = self._runner.record.folder / batch.folder
        # One batch is too few for most leaks to stand out, so they come from all its matches.
        so_far = self._reviews[batch.experiment.entrants[0].key]
        leaks = await in_thread(self._runner.control, self._leaks_in, so_far, folder)
        findings = replace(before.findings, leaks=leaks)
        prompt = coach_prompt(task, parent.text, findings, folder, self._drafts)
        text = await self._ask_coach(number, prompt, parent.text)

        draft = Draft(
            number=number, parent=parent.number, text=text or "", parent_score=fmean(before.scores)
        )
        tried = [each.text for each, _ in self._selected]
        if unfit := why_unfit(text, task.most_chars, tried):
            draft.why = unfit
            return draft
        second_batch = stages.batch(task, number, "draft", draft.text)
        after = await self._play(second_batch, f"Draft {number}: trying it")
        draft.score = fmean(after.scores)
        draft.is_kept, draft.why = judge(before, after)
        if draft.is_kept:
            await self._select(draft)
        return draft

    async def _ask_coach(self, number: int, prompt: str, current: str) -> str | None:
        """The coach's draft. If its reply holds none, it is asked once more."""
        prompts = [prompt, shipped_prompt("coach-again.md", report=prompt)]
        for attempt, asked in enumerate(prompts):
            reply = await self._runner.propose(number, attempt, asked)
            self._spent_on_coach += reply.spend
            if text := draft_in(reply, current):
                return text
        return None

    async def _select(self, draft: Draft) -> None:
        """Plays the selection matches. A broken promise there rejects any but the original."""
        what = f"Draft {draft.number}: selection" if draft.number else "Scoring the original"
        results = await self._play(stages.selection(self._task, draft.number, draft.text), what)
        draft.selection_score = fmean(results.scores)
        if broken := broken_promise(results.card):
            draft.is_kept = draft.number == 0
            draft.why = broken
        if draft.is_kept:
            self._selected.append((draft, results.scores))

    async def _play(self, stage: stages.Stage, what: str) -> Results:
        summary, rows = await self._runner.play(stage, what)
        assert isinstance(summary, Evaluation)
        self._spent_on_matches = sum((row.bill.spent for row in rows), self._spent_on_matches)
        self._matches += summary.matches
        reviews = [row.review for row in rows if row.review]
        self._reviews[stage.experiment.entrants[0].key] += reviews
        return Results(scores_of(rows), summary.leaderboard[0], summary.findings[0], reviews)

    def _leaks_in(self, reviews: list[Review], folder: Path) -> list[Leak]:
        """A personality's leaks. Its trials are kept in `folder`, for a resumed search to reuse."""
        name = self._task.original.id
        game = self._task.experiment.load_game()
        trials = KeptTrials(game, folder)
        trials.play({name: reviews}, unwatched)
        return findings_of(name, game, reviews, trials.of(name, reviews)).leaks

    def _add(self, draft: Draft) -> None:
        self._drafts.append(draft)
        if self._runner.record.drafts.get(draft.number) != draft:
            self._runner.record.write(draft)
        self._runner.control.on_progress(draft)

    def _leader(self) -> Draft:
        index = leader([scores for _, scores in self._selected])
        draft, _ = self._selected[index]
        return draft

    def _why_ended(self) -> str | None:
        """Why the search is over, or None if it goes on.

        Raises Stop if the budget ends it before it has had a fair try.
        """
        proposals = len(self._drafts) - 1
        sizes = self._task.sizes
        prices = Prices(
            match=self._spent_on_matches * (1 / self._matches),
            proposal=self._spent_on_coach * (1 / max(1, proposals)),
        )
        spent = self._spent_on_matches + self._spent_on_coach
        limits = self._runner.harness.pool.limits
        is_out_of_room = bool(caps_needed(spent + prices.of_rounds(sizes, 1), limits))
        if is_out_of_room:
            if proposals < LEAST_PROPOSALS:
                rest = prices.of_rounds(sizes, LEAST_PROPOSALS - proposals)
                reason = f"at these prices, the budget is too small for {LEAST_PROPOSALS} proposals"
                raise Stop(reason, caps_needed((spent + rest) * _MARGIN_IN_ADVICE, limits))
            return "its half of the budget had no room for another"
        if not any(draft.is_kept for draft in self._drafts[-MOST_REJECTIONS_IN_A_ROW:]):
            return f"{MOST_REJECTIONS_IN_A_ROW} in a row were rejected"
        return "that is the limit" if proposals == MOST_PROPOSALS else None
