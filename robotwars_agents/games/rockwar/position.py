"""A position that can be changed: the board, the sideboards, and what they add up to."""

from bisect import bisect_right
from functools import lru_cache
from sys import intern

from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import (
    ELEMENTS,
    MATES,
    OTHER,
    VALUES,
    Cell,
    Contingent,
    Event,
    Side,
    State,
)


class Geometry:
    """The cells, neighbours and blocks of a board. Positions share it, so never change it."""

    def __init__(self, width: int, height: int, block: int) -> None:
        steps = (-1, 0), (1, 0), (0, -1), (0, 1)
        corners = (0, 0), (width - block, 0), (0, height - block), (width - block, height - block)
        self.cells = {_cell(x, y): (x, y) for y in range(height) for x in range(width)}
        self.reading_order = {cell: index for index, cell in enumerate(self.cells)}
        self.neighbours: dict[Cell, list[Cell]] = {}
        for cell, (x, y) in self.cells.items():
            around = [_cell(x + dx, y + dy) for dx, dy in steps]
            self.neighbours[cell] = [near for near in around if near in self.cells]
        self.blocks = {
            element: [_cell(left + x, top + y) for y in range(block) for x in range(block)]
            for element, (left, top) in zip(ELEMENTS, corners, strict=True)
        }
        self.elements = dict.fromkeys(self.cells, "")  # A cell outside the blocks has none.
        self.elements |= {cell: element for element in ELEMENTS for cell in self.blocks[element]}
        # Most choices are spawns and moves, so each is spelled only once.
        self.spawns = {cell: f"SPAWN {cell}" for cell in self.cells}
        self.moves = {
            cell: {piece: [(to, f"MOVE {piece} {cell} {to}") for to in ways] for piece in VALUES}
            for cell, ways in self.neighbours.items()
        }


geometry = lru_cache(maxsize=32)(Geometry)


def _cell(x: int, y: int) -> Cell:
    return intern(f"{x},{y}")  # A key is found sooner if it is the very same string.


_SIDEBOARD_INDEX = {value: index for index, value in enumerate(VALUES)}
_NO_LEVELS = dict.fromkeys(ELEMENTS, 0)
_PLACING_ORDER = "ABBA"  # It repeats until every scout is placed.


def chooser(state: State) -> Side:
    """The side that must choose now, which in a reaction or a retreat is not the mover."""
    phase = state["phase"]
    if phase == "place":
        return _PLACING_ORDER[len(state["board"]) % 4]
    mover = "A" if state["turn"] % 2 else "B"
    return OTHER[mover] if phase in ("retreat", "react") else mover


class Position:
    """A state that can be changed, with the rules that apply to it. It works on its own copy.

    Only the state itself and its board are copied. Everything else in it is shared with the
    original, and so is replaced, never changed in place.
    """

    __slots__ = (
        "_changed",
        "_control",
        "_levels",
        "board",
        "cap",
        "events",
        "map",
        "mover",
        "rules",
        "state",
    )

    def __init__(self, rules: Settings, state: State) -> None:
        self.rules = rules
        self.map = geometry(rules.width, rules.height, rules.obelisk_size)
        self.state = state = state.copy()
        self.board = state["board"] = state["board"].copy()
        self.events: list[Event] = []
        self._control: dict[str, tuple[Side, int]] = {}
        self._changed = set(ELEMENTS)  # the blocks for which `_control` is out of date
        self._levels: dict[Side, dict[str, int]] | None = None
        self.set_turn(state["turn"])

    def fork(self) -> "Position":
        """A copy to try a choice on. It is quicker to make than a new Position."""
        twin = Position.__new__(Position)
        twin.rules = self.rules
        twin.map = self.map
        twin.mover = self.mover
        twin.cap = self.cap
        twin.state = self.state.copy()
        twin.board = twin.state["board"] = self.board.copy()
        twin.events = []
        twin._control = self.control
        twin._changed = set()
        twin._levels = self._levels
        return twin

    def recall_levels(self) -> None:
        """Trusts the levels in a state that `engine.choose` gave, which saves adding them up."""
        levels = self.state.get("levels")
        if not levels:
            return
        self._levels = levels
        self._changed.clear()
        for side, held in levels.items():
            if held != _NO_LEVELS:
                self._control |= {
                    element: (side, level) for element, level in held.items() if level
                }

    def set_turn(self, turn: int) -> None:
        """Sets the turn, and with it the mover and the cap on actions that apply after set-up."""
        self.state["turn"] = turn
        self.mover = "A" if turn % 2 else "B"
        self.cap = self.rules.first_turn_cap if turn == 1 else self.rules.action_cap

    @property
    def chooser(self) -> Side:
        return chooser(self.state)

    @property
    def acting(self) -> Contingent:
        return self.state["contingents"][self.state["current"]]

    def tell(self, kind: str, side: Side, **facts: object) -> None:
        """Records an event."""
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
        return (
            piece in _SIDEBOARD_INDEX
            and self.state["sideboards"][side][_SIDEBOARD_INDEX[piece]] > 0
        )

    def fits(self, side: Side, piece: int, cell: Cell) -> bool:
        """Whether the cell is empty, or holds one friendly piece that pairs with this one."""
        stack = self.board.get(cell)
        return not stack or (stack[0] == side and len(stack) == 2 and piece in MATES[stack[1]])

    @property
    def control(self) -> dict[str, tuple[Side, int]]:
        """Who holds each obelisk, and at what level."""
        if self._changed:
            for element in self._changed:
                if not element:  # The changed cell is outside the blocks.
                    continue
                hold = self._holder_and_level(element)
                if hold != self._control.get(element):
                    self._control = self._control.copy()  # A fork may share it.
                    self._levels = None
                    if hold:
                        self._control[element] = hold
                    else:
                        del self._control[element]
            self._changed.clear()
        return self._control

    def _holder_and_level(self, element: str) -> tuple[Side, int] | None:
        """The side that holds one obelisk and its level, or None if nobody does."""
        board = self.board
        a_total = b_total = a_cells = b_cells = 0
        for cell in self.map.blocks[element]:
            if cell in board:
                stack = board[cell]
                total = stack[1] + stack[2] if len(stack) > 2 else stack[1]
                if stack[0] == "A":
                    a_total += total
                    a_cells += 1
                else:
                    b_total += total
                    b_cells += 1
        if a_total > b_total and a_cells > 1:
            side = "A"
            total = a_total
        elif b_total > a_total and b_cells > 1:
            side = "B"
            total = b_total
        else:
            return None
        reached = bisect_right(self.rules.level_thresholds, total)
        return (side, VALUES[reached - 1]) if reached else None

    def level(self, side: Side, element: str) -> int:
        holder, level = self.control.get(element, ("", 0))
        return level if holder == side else 0

    def levels(self, side: Side) -> dict[str, int]:
        return self.all_levels()[side]

    def all_levels(self) -> dict[Side, dict[str, int]]:
        control = self.control
        if self._levels is None:
            self._levels = {"A": _NO_LEVELS.copy(), "B": _NO_LEVELS.copy()}
            for element, (holder, level) in control.items():
                self._levels[holder][element] = level
        return self._levels

    def passive(self, side: Side, element: str) -> int:
        return self.level(side, element) if self.rules.passive_powers else 0

    def obelisks(self, side: Side) -> int:
        count = 0
        for holder, _ in self.control.values():
            if holder == side:
                count += 1
        return count

    def put(self, side: Side, piece: int, cell: Cell) -> None:
        mate = self.board[cell][1] if cell in self.board else 0
        self.board[cell] = [side, max(piece, mate), min(piece, mate)] if mate else [side, piece]
        self._changed.add(self.map.elements[cell])

    def lift(self, piece: int, cell: Cell) -> None:
        """Takes a piece off the board. Unless it is put down or restocked, it is destroyed."""
        stack = self.board.pop(cell)
        if len(stack) > 2:
            self.board[cell] = [stack[0], stack[1] + stack[2] - piece]
        self._changed.add(self.map.elements[cell])

    def swap(self, one: Cell, other: Cell) -> None:
        self.board[one], self.board[other] = self.board[other], self.board[one]
        self._changed.update((self.map.elements[one], self.map.elements[other]))

    def move(self, side: Side, piece: int, origin: Cell, to: Cell) -> None:
        if len(self.board[origin]) == 2 and to not in self.board:  # The whole stack goes as it is.
            self.board[to] = self.board.pop(origin)
            self._changed.update((self.map.elements[origin], self.map.elements[to]))
        else:
            self.lift(piece, origin)
            self.put(side, piece, to)

    def send_back(self, side: Side, piece: int, cell: Cell) -> None:
        self.lift(piece, cell)
        self._restock(side, piece, 1)

    def deploy(self, side: Side, piece: int, cell: Cell) -> bool:
        """Puts down a piece from the sideboard if there is one and it fits, and says if it did."""
        if not (self.in_stock(side, piece) and self.fits(side, piece, cell)):
            return False
        self._restock(side, piece, -1)
        self.put(side, piece, cell)
        return True

    def _restock(self, side: Side, piece: int, change: int) -> None:
        stock = self.state["sideboards"][side].copy()
        stock[_SIDEBOARD_INDEX[piece]] += change
        self.state["sideboards"] = self.state["sideboards"] | {side: stock}

    def groups(self, side: Side) -> list[Contingent]:
        """The side's connected cells as fresh contingents."""
        board = self.board
        neighbours = self.map.neighbours
        unreached = [cell for cell in board if board[cell][0] == side]
        unreached.sort(key=self.map.reading_order.__getitem__)
        groups: list[Contingent] = []
        while unreached:
            zone = []
            budget = 0
            waiting = [unreached.pop(0)]
            while waiting:
                cell = waiting.pop()
                zone.append(cell)
                budget += sum(board[cell][1:])
                if not unreached:
                    continue
                for near in neighbours[cell]:
                    if near in unreached:
                        unreached.remove(near)
                        waiting.append(near)
            groups.append({"zone": zone, "budget": budget, "actions": 0})
        return groups

    def revise(self, index: int) -> Contingent:
        """Replaces the contingent at this index with a copy that may be changed, and gives it."""
        contingents = self.state["contingents"] = self.state["contingents"].copy()
        contingents[index] = contingent = contingents[index].copy()
        return contingent

    def enter(self, cell: Cell) -> None:
        """Adds a cell to the acting contingent's zone."""
        zone = self.acting["zone"]
        if cell not in zone:
            self.revise(self.state["current"])["zone"] = [*zone, cell]

    def allowance(self, contingent: Contingent) -> int:
        """What a contingent's next action may take from its budget. An element's pool adds more."""
        return contingent["budget"] if contingent["actions"] < self.cap else 0

    def pay(self, cost: int, element: str) -> Contingent:
        """Charges the acting contingent, and gives its revised copy."""
        state = self.state
        acting = self.revise(state["current"])
        from_pool = cost - self.allowance(acting)
        if from_pool > 0:
            state["pools"] = state["pools"] | {element: state["pools"][element] - from_pool}
            cost -= from_pool
        acting["budget"] -= cost
        acting["actions"] += 1
        return acting
