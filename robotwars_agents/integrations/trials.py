"""What an agent may ask of the harness. The MCP tools and the LangChain tool share this."""

from collections.abc import Sequence
from os import fspath
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.planning.comparison import read_comparison
from robotwars_agents.experiment.planning.evaluation import read_evaluation
from robotwars_agents.experiment.planning.suite import QUICK_SUITE, load_suite
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.files.text import printable
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.registry import find_game
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import Spec
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.roster import numbered
from robotwars_agents.players.texts.prompts import rules_text
from robotwars_agents.players.texts.text_warrior import Personality
from robotwars_agents.report.markdown import for_an_agent
from robotwars_agents.report.wording.results import experiment_report

_MOST_PROBLEMS = 5


class TrialPlanner:
    """Plans an agent's runs. The agent gives only text, and picks from the opponents on offer."""

    def __init__(self, options: Any, pool: ModelPool) -> None:
        self._options = options | {"out": None}
        self._pool = pool
        # This raises now if an option is wrong.
        self.sample = _evaluation(Personality("You are a warrior."), self._options, pool)
        self.game = self.sample.load_game()
        rules_file = options.get("rules")
        self.rules = rules_text(self.game, Path(rules_file) if rules_file else None)
        self.offered = {_name_of(line_up): line_up for line_up in self.sample.opponents}

    def trial(self, personality: str, opponents: Sequence[str] | None) -> Experiment:
        enough = self._options | {"matches": max(self.sample.matches, len(self.offered))}
        experiment = _evaluation(Personality(personality), enough, self._pool)
        experiment.opponents = self.line_ups(opponents)
        # The personality meets every line-up at least once.
        experiment.matches = max(self.sample.matches, len(experiment.opponents))
        return experiment

    def comparison(self, a: str, b: str, opponents: Sequence[str] | None) -> Experiment:
        same_game = self._options | {"settings": self.sample.settings}
        experiment = read_comparison(
            Personality(a, "first"), Personality(b, "second"), same_game, self._pool
        )
        if not experiment.differences:
            experiment.notes.append("The two personalities are the same.")
        experiment.opponents = self.line_ups(opponents)
        return experiment

    def line_ups(self, opponents: Sequence[str] | None) -> list[list[KeyedEntrant]]:
        names = [
            name if name in self.offered else name.strip().removeprefix("bot:")
            for name in opponents or self.offered
        ]
        for name in names:
            if name not in self.offered:
                raise InputError(
                    f"there is no opponent {name!r:.60}; choose from {', '.join(self.offered)}"
                )
        return [self.offered[name] for name in dict.fromkeys(names)]

    def in_words(self, result: Evaluation | Comparison) -> str:
        """The report of a finished trial or comparison, as the agent reads it."""
        return for_an_agent(experiment_report(result, self.game))


def on_offer(options: Any, pool: ModelPool) -> tuple[str, list[str]]:
    """The game's title and the opponents' names. It is quick, since it looks up no model."""
    sample = _evaluation("bot:random", options | {"out": None, "against": None}, pool)
    named = [asked.id for spec in options.get("against", ()) for asked in parse_spec(spec)]
    suite_name = options.get("suite")
    if suite_name:
        suite_name = fspath(suite_name)
    suite = load_suite(suite_name, options.get("game"))
    rivals = suite.rivals_in(sample.load_game())
    line_ups = [" + ".join([name] * rivals) for name in numbered(named)]
    return sample.load_game().title, line_ups or list(map(_name_of, sample.opponents))


def _evaluation(entrant: Spec, options: Any, pool: ModelPool) -> Experiment:
    """Plans an evaluation. An agent may ask for many, so the default suite is the cheapest."""
    if not options.get("suite") and find_game(options.get("game")).name == DEFAULT_GAME:
        options = options | {"suite": QUICK_SUITE}
    return read_evaluation(entrant, options, pool)


def _name_of(line_up: list[KeyedEntrant]) -> str:
    return " + ".join(rival.player.id for rival in line_up)


def refusal(error: InputError) -> str:
    """Why an agent's input was turned away, in a few short lines."""
    return "\n".join(f"{printable(problem):.300}" for problem in error.problems[:_MOST_PROBLEMS])


def stopped(report: Summary) -> str:
    """Why a run has no result."""
    return f"The run stopped, and gives no result: {report.reason}"
