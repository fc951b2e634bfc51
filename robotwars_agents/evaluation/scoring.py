"""Turns the schedule's matches, in scheduled order, into a report."""

from pathlib import Path

from robotwars_agents.evaluation.balance import BalanceTally
from robotwars_agents.evaluation.comparison import Comparer
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.leaderboard import Leaderboard
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.report import Judge, Progress, Report
from robotwars_agents.evaluation.spreadsheet import Spreadsheet
from robotwars_agents.games.protocol import AnyGame


class Scoring:
    """Scores stop at the first round that is not whole.

    Short matches finish first, so counting whichever happen to be done would bias every score.
    """

    def __init__(
        self, design: Design, game: AnyGame, out: Path | None, sheet: Spreadsheet | None
    ) -> None:
        self._design, self._out, self._sheet = design, out, sheet
        self.judge: Judge = (Comparer if design.kind == "ab" else Leaderboard)(design, game)
        self._balance = BalanceTally(game.seats)
        self.complete = True  # so far
        self.finished = 0
        self.calls, self.cost = 0, 0.0
        self._scored = self._unscored = 0
        self._priced = True

    def add(self, matches: list[Played | None]) -> None:
        """Takes one round. None stands for a match that has not been begun."""
        begun = [match for match in matches if match]
        finished = sum(match.finished for match in begun)
        wanted = not self.judge.satisfied
        self.complete = self.complete and (finished == len(matches) or not wanted)
        if counted := wanted and self.complete:
            self.judge.add(begun)
            self._scored += len(begun)
            for match in begun:
                self._balance.add(match)
        else:
            self._unscored += len(begun)
        self.finished += finished
        for match in begun:
            self.calls += match.spent[0]
            self.cost += match.spent[1]
            standings = [(p.standing, "replies" in p.counts) for p in match.players]
            if any(s.cost_usd is None and (asked or s.input_tokens) for s, asked in standings):
                self._priced = False
            if self._sheet:
                self._sheet.add(match, counted=counted)

    def report(self, reason: str) -> Report:
        progress = Progress(
            status="finished" if self.complete else "stopped",
            game=self._design.game,
            seed=self._design.seed,
            out=str(self._out) if self._out else None,
            matches=self._scored,
            unscored=self._unscored,
            calls=self.calls,
            cost_usd=round(self.cost, 12)
            if self._priced and (self.calls or self.complete)
            else None,
            notes=self._design.notes,
            reason=None if self.complete else reason,
            balance=self._balance.balance(),
        )
        return self.judge.report(progress)
