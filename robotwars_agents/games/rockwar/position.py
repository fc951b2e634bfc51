"""A position that can be changed: the board, the sideboards, and what they add up to."""

from bisect import bisect_right
from collections.abc import Iterator

from robotwars_agents.games.rockwar.geometry import geometry
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import (
    ELEMENTS,
    OTHER,
    PAIRS,
    SIDES,
    VALUES,
    Cell,
    Contingent,
    Event,
    Side,
    Stack,
    State,
)

_STOCK = {value: index for index, value in enumerate(VALUES)}
_CELLS_TO_CONTROL = 2


def mover(state: State) -> Side:
    """The side whose turn it is."""
    if state["phase"] == "place":
        return "ABBA"[len(state["board"]) % 4]
    return "A" if state["turn"] % 2 else "B"


def chooser(state: State) -> Side:
    """The side that must choose now, which in a reaction or a retreat is not the mover."""
    return OTHER[mover(state)] if state["phase"] in ("retreat", "react") else mover(state)


class Position:
    """Works on its own copy of a state. Stacks and zones are replaced, never changed in place."""

    def __init__(self, rules: Settings, state: State) -> None:
        self.rules, self.map = rules, geometry(rules.width, rules.height, rules.obelisk_size)
        self.state = state = state.copy()
        self.board = state["board"] = state["board"].copy()
        state["sideboards"] = {side: state["sideboards"][side].copy() for side in SIDES}
        state["contingents"] = [contingent.copy() for contingent in state["contingents"]]
        state["pools"] = state["pools"].copy()
        self.events: list[Event] = []
        self._surveyed: dict[Cell, Stack] = {}
        self._control: dict[str, tuple[Side, int]] = {}

    @property
    def mover(self) -> Side:
        return mover(self.state)

    @property
    def chooser(self) -> Side:
        return chooser(self.state)

    @property
    def acting(self) -> Contingent:
        return self.state["contingents"][self.state["current"]]

    @property
    def cap(self) -> int:
        return self.rules.first_turn_cap if self.state["turn"] == 1 else self.rules.action_cap

    def tell(self, kind: str, side: Side, **facts: object) -> None:
        self.events.append({"type": kind, "player": self.state["players"][side], **facts})

    def pieces(self, side: Side, cell: Cell) -> list[int]:
        stack = self.board.get(cell)
        return stack[1:] if stack and stack[0] == side else []

    def held(self, side: Side) -> dict[Cell, list[int]]:
        return {cell: stack[1:] for cell, stack in self.board.items() if stack[0] == side}

    def total(self, cell: Cell) -> int:
        return sum(self.board[cell][1:]) if cell in self.board else 0

    def strength(self, side: Side) -> int:
        return sum(sum(stack[1:]) for stack in self.board.values() if stack[0] == side)

    def in_stock(self, side: Side, piece: int) -> bool:
        return piece in _STOCK and self.state["sideboards"][side][_STOCK[piece]] > 0

    def fits(self, side: Side, piece: int, cell: Cell) -> bool:
        stack = self.board.get(cell)
        return not stack or (stack[0] == side and len(stack) == 2 and (piece, stack[1]) in PAIRS)

    @property
    def control(self) -> dict[str, tuple[Side, int]]:
        """Who holds each obelisk, and at what level. Worked out once for each board."""
        if self.board != self._surveyed:
            self._surveyed, self._control = self.board.copy(), dict(self._survey())
        return self._control

    def _survey(self) -> Iterator[tuple[str, tuple[Side, int]]]:
        for element, block in self.map.blocks.items():
            if len(stacks := [self.board[c] for c in block if c in self.board]) < _CELLS_TO_CONTROL:
                continue
            sums, cells = {"A": 0, "B": 0}, {"A": 0, "B": 0}
            for side, *pieces in stacks:
                sums[side] += sum(pieces)
                cells[side] += 1
            side = "A" if sums["A"] > sums["B"] else "B"
            reached = bisect_right(self.rules.level_thresholds, sums[side])
            if reached and cells[side] >= _CELLS_TO_CONTROL and sums["A"] != sums["B"]:
                yield element, (side, VALUES[reached - 1])

    def level(self, side: Side, element: str) -> int:
        holder, level = self.control.get(element, ("", 0))
        return level if holder == side else 0

    def levels(self, side: Side) -> dict[str, int]:
        held = {
            element: level for element, (holder, level) in self.control.items() if holder == side
        }
        return dict.fromkeys(ELEMENTS, 0) | held

    def passive(self, side: Side, element: str) -> int:
        return self.level(side, element) if self.rules.passive_powers else 0

    def obelisks(self, side: Side) -> int:
        return sum(holder == side for holder, _ in self.control.values())

    def put(self, side: Side, piece: int, cell: Cell) -> None:
        self.board[cell] = [side, *sorted([piece, *self.pieces(side, cell)], reverse=True)]

    def lift(self, piece: int, cell: Cell) -> None:
        """Takes it off the board. Unless it is put down or restocked, it is destroyed."""
        side, *pieces = self.board.pop(cell)
        pieces.remove(piece)
        if pieces:
            self.board[cell] = [side, *pieces]

    def move(self, side: Side, piece: int, origin: Cell, to: Cell) -> None:
        self.lift(piece, origin)
        self.put(side, piece, to)

    def send_back(self, side: Side, piece: int, cell: Cell) -> None:
        self.lift(piece, cell)
        self.state["sideboards"][side][_STOCK[piece]] += 1

    def deploy(self, side: Side, piece: int, cell: Cell) -> bool:
        if landed := self.in_stock(side, piece) and self.fits(side, piece, cell):
            self.state["sideboards"][side][_STOCK[piece]] -= 1
            self.put(side, piece, cell)
        return landed

    def groups(self, side: Side) -> list[Contingent]:
        """The side's connected cells as fresh contingents."""
        held, pushed, groups = self.held(side), set(), []
        for first in self.map.cells:
            if first in held and first not in pushed:
                zone, stack = [], [first]
                pushed.add(first)
                while stack:
                    zone.append(cell := stack.pop())
                    fresh = [c for c in self.map.neighbours[cell] if c in held and c not in pushed]
                    pushed.update(fresh)
                    stack += fresh
                groups.append(Contingent(zone=zone, budget=sum(map(self.total, zone)), actions=0))
        return groups

    def enter(self, cell: Cell) -> None:
        if cell not in self.acting["zone"]:
            self.acting["zone"] = [*self.acting["zone"], cell]

    def means(self, contingent: Contingent, element: str) -> int:
        """The most that its next action of this kind may cost."""
        budget = contingent["budget"] if contingent["actions"] < self.cap else 0
        return budget + self.state["pools"][element]

    def pay(self, cost: int, element: str) -> None:
        acting = self.acting
        from_budget = min(cost, acting["budget"]) if acting["actions"] < self.cap else 0
        acting["budget"] -= from_budget
        self.state["pools"][element] -= cost - from_budget
        acting["actions"] += 1
