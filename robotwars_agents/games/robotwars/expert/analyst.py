"""Follows one robot through a match, and values its decisions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from math import log

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import (
    Analysis,
    Analyst,
    Choice,
    Kind,
    Option,
    Outlooks,
    Value,
)
from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.board import DIRECTIONS
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert import networks
from robotwars_agents.games.robotwars.expert.facts import Facts, View, facts_of, view_of
from robotwars_agents.games.robotwars.expert.kinds import (
    KINDS,
    PHRASES,
    TACTIC_KINDS,
    WHEN_IT_MOVES,
    WHEN_IT_SHOOTS,
    kind_of,
)
from robotwars_agents.games.robotwars.observation import Observation

_LEAST_ODDS = 0.01


class RobotAnalyst(Analyst, Outlooks):
    """An analyst that keeps what the expert would deduce, and counts the robot's actions."""

    view: View
    odds: Sequence[float]  # the expert's, for each tactic

    def __init__(self) -> None:
        self._latest: View | None = None
        self._verbs: Counter[str] = Counter()  # by first letter, and " " for an invalid reply
        self._surprise = 0.0
        self._non_expert_moves = 0  # actions of a kind that the expert never plays

    def see(self, observation: Observation) -> None:
        self.view = self._latest = view_of(observation, self._latest)
        self.odds = networks.policy().odds(self.view.situation)

    def note(self, action: str | None) -> None:
        kind = kind_of(self.view.situation, action)
        self._verbs[action[0] if action else " "] += 1
        self._surprise -= log(max(self._odds_of(kind), _LEAST_ODDS))
        if kind not in TACTIC_KINDS:
            self._non_expert_moves += 1

    def follow(self, observation: Observation, action: str | None) -> None:
        self.see(observation)
        self.note(action)

    def analyse(self, observation: Observation, action: str | None) -> Analysis:
        """Values an action and its alternatives. Actions of one kind count as worth the same."""
        self.see(observation)
        situation = self.view.situation
        facts = facts_of(self.view, action)
        shares = networks.move_values().shares(list(facts.features)).tolist()
        values = [as_score(share, self.view) for share in shares]
        chance = Chance(observation["turn"], observation["at"])
        options = [
            Option(
                situation.action(tactic, chance),
                _kind(KINDS[tactic]),
                Value(values[tactic], self.odds[tactic]),
            )
            for tactic in Tactic
            if situation.open_tactics[tactic]
        ]
        played = Option(action, _kind(facts.kind), Value(values[KINDS.index(facts.kind)]))
        return Analysis(facts.situation, played, options, self._choices(facts), facts)

    def outlooks(
        self, observations: Sequence[Observation], rivals: Mapping[str, str]
    ) -> list[float]:
        views = [view_of(seen, self._latest) for seen in observations]
        features = [self.features(view, rivals) for view in views]
        shares = networks.outlook_values().shares(features)
        return list(map(as_score, shares[:, 0].tolist(), views))

    def features(self, view: View, rivals: Mapping[str, str]) -> list[int]:
        """The inputs of the outlook network."""
        moves = max(1, self._verbs.total())
        style = [self._surprise / moves, self._non_expert_moves]
        style += [self._verbs[verb] / moves for verb in "SDMA"]
        bots = [rivals[name] for name in view.situation.rivals]
        return networks.outlook_features(view.situation, bots, style)

    def _odds_of(self, kind: str) -> float:
        return self.odds[KINDS.index(kind)] if kind in TACTIC_KINDS else 0

    def _choices(self, facts: Facts) -> list[Choice]:
        does = PHRASES[facts.kind][0]
        choices = [Choice(facts.situation, does, self._odds_of(facts.kind))]
        # The expert's aim and steps are as likely one way as another, over many matches.
        seen = self.view.situation.seen
        match action_of(facts.action):
            case Attack(target):
                squares = seen["width"] * seen["height"]
                choices.append(Choice(WHEN_IT_SHOOTS, f"aims at {target}", 1 / squares))
            case Move(direction):
                choices.append(Choice(WHEN_IT_MOVES, f"goes {direction}", 1 / len(DIRECTIONS)))
        return choices


def as_score(share: float, view: View) -> float:
    """Turns a share of the living rivals outranked into a score. The dead are outranked too."""
    living = len(view.situation.rivals)
    return 1 - (1 - share) * living / view.history["rivals_at_first"]


@cache
def _kind(name: str) -> Kind:
    return Kind(name, *PHRASES[name])
