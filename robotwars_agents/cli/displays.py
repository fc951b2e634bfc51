"""What the terminal shows of a run: its first line, its progress, its result and any stop."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from robotwars_agents.cli.flag_groups import BACKEND, DISPLAY
from robotwars_agents.cli.flags import Flags
from robotwars_agents.cli.output import GATE_NOT_MET, INTERRUPTED, STOPPED, say, warn
from robotwars_agents.cli.results import show, show_match
from robotwars_agents.cli.viewing import open_browser, serve_until_interrupted
from robotwars_agents.errors import InputError, Stop, command, option, shell_line
from robotwars_agents.experiment.estimating.budget import Budget
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.explanation import match_highlights
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.runner import EvaluationOpened, MatchesFinished
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.paths import shipped
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.improvement.runner import Doing
from robotwars_agents.match.control import Asking, Planned, RunControl, StepTaken
from robotwars_agents.match.lines import KILLED, Stopped
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.embedded.weights import DEMONSTRATIONS, download_size, is_embedded
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import models_of, unversioned_agents
from robotwars_agents.report.announcer import Announcer, load_announcer, model_of_the_run
from robotwars_agents.report.blocks import Note, Report
from robotwars_agents.report.terminal.live import LiveBoard, Transcript
from robotwars_agents.report.terminal.player import TerminalPlayer, people_among
from robotwars_agents.report.terminal.printing import plain
from robotwars_agents.report.terminal.progress import (
    logging_waits,
    progress_bar,
    review_progress,
    waiting_words,
)
from robotwars_agents.report.web.match_site import BrowserPlayer, MatchSite
from robotwars_agents.report.web.server import Server
from robotwars_agents.report.wording.estimates import budget_in_words, estimate_report
from robotwars_agents.report.wording.findings import highlights_report
from robotwars_agents.report.wording.improvement import draft_line, improvement_report
from robotwars_agents.report.wording.results import experiment_report
from robotwars_agents.report.wording.resuming import resume_command, way_to_resume
from robotwars_agents.review.findings import why_no_review
from robotwars_agents.review.kept import DecisionsReviewed
from robotwars_agents.waits import WAITS

_LONGEST_DELAY = 3600  # seconds
_MATCHES_A_LINE = 20  # in a log, where no line can be redrawn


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


class MatchDisplay(Display):
    """A match on the terminal, and in the browser or with an announcer if those were asked for."""

    _console: Console
    _is_drawn = False
    _site: MatchSite | None = None
    _announcer: Announcer | None = None
    _view: TerminalPlayer | Transcript | LiveBoard | None = None

    def on_progress(self, event: object) -> None:
        if isinstance(event, Planned):
            self._prepare(event)
        elif isinstance(event, MatchState):
            self._open(event)
        elif isinstance(event, Asking) and isinstance(self._view, LiveBoard) and not self._is_drawn:
            self._start_drawing(self._view)
        if self._view:
            self._view.on_progress(event)
        if self._announcer and isinstance(event, StepTaken):
            self._announcer.add(event.step)

    def finish(self, result: Any) -> int:
        if isinstance(result, Estimate):
            self._show_estimate(result)
            return 0
        match = self._match
        self._live.close()
        if self._announcer and match.outcome:
            self._announcer.on_comment = _say_comment
        show_match(match, result, self._as_json)
        if match.outcome:
            self._follow_the_ending(result)
            code = 0
        else:
            code = self._explain_stop(match.setup.players)
        if self._site:
            self._keep_serving(self._site)
        return code

    def _start_drawing(self, board: LiveBoard) -> None:
        self._is_drawn = True
        rate = 15 if self.control.delay else 5
        self._live.enter_context(Live(board, console=self._console, refresh_per_second=rate))
        self._live.callback(board.on_progress, Asking([]))  # The last frame shows nobody thinking.

    def _follow_the_ending(self, result: Any) -> None:
        """Shows what comes after a finished match's standings: seed, review and last comments."""
        if self._people:
            say(f"The seed was {self._match.setup.seed}.")
        if not self._as_json:
            self._review(result)
        if self._announcer:
            self._announcer.finish()

    def _keep_serving(self, site: MatchSite) -> None:
        """Serves a finished match until Ctrl-C on a terminal, and otherwise only for a moment."""
        if self._match.outcome and sys.stderr.isatty() and not self._as_json:
            serve_until_interrupted()
        elif site.is_watched or self._was_stopped:
            # An open page gets the ending before the server goes, even from a quick resume.
            with suppress(KeyboardInterrupt):
                self._server.wait_for_a_poll(WAITS.for_the_page)

    def _review(self, result: Any) -> None:
        """Shows the expert's review of the match.

        A slow expert is waited for only if a person played, or if the page is being served.
        """
        game = self._match.game
        is_served = self._site is not None and sys.stderr.isatty()
        if why := why_no_review(game, len(self._match.setup.players)):
            show(result, Report(notes=[Note([f"There is no review, since {why}."])]), as_json=False)
            return
        if not game.expert:
            return
        if game.expert.is_slow and not (self._people or is_served):
            later = f"For the turning point and the better moves: {command('explain', self._out)}"
            show(result, Report(notes=[Note([later])]), as_json=False)
            return
        with suppress(KeyboardInterrupt):
            with review_progress() as on_review:
                highlights = match_highlights(self._out, on_review)
            show(result, highlights_report(highlights, self._people), as_json=False)
            if is_served and self._site and self._site.read_review():
                say("Reload the page to see each move's chances.")

    def _is_redrawn(self) -> bool:
        is_a_terminal = self._stream.isatty() and not self._console.is_dumb_terminal
        return is_a_terminal and "no_animate" not in self._flags

    def _prepare(self, planned: Planned) -> None:
        """Sets up what the flags ask for, so that a wrong one is refused before any record."""
        flags = self._flags
        game = planned.game
        self._people = people_among(planned.players)
        if not 0 <= flags.get("delay", 0) <= _LONGEST_DELAY:
            raise InputError(f"--delay should be from 0 to {_LONGEST_DELAY} seconds")
        self._stream = sys.stderr if self._as_json else sys.stdout
        self._console = Console(file=self._stream)
        self._player = None
        if self._people and "browser" in flags:
            self._player = BrowserPlayer(game, self._people)
            self.control.ask = self._player.ask
        elif self._people:  # The live board would give the other players away.
            self._view = TerminalPlayer(self._stream)
            self.control.ask = self._view.ask
        if "announcer" in flags:
            spec = flags["announcer"] or str(shipped("warriors") / "_announcer.md")
            model = flags.get("model") or model_of_the_run(spec, self._out)
            self._commentator = load_announcer(spec, game, model, self._harness.pool)
        if "browser" in flags:
            self._server = self.enter_context(Server(flags["browser"]))
            self._flags = {**flags, "browser": self._server.port}  # so that an open page reconnects

    def _open(self, match: MatchState) -> None:
        flags = self._flags
        players = match.setup.players
        self._match = match
        self._was_stopped = match.steps > 0
        if "browser" in flags:
            self._site = MatchSite(self._out, self._player, self._unrecorded_flags())
            self.enter_context(self._server.serving(self._site))
            open_browser(self._server.url)
        if match.outcome:
            return
        # The seed would tell a person the rivals' squares and every roll.
        seed = None if self._people else match.setup.seed
        self._say_first_line(f"{len(players)} players", players, seed)
        if "announcer" in flags:
            self._start_announcer(match)
        self.control.delay = flags.get("delay", 0)
        if self._people:
            return
        if self._is_redrawn():
            self._view = LiveBoard(match.game, [player.id for player in players], match.position)
            self.control.delay = flags.get("delay", match.game.pace)
        else:
            self._view = Transcript(match.game, self._stream)
        if self._announcer:
            self._announcer.on_comment = self._view.announced

    def _start_announcer(self, match: MatchState) -> None:
        model = self._commentator.model
        size = download_size(model)
        download = f", and first downloads {size}" if size else ""
        say(f"The announcer is on {model}{download}.")
        if not is_embedded(model):
            say("Its calls count against the caps, and are not part of the likely cost.")
        announcer = Announcer(
            self._commentator, match, self._out.absolute(), self._harness.pool, self.control.stop
        )
        if announcer.waits_for_the_end:
            say("The players need all of its model's places, so it speaks after the match.")
        self._announcer = self.enter_context(closing(announcer))


def _say_comment(turn: int, text: str) -> None:
    say(f"Announcer, turn {turn}: {text}")


class EvaluationDisplay(Display):
    """An evaluation, a comparison or a dry run on the terminal."""

    _advance: Any = None
    _on_review: Any = None

    def on_progress(self, event: object) -> None:
        match event:
            case Experiment():
                self._introduce(event)
            case EvaluationOpened(stored, workers):
                experiment = stored.experiment
                self._introduce(experiment)
                total = counted(stored.schedule.total, "match")
                what = f"Up to {total}" if experiment.stops_at_verdict else total
                if workers:
                    what += f" for {counted(workers, 'worker')}"
                if stored.can_go_on:
                    self._say_first_line(what, experiment.players, experiment.seed)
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
                say(f"To go on from the pilot: {self._resume_command(self._experiment.players)}")
            return 0
        show(result, experiment_report(result, self._experiment.load_game()), self._as_json)
        if result.status == "stopped":
            return self._explain_stop(self._experiment.players)
        if isinstance(result, Comparison) and result.pairs_to_go:
            more = f"--max-pairs {result.pairs + result.pairs_to_go}"
            say(f"To go on, repeat the command with: --out {shell_line([str(self._out)])} {more}")
            if unversioned_agents(self._experiment.players):
                say("With no --agent-version, that plays and pays for an agent's pairs again.")
        for failure in result.failed_gates:
            say(f"gate not met: {failure}")
        return GATE_NOT_MET if result.failed_gates else 0

    def _introduce(self, experiment: Experiment) -> None:
        self._experiment = experiment
        if experiment.stops_at_verdict:
            say("From A to B:" if experiment.differences else "Nothing differs between A and B.")
        for line in "\n".join(experiment.differences).splitlines():
            say(f"  {line}")
        for note in experiment.notes:
            warn(note)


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
