"""An experiment whose folder is held for one run: what it has, and what is left to play."""

from contextlib import ExitStack
from itertools import takewhile

from robotwars_agents.errors import Stop, Warn
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.estimating.estimator import Estimator
from robotwars_agents.experiment.estimating.forecast import Pilot
from robotwars_agents.experiment.reviewing import ReviewQueue
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.spec import Part
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.folder import ExperimentFolder
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.experiment.storing.unplayed import Unplayed
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.waits import WAITS


class OpenExperiment(ExitStack):
    """Holds an experiment's folder and its queue of reviews, until its `with` block ends."""

    scoring: Scoring  # of what is stored, and after play of all that there is
    unplayed: Unplayed
    summary: Evaluation | Comparison  # once it is published

    def __init__(self, part: Part, pilot_matches: int | None = None) -> None:
        super().__init__()
        self.experiment = part.experiment
        self.out = part.out
        self.pilot = None if pilot_matches is None else Pilot(self.experiment, pilot_matches)
        self.most_rounds: int | None = None  # Later rounds are only read.
        self.folder = self.enter_context(ExperimentFolder(self.experiment, self.out))
        self.reviews = self.enter_context(ReviewQueue(WAITS.bot_decisions_reviewed))

    def read(self, cache: MatchCache | None, *, is_repeat: bool) -> None:
        """Scores what the folder holds. See `Unplayed` for `is_repeat`."""
        self.scoring = score_stored(self.experiment, self.out)
        self.unplayed = Unplayed(self.scoring, cache, is_repeat=is_repeat)

    def set_aside_outdated(self, warn: Warn) -> None:
        """Moves away the stored matches that must be played again. `scoring` is then stale."""
        self.folder.set_aside(self.unplayed.outdated)
        self.experiment.notes.append(self.unplayed.outdated_note)
        warn(self.unplayed.outdated_note)  # This is said before they are paid for.

    def choose_rounds(self) -> None:
        """Sets `most_rounds`, for a pilot or for a run that a cache holds whole."""
        if self.pilot:
            self.most_rounds = self.pilot.choose_rounds(self.unplayed.is_stored)
        else:
            self.most_rounds = self.unplayed.last_round

    def estimate(self, pool: ModelPool) -> Estimate:
        """Estimates the matches that this run must play."""
        estimator = Estimator(pool, None)
        estimator.learn_from(self.scoring.rows)
        last = self.most_rounds or self.scoring.schedule.round_count
        matches = takewhile(lambda match: match.round <= last, self.unplayed)
        return estimator.experiment(self.experiment, matches)

    def publish(self, reason: Stop | None, warn: Warn) -> None:
        """Works out the summary and writes the result files. `reason` is what stopped the run."""
        stop = self.scoring.fault or reason or Stop("only a pilot was played")
        self.summary = self.scoring.summary(str(stop))
        self.folder.publish(self.scoring, self.summary, stop, warn)
