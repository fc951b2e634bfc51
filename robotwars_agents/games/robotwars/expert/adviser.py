"""Proposes advice for a robot. The expert's values only choose what is worth a trial."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.advice import ANY_SITUATION, Advice, Adviser
from robotwars_agents.games.robotwars.actions import Attack, Move, action_of
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert.facts import (
    Facts,
    View,
    facts_of,
    favourites,
    heading,
    view_of,
    with_points,
)
from robotwars_agents.games.robotwars.expert.imitation import RobotCopy
from robotwars_agents.games.robotwars.expert.kinds import (
    KINDS,
    PHRASES,
    TACTIC_KINDS,
    WHEN_IT_MOVES,
    WHEN_IT_SHOOTS,
)
from robotwars_agents.games.robotwars.expert.networks import move_values
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import step

_LEAST_TIMES = 2  # A fault that is rarer than this gets no advice.
_NEAR_FIXES = 2  # how many fixes that resemble a fault are tried for it
_OTHER_FIXES = 3  # how many other fixes are tried for it
_CLEARLY_MORE = 1.3  # Advice names a lead in life only if it promises this many times as much.
# Sets of the leads in life that `lead_of` gives.
_ANY_LEAD = (-1, 0, 1)
_BEHIND = (-1,)
_LEADS = {
    _ANY_LEAD: "",
    (1,): ", when ahead in life",
    (0, 1): ", when at least level in life",
    (-1, 0): ", when not sure to be ahead in life",
    _BEHIND: ", when it may be behind in life",
}
# Two fixes that are not among the expert's tactics.
_ALL_POINTS = "all points"
_ANY_STEP = "any step"
_BETTER = {kind: PHRASES[kind][1] for kind in TACTIC_KINDS} | {
    _ALL_POINTS: "Using all its life as points",
    _ANY_STEP: "Stepping to a free square at random",
}
_STEPS = [kind for kind in TACTIC_KINDS if kind.startswith("step")]
_SHOTS = [kind for kind in TACTIC_KINDS if kind.startswith("shoot")]


@dataclass(frozen=True)
class _Fault:
    """Some of a robot's decisions: those of one kind, or those that go to its favourite."""

    situation: str
    kind: str
    favourite: str | None = None
    leads: tuple[int, ...] = _ANY_LEAD

    @property
    def does(self) -> str:
        if not self.favourite:
            return PHRASES[self.kind][0]
        verb = "aims at" if self.situation == WHEN_IT_SHOOTS else "goes"
        return f"{verb} {self.favourite}"

    @property
    def near_fixes(self) -> list[str]:
        if self.kind.startswith("weak"):
            return [_ALL_POINTS]
        if self.kind == "blocked" or self.situation == WHEN_IT_MOVES:
            return [_ANY_STEP]
        if self.kind in _STEPS:
            return _STEPS
        is_a_shot = self.kind.startswith("shoot") or self.kind == "self harm"
        return _SHOTS if is_a_shot or self.situation == WHEN_IT_SHOOTS else []

    def is_due(self, facts: Facts) -> bool:
        if facts.lead not in self.leads:
            return False
        if self.favourite:
            verb = Attack if self.situation == WHEN_IT_SHOOTS else Move
            return isinstance(action_of(facts.action), verb)
        return self.situation in (ANY_SITUATION, facts.situation)

    def covers(self, facts: Facts) -> bool:
        if self.favourite:
            return heading(facts.action) == self.favourite and self.is_due(facts)
        return _fault_kind(facts) == self.kind and self.is_due(facts)


class RobotAdvice(Advice):
    """A fault, and what to do in its place: a tactic's kind, more points, or any step."""

    def __init__(self, fault: _Fault, fix: str, promise: float) -> None:
        self._fault = fault
        self._fix = fix
        self.promise = promise  # the sum of what the expert's values say that it gains
        self.when = fault.situation + _LEADS[fault.leads]
        self.does = fault.does
        self.better = _BETTER[fix]
        self.kind = fault.kind
        self.habit = fault.situation, fault.does
        self.is_near = fix in fault.near_fixes

    def is_due(self, facts: Facts) -> bool:
        return self._fault.is_due(facts)

    def covers(self, facts: Facts) -> bool:
        return self._fault.covers(facts)

    def follow(self, view: View, action: str, chance: Chance) -> str:
        situation = view.situation
        if self._fix == _ALL_POINTS:
            return with_points(action, situation.seen["life"])
        if self._fix == _ANY_STEP:
            return str(step(situation.seen, chance) or action)
        tactic = Tactic(KINDS.index(self._fix))
        return situation.action(tactic, chance) if situation.open_tactics[tactic] else action


class RobotAdviser(Adviser):
    """RobotWars' adviser."""

    def view(self, observation: Observation, before: View | None) -> View:
        return view_of(observation, before)

    def facts(self, view: View, action: str | None) -> Facts:
        return facts_of(view, action)

    def copy_of(self, decisions: Sequence[Facts]) -> RobotCopy:
        return RobotCopy(decisions)

    def advice_for(self, decisions: Sequence[Facts]) -> list[Advice]:
        # One at a time, since the network takes 80 KB for each decision in a batch.
        shares = (move_values().shares(list(each.features)).tolist() for each in decisions)
        values = [dict(zip(KINDS, row, strict=True)) for row in shares]
        advice: list[RobotAdvice] = []
        for fault in _faults(decisions):
            covered = [
                (facts, by_kind)
                for facts, by_kind in zip(decisions, values, strict=True)
                if fault.covers(facts)
            ]
            if len(covered) >= _LEAST_TIMES:
                advice += _worth_trying(fault, covered)
        advice.sort(key=lambda each: -each.promise)
        return list(advice)


_Valued = tuple[Facts, dict[str, float]]  # a decision, and the value of each kind of action there


def _fault_kind(facts: Facts) -> str:
    """The kind of fault that a decision counts as. All weak shots count as one kind."""
    return "weak shot" if facts.kind == "weak aimed shot" else facts.kind


def _fault_of(facts: Facts) -> _Fault:
    # What the expert never plays is wrong in any situation.
    situation = facts.situation if facts.kind in TACTIC_KINDS else ANY_SITUATION
    return _Fault(situation, _fault_kind(facts))


def _faults(decisions: Sequence[Facts]) -> Iterator[_Fault]:
    """The faults that these decisions may show."""
    yield from dict.fromkeys(map(_fault_of, decisions))  # without repeats
    # Shooting when it could lose the exchange is one fault, whatever the situation.
    yield _Fault(ANY_SITUATION, "shoot sighting", leads=_BEHIND)
    for verb, favourite in favourites(decisions).items():
        if verb is Attack:
            yield _Fault(WHEN_IT_SHOOTS, "fixed aim", favourite)
        else:
            yield _Fault(WHEN_IT_MOVES, "fixed direction", favourite)


def _worth_trying(fault: _Fault, decisions: list[_Valued]) -> list[RobotAdvice]:
    """Advice for a fault: the most promising near fixes, and the most promising others."""
    fixes = dict.fromkeys([*fault.near_fixes, *TACTIC_KINDS])
    proposed = (_best_advice(fault, fix, decisions) for fix in fixes if fix != fault.kind)
    advice = sorted(filter(None, proposed), key=lambda each: -each.promise)
    near = [each for each in advice if each.is_near]
    others = [each for each in advice if not each.is_near]
    return near[:_NEAR_FIXES] + others[:_OTHER_FIXES]


def _best_advice(fault: _Fault, fix: str, decisions: list[_Valued]) -> RobotAdvice | None:
    """Advice to use a fix at the leads where it promises most, or None if it is seldom open."""
    gains: dict[int, list[float]] = defaultdict(list)
    for facts, values in decisions:
        kind = _kind_after(fix, facts)
        if kind is not None:
            gains[facts.lead].append(values[kind] - values[facts.kind])
    if sum(map(len, gains.values())) < len(decisions) / 2:
        return None
    promises = {leads: sum(sum(gains[lead]) for lead in leads) for leads in _LEADS}
    times = {leads: sum(len(gains[lead]) for lead in leads) for leads in _LEADS}
    often = [leads for leads in _LEADS if times[leads] >= _LEAST_TIMES]
    best = max(often, key=promises.__getitem__, default=_ANY_LEAD)
    is_clearly_more = promises[best] > _CLEARLY_MORE * max(0, promises[_ANY_LEAD])
    if fault.situation == ANY_SITUATION or fault.favourite or not is_clearly_more:
        best = fault.leads
    return RobotAdvice(replace(fault, leads=best), fix, promises[best])


def _kind_after(fix: str, facts: Facts) -> str | None:
    """The kind of action that the fix would have given, if it was open."""
    if fix == _ALL_POINTS:
        return facts.aim
    kinds = ["step away", "step around", "step home"] if fix == _ANY_STEP else [fix]
    return next((kind for kind in kinds if facts.open_tactics[KINDS.index(kind)]), None)
