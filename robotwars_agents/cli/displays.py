"""What the terminal shows of a run: its first line, its progress, its result and any stop."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from robotwars_agents.cli.flag_groups import BACKEND, DISPLAY
from robotwars_agents.cli.flags import Flags
from robotwars_agents.cli.output import GATE_NOT_MET, INTERRUPTED, STOPPED, say, warn
from robotwars_agents.cli.results import show
from robotwars_agents.errors import Stop, option, shell_line
from robotwars_agents.experiment.estimating.budget import Budget
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.runner import EvaluationOpened, MatchesFinished
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.league import merged_notes
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.spec import Experiment, Plan
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.improvement.runner import Doing
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import KILLED, Stopped
from robotwars_agents.models.embedded.weights import DEMONSTRATIONS
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import models_of, unversioned_agents
from robotwars_agents.report.terminal.player import people_among
from robotwars_agents.report.terminal.printing import plain
from robotwars_agents.report.terminal.progress import (
    logging_waits,
    progress_bar,
    review_progress,
    waiting_words,
)
from robotwars_agents.report.wording.estimates import budget_in_words, estimate_report
from robotwars_agents.report.wording.improvement import draft_line, improvement_report
from robotwars_agents.report.wording.league import plan_report
from robotwars_agents.report.wording.resuming import resume_command, way_to_resume
from robotwars_agents.review.kept import DecisionsReviewed

_MATCHES_A_LINE = 20  # in a log, where no line can be redrawn
_TIMES_TO_HALVE = 4  # An interval's width goes with one over the root of the matches.


class Display(ExitStack):
    """Follows one run through its `control`. Leaving its block ends whatever it started."""

    def __init__(self, harness: Harness, flags: Flags) -> None:
        super().__init__()
        self.control = RunControl(self.on_progress, on_budget=self._show_budget)
        self._harness = harness
        self._flags = flags
        self._out = flags["out"]
        self._as_json = flags.get("json", False)
        self._live = self.enter_context(ExitStack())  # what redraws the terminal

    def on_progress(self, event: object) -> None:
        raise NotImplementedError

    def finish(self, result: Any) -> int:
        """Shows the result, and gives the exit code."""
        raise NotImplementedError

    def _show_budget(self, budget: Budget) -> None:
        say(budget_in_words(budget))

    def _show_estimate(self, estimate: Estimate) -> None:
        show(estimate, estimate_report(estimate), self._as_json)

    def _say_first_line(self, what: str, players: Sequence[Entrant], seed: int | None) -> None:
        models = list(dict.fromkeys(models_of(players)))
        on_models = f" on {', '.join(models)}" if models else ""
        with_seed = "" if seed is None else f", seed {seed}"
        say(f"{what}{on_models}{with_seed}, recorded in {self._out}")
        if models and not (self._is_redrawn() or people_among(players)):
            self._live.enter_context(logging_waits(self._harness.pool.limiter.waits, say))
        if small := [model for model in models if model in DEMONSTRATIONS]:
            say(f"{small[0]} is a demonstration; choose a stronger one with --model PROVIDER/MODEL")

    def _is_redrawn(self) -> bool:
        """Whether the progress is one display that changes, rather than lines in a log."""
        return sys.stderr.isatty() and not Console(stderr=True).is_dumb_terminal

    def _spent(self) -> str:
        spent = self._harness.pool.limiter.spent
        cost = f", {dollars(spent.cost)}" if spent.cost else ""
        return f"({counted(spent.calls, 'call')}{cost})" if spent.calls else ""

    def _waiting(self) -> str:
        return waiting_words(self._harness.pool.limiter.waits())

    def _resume_command(self, players: Iterable[Entrant]) -> str:
        return resume_command(self._out, players, self._unrecorded_flags())

    def _unrecorded_flags(self) -> list[str]:
        """The run's flags that `resume` also takes, but cannot read from the folder."""
        words: list[str] = []
        for name in (*BACKEND, *DISPLAY):
            if name not in self._flags:
                continue
            words.append(option(name))
            value = self._flags[name]
            if value is not True and value != "":
                words.append(str(value))
        return words

    def _explain_stop(self, players: Sequence[Entrant]) -> int:
        stop = self.control.stop.reason or Stop(KILLED)
        say(f"stopped: {stop}")
        resume = way_to_resume(self._out, Stopped.of(stop), players, flags=self._unrecorded_flags())
        if resume.command:
            say(f"{resume.lead} {resume.command}")
        return INTERRUPTED if stop.kind == "interrupted" else STOPPED


class EvaluationDisplay(Display):
    """An evaluation, a comparison or a dry run on the terminal."""

    _advance: Any = None
    _on_review: Any = None

    def on_progress(self, event: object) -> None:
        match event:
            case Plan(parts):
                self._introduce([part.experiment for part in parts])
            case EvaluationOpened(stored, workers):
                self._introduce([each.experiment for each in stored])
                if any(each.can_go_on for each in stored):
                    self._say_what_is_played(stored, workers)
            case MatchesFinished(finished, total_matches) if not self._advance:
                self._advance = self._live.enter_context(
                    progress_bar(
                        finished, total_matches, self._spent, self._waiting, live=self._is_redrawn()
                    )
                )
            case MatchesFinished():
                self._advance()
            case DecisionsReviewed():
                if not self._on_review:
                    self._live.close()
                    self._on_review = self._live.enter_context(review_progress())
                self._on_review(event)

    def finish(self, result: Any) -> int:
        self._live.close()
        if isinstance(result, Estimate):
            self._show_estimate(result)
            if result.pilot:
                say(f"To go on from the pilot: {self._resume_command(self._players)}")
            return 0
        show(result, plan_report(result, self._experiments), self._as_json)
        if result.status == "stopped":
            return self._explain_stop(self._players)
        if isinstance(result, Comparison) and result.pairs_to_go:
            self._say_how_to("go on", f"--max-pairs {result.pairs + result.pairs_to_go}")
        if isinstance(result, Evaluation) and _has_close_leaders(result):
            matches = _TIMES_TO_HALVE * result.leaderboard[0].matches
            self._say_how_to("halve the intervals", f"--matches {matches}")
        for failure in result.failed_gates:
            say(f"gate not met: {failure}")
        return GATE_NOT_MET if result.failed_gates else 0

    def _say_how_to(self, aim: str, flags: str) -> None:
        say(f"To {aim}, repeat the command with: --out {shell_line([str(self._out)])} {flags}")
        if unversioned_agents(self._players):
            say("Without --agent-version, the agent's matches are played and paid for again.")

    def _introduce(self, experiments: list[Experiment]) -> None:
        self._experiments = experiments
        self._players = [player for each in experiments for player in each.players]
        first = experiments[0]
        if first.stops_at_verdict:
            say("From A to B:" if first.differences else "Nothing differs between A and B.")
        for line in "\n".join(first.differences).splitlines():
            say(f"  {line}")
        for note in merged_notes({each.suite: each.notes for each in experiments}):
            warn(note)

    def _say_what_is_played(self, stored: Sequence[Scoring], workers: int) -> None:
        first = stored[0].experiment
        what = counted(sum(each.schedule.total for each in stored), "match")
        if first.stops_at_verdict:
            what = f"Up to {what}"
        if len(stored) > 1:
            what += f" of {listed(each.experiment.suite for each in stored)}"
        if workers:
            what += f" for {counted(workers, 'worker')}"
        is_one_seed = all(each.experiment.seed == first.seed for each in stored)
        self._say_first_line(what, self._players, first.seed if is_one_seed else None)


def _has_close_leaders(result: Evaluation) -> bool:
    """Whether more matches could show who is first. A suite has no more puzzles to ask."""
    contenders = [card for card in result.leaderboard if card.ranks[0] == 1]
    return len(contenders) > 1 and result.format != "puzzles"


class ImprovementDisplay(Display):
    """An improvement: a line for each draft, and on a terminal a status line below them."""

    _doing = ""  # the stage that is under way
    _line = ""  # that stage, and how far it has got

    def __rich__(self) -> Text:
        """The status line, which Rich asks for afresh each time that it draws."""
        return plain(" ".join(filter(None, [self._line, self._spent(), self._waiting()])))

    def on_progress(self, event: object) -> None:
        match event:
            case Task():
                self._task = event
                self._say_first_line(
                    f"Improving {event.file_name}", event.players, event.experiment.seed
                )
                if self._is_redrawn():
                    self._live.enter_context(
                        Live(self, console=Console(stderr=True), transient=True)
                    )
            case Draft():
                say(f"{draft_line(event)} {self._spent()}".rstrip())
            case Doing(what):
                self._doing = what
                self._set_status(what)
            case MatchesFinished(finished, total):
                is_due = finished > 0 and finished % _MATCHES_A_LINE == 0
                line = f"{self._doing}, {finished} of at most {total} matches"
                self._set_status(line, is_logged=is_due)
            case DecisionsReviewed(done, total):
                self._set_status(f"{self._doing}, {done} of {total} decisions reviewed")

    def finish(self, result: Any) -> int:
        self._live.close()
        if isinstance(result, Estimate):
            self._show_estimate(result)
            return 0
        show(result, improvement_report(result, self._task), self._as_json)
        return self._explain_stop(self._task.players) if result.status == "stopped" else 0

    def _set_status(self, line: str, *, is_logged: bool = False) -> None:
        self._line = line
        if is_logged and not self._is_redrawn():
            say(f"{line} {self._spent()}".rstrip())
