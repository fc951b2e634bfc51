"""What an agent may ask of the harness, and the answers in words. The tools share this."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.comparison import Comparison
from robotwars_agents.experiment.leaderboard import Evaluation
from robotwars_agents.experiment.planning import read_comparison, read_evaluation
from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.experiment.summary import Summary
from robotwars_agents.files.text import counted, printable
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.prompts import rules_text
from robotwars_agents.players.text_warrior import Personality
from robotwars_agents.report.reports import verdict_lines
from robotwars_agents.review.findings import Findings

_MOST_PROBLEMS = 5
_MOST_FINDINGS = 4


class Trials:
    """Plans an agent's runs. It gives only text, and picks opponents from those on offer."""

    def __init__(self, options: Any, pool: ModelPool) -> None:
        self._options, self._pool = options | {"out": None}, pool
        # This raises now if an option is wrong.
        self.sample = read_evaluation(Personality("You are a warrior."), self._options, pool)
        self.game, rules_file = self.sample.load_game(), options.get("rules")
        self.rules = rules_text(self.game, Path(rules_file) if rules_file else None)
        self.offered = {
            " + ".join(rival.player.id for rival in line_up): line_up
            for line_up in self.sample.opponents
        }

    def trial(self, personality: str, opponents: Sequence[str] | None) -> Experiment:
        enough = self._options | {"matches": max(self.sample.matches, len(self.offered))}
        experiment = read_evaluation(Personality(personality), enough, self._pool)
        experiment.opponents = self.line_ups(opponents)
        experiment.matches = max(
            self.sample.matches, len(experiment.opponents)
        )  # It meets them all.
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
        for name in (each for each in names if each not in self.offered):
            raise InputError(
                f"there is no opponent {name!r:.60}; choose from {', '.join(self.offered)}"
            )
        return [self.offered[name] for name in dict.fromkeys(names)]

    def in_words(self, report: Summary) -> str:
        """A finished trial or comparison."""
        if isinstance(report, Comparison):
            lines = [*verdict_lines(report)][: 3 if report.pairs_to_go else 2]
            lines += [f"{card.id}: {_score(card)}" for card in (report.a, report.b)]
            lines += [change.sentence for change in report.changes[:_MOST_FINDINGS]]
        else:
            assert isinstance(report, Evaluation)
            lines = [*self._scorecard(report.leaderboard[0]), *findings_lines(report.findings[0])]
        return "\n".join([*lines, *report.notes])

    def _scorecard(self, card: Scorecard) -> Iterator[str]:
        yield _score(card)
        met = (f"{name} {each.score:.2f} in {each.matches}" for name, each in card.matchups.items())
        yield f"Against: {', '.join(met)}."
        for group in "style", "discipline":
            shown = [
                f"{figure.label} {value:{'.0%' if figure.is_share else '.1f'}}"
                for figure in self.game.style
                if figure.group == group and (value := card.figures[figure.name]) is not None
            ]
            yield from [f"{group.title()}: {', '.join(shown)}."] if shown else ()


def findings_lines(findings: Findings) -> Iterator[str]:
    """How an entrant lost and what it did wrong, as `explain` finds it."""
    yield findings.sentence
    for title, found in (
        ("How it lost", findings.patterns),
        ("Mistakes, costliest first", findings.mistakes),
        ("Habits that went with losing, perhaps by chance", findings.habits),
    ):
        yield from [f"{title}:"] if found else ()
        yield from (f"- {each.sentence}" for each in found[:_MOST_FINDINGS])


def refusal(error: InputError) -> str:
    """Why an agent's input was turned away, in a few short lines."""
    return "\n".join(f"{printable(problem):.300}" for problem in error.problems[:_MOST_PROBLEMS])


def stopped(report: Summary) -> str:
    """Why a run has no result."""
    return f"The run stopped, and gives no result: {report.reason}"


def _score(card: Scorecard) -> str:
    low, high = card.interval
    return (
        f"Score {card.score:.2f} (95% interval {low:.2f} to {high:.2f}) over "
        f"{counted(card.matches, 'match')}, with {card.wins} won and "
        f"{card.turns_survived:.1f} turns survived on average."
    )
