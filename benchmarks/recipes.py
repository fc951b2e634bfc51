"""A recipe: look-up tables from what a robot has noticed to one of ten moves.

It takes nothing from the champion: not its deductions, its features, its tactics or its network.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from random import Random

from robotwars_agents.games.robotwars.board import all_squares, distance, neighbours
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.tactics import last_target

MOVES = (
    *("stay", "defend", "step home", "step out", "step far"),
    *("shoot lead", "shoot beside", "shoot beyond", "shoot older", "sweep"),
)
Key = tuple[int, ...]


@dataclass
class Noticed:
    """What the robot has noticed in this match. A lead is where it last knew a rival to be."""

    full_life: int
    lead: str | None = None
    lead_turn: int = 0
    hits: int = 0
    hits_since_claim: int = 0
    claims: list[str] = field(default_factory=list)
    first_claim_turn: int = 0
    claim_gap: int = 0
    shown_at: str | None = None
    shown_turn: int = 0
    missed: dict[str, int] = field(default_factory=dict)  # the latest turn, by square
    move: int = 0

    def update(self, seen: Observation) -> None:
        turn, last, target = seen["turn"], seen["last"] or {}, last_target(seen)
        if "damage" in last or "fights" in last or seen["at"] in seen["claimed"]:
            self.shown_at, self.shown_turn = seen["at"], turn
        for square in seen["claimed"]:
            if seen["owned"][square] != seen["name"]:
                self.claims.append(square)
                self.first_claim_turn = self.first_claim_turn or turn
                self.claim_gap = turn - self.lead_turn
                self.lead, self.lead_turn, self.hits_since_claim = square, turn, 0
        if last.get("shot") == "hit":
            self.lead, self.lead_turn = target, turn
            self.hits, self.hits_since_claim = self.hits + 1, self.hits_since_claim + 1
        elif target:
            self.missed[target] = turn

    def keys(self, seen: Observation) -> list[Key]:
        """A row in each table: one for each pair of details, within the kind of moment."""
        turn, life = seen["turn"], seen["life"]
        moment = (
            min(turn - self.lead_turn, 4) if self.lead else -1,
            min(turn - self.shown_turn, 3) if self.shown_at else -1,
        )
        own = sum(owner == seen["name"] for owner in seen["owned"].values())
        details = (
            (min(seen["streak"], 4), seen["at"] in seen["owned"], seen["at"] == self.shown_at),
            (max(-3, min(life - self.full_life, 9)), life < 3),
            (min(turn, 8) if seen["max_turns"] - turn > 2 else 9, min(self.first_claim_turn, 6)),
            (min(len(self.claims), 3), min(self.hits, 2), self.hits_since_claim > 0),
            (self.missed.get(self.lead, 0) > self.lead_turn, min(self.claim_gap, 5)),
            (self.move, min(own, 2)),
        )
        indexed = list(enumerate(details))
        return [moment, *((moment, a, b) for a, b in combinations(indexed, 2)), *indexed]

    def options(self, seen: Observation) -> list[list[str]]:
        """For each of `MOVES`, the actions that it may come to. Those left empty are not open."""
        at, life, owned, size = seen["at"], seen["life"], seen["owned"], _size(seen)
        steps = neighbours(at, *size).items() if life > 1 else ()
        out = [(way, to) for way, to in steps if to not in owned]
        squares = [s for s in all_squares(*size) if s != at and owned.get(s) != seen["name"]]
        away = {s: distance(s, self.lead) for s in squares} if self.lead else {}
        moves = [
            [way for way, to in steps if owned.get(to) == seen["name"]],
            [way for way, _ in out],
            [way for way, to in out if self.shown_at and distance(to, self.shown_at) > 1],
        ]
        targets = [
            *([square for square in away if away[square] == steps] for steps in range(3)),
            [square for square in self.claims[-3:] if square != self.lead and square in squares],
            squares,
        ]
        return [
            ["STAY"],
            [f"DEFEND {life}"],
            *([f"MOVE {way}" for way in ways] for ways in moves),
            *([f"ATTACK {to} {life}" for to in self._least_tried(each)] for each in targets),
        ]

    def _least_tried(self, squares: list[str]) -> list[str]:
        oldest = min((self.missed.get(square, 0) for square in squares), default=0)
        return [square for square in squares if self.missed.get(square, 0) == oldest]


def _size(seen: Observation) -> tuple[int, int]:
    return seen["width"], seen["height"]


class Recipe:
    """Plays the move that its tables value most, and learns the values from its matches."""

    def __init__(self, seed: int) -> None:
        self._tables: dict[Key, list[float]] = defaultdict(lambda: [0.0] * len(MOVES))
        self._random = Random(seed)
        self._played: list[tuple[list[list[float]], int, float, float]] = []
        self.exploring = 0.0  # the share of its moves that are tried at random

    def decide(self, seen, noticed, chance):
        if not noticed:
            noticed, self._played = Noticed(seen["life"]), []
        noticed.update(seen)
        rows, options = [self._tables[key] for key in noticed.keys(seen)], noticed.options(seen)
        values = list(map(sum, zip(*rows, strict=True)))
        is_open = [move for move, actions in enumerate(options) if actions]
        move = best = max(is_open, key=values.__getitem__)
        if self._random.random() < self.exploring:
            move = self._random.choice(is_open)
        self._played.append((rows, move, values[move], values[best]))
        noticed.move = move
        return self._random.choice(options[move]), noticed

    def learn(self, score: float, rate: float) -> None:
        """Watkins's Q(lambda) on the match just played."""
        target = score - 0.5
        for rows, move, value, best in reversed(self._played):
            change = rate * (target - value) / len(rows)
            for row in rows:
                row[move] += change
            target = best + 0.7 * (target - best) if value == best else best
