"""Turns the schedule's matches, in scheduled order, into a report."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from robotwars_agents.errors import BadRecord, Warn
from robotwars_agents.experiment.balance import BalanceTally
from robotwars_agents.experiment.caveats import Caveats
from robotwars_agents.experiment.identity import schedule_digest
from robotwars_agents.experiment.kinds import kind_of
from robotwars_agents.experiment.performance import MatchSummary, summarise_match
from robotwars_agents.experiment.references import ReferenceTally
from robotwars_agents.experiment.report import Reused, Summary
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.match.record import MATCHES_FOLDER
from robotwars_agents.models.limits import Spend
from robotwars_agents.review.findings import FindingsBuilder

UNFINISHED = "some matches are still to be played"

OnMatch = Callable[[MatchSummary, bool], None]  # The flag says whether the match is scored.


class Scoring:
    """Scores rounds up to the first that is not whole, and only counts the cost of the rest.

    Short matches finish first, so scoring whichever happen to be done would bias every score.
    """

    def __init__(self, design: Experiment, out: Path | None, *on_match: OnMatch) -> None:
        self.design, self.out, self._on_match = design, out, on_match
        self.kind, self.game = kind_of(design), design.load_game()
        self.scorer, self._caveats = self.kind.scorer(self.game), Caveats(design)
        per_seed = self.kind.round_size if self.kind.shares_seeds else 1
        self._balance = BalanceTally(self.game.seats, per_seed)
        self._references = ReferenceTally(design)
        names = [entrant.player.id for entrant in design.entrants]
        self._findings = {name: FindingsBuilder(name, self.game) for name in names}
        self.fault: str | None = None  # why nothing more can be scored
        self.spent = Spend()
        self._reused, self.provenance = Reused(), Provenance()
        for player in design.players:
            self.provenance.add_player(player)
        self.finished = self.last_round_begun = 0
        self._rounds = self._rounds_scored = self._begun = 0
        self._is_priced = True

    @property
    def complete(self) -> bool:
        return self.scorer.is_decided or self._rounds_scored == self.kind.round_count

    @property
    def can_go_on(self) -> bool:
        return not (self.complete or self.fault)

    def add(self, matches: list[MatchSummary | None]) -> None:
        """Takes the next round. None stands for a match that has not been begun."""
        begun = [match for match in matches if match]
        finished = sum(match.finished for match in begun)
        for match in begun:
            self._caveats.add_calls(match)
        if self.can_go_on:
            self.fault = self._caveats.lost_difference()
        is_next = self._rounds == self._rounds_scored and self.can_go_on
        self._rounds, self.finished = self._rounds + 1, self.finished + finished
        if counted := is_next and finished == len(matches):
            self.scorer.add(begun)
            self._rounds_scored += 1
        for match in begun:
            self._begun, self.last_round_begun = self._begun + 1, self._rounds
            self._add_spending(match)
            if counted:
                self._add_scored(match)
            for on_match in self._on_match:
                on_match(match, counted)

    def _add_spending(self, match: MatchSummary) -> None:
        names = {player.seat: player.name for player in match.players}
        self.provenance.add(match.provenance, names, is_paid_here=not match.is_reused)
        is_priced = not any(
            match.result.players[player.seat].cost_usd is None
            and (player.spent.calls or "replies" in player.counts)
            for player in match.players
        )
        if match.is_reused:
            self._reused = self._reused.plus(match.spent, is_priced)
            return
        self.spent += match.spent
        self._is_priced &= is_priced

    def _add_scored(self, match: MatchSummary) -> None:
        self._balance.add(match)
        self._references.add(match)
        self._caveats.add_scored(match)
        for player in match.players:
            if player.review:
                self._findings[player.name].add(player.review)

    def own_notes(self) -> list[str]:
        """The report's notes, but for those on where its replies came from."""
        return [*self._caveats.notes(), *self.design.notes]

    def report(self, reason: str) -> Summary:
        """The result so far. `reason` says why it stopped, if it is not complete."""
        scored = self._rounds_scored * self.kind.round_size
        has_cost = self._is_priced and (self.spent.calls or self.complete)
        common = Summary(
            status="finished" if self.complete else "stopped",
            game=self.design.game,
            seed=self.design.seed,
            out=str(self.out) if self.out else None,
            matches=scored,
            unscored=self._begun - scored,
            calls=self.spent.calls,
            cost_usd=round(self.spent.cost, 12) if has_cost else None,
            notes=[*self.own_notes(), *self.provenance.notes()],
            reason=None if self.complete else self.fault or reason,
            balance=self._balance.balance(),
            failed_gates=[],
            references=self._references.scores(),
            settings=self.design.settings,
            schedule=schedule_digest(self.design),
            unanswered=self.provenance.unanswered,
            reused=self._reused,
            findings=[builder.build() for builder in self._findings.values()],
        )
        return self.scorer.report(common)


def score_stored(design: Experiment, out: Path | None, *on_match: OnMatch) -> Scoring:
    """Scores the records that a folder holds, and plays nothing."""
    scoring, folder = Scoring(design, out, *on_match), out and out / MATCHES_FOLDER
    if not (folder and folder.is_dir()):
        return scoring
    with os.scandir(folder) as entries:
        unseen = sum(1 for _ in entries) + len(design.superseded)
    for one_round in scoring.kind.rounds():
        found = sum((folder.parent / scheduled.folder).exists() for scheduled in one_round)
        if not unseen or (scoring.complete and not found):  # The rest of the schedule is unplayed.
            break
        scoring.add([stored_match(out, scheduled) for scheduled in one_round])
        unseen -= found
    return scoring


def scored_matches(design: Experiment, out: Path, warn: Warn) -> Iterator[MatchSummary]:
    """The matches that a folder's scores come from, one at a time."""
    scoring = Scoring(design, out)
    for one_round in scoring.kind.rounds():
        matches = [stored_match(out, scheduled) for scheduled in one_round]
        if not (scoring.can_go_on and all(match and match.finished for match in matches)):
            break
        scoring.add(matches)
        yield from () if scoring.fault else filter(None, matches)
    if not scoring.complete:
        warn(f"{out} is not finished, so only the rounds that are scored so far are given")


def stored_match(out: Path | None, scheduled: ScheduledMatch) -> MatchSummary | None:
    """Replays a match's record, if the folder has one."""
    try:
        record = scheduled.record(out)
        return summarise_match(scheduled, record) if record.exists() else None
    except BadRecord as error:
        raise BadRecord(f"{error}; delete that match's folder to play it again") from None
