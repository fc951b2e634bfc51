"""Spawning, moving and evolving."""

from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import MATES, Cell, Contingent


def options(position: Position, contingent: Contingent, allowance: int) -> list[str]:
    """The spawns, moves and evolutions that a contingent can afford, each once."""
    side = position.mover
    board = position.board
    pools = position.state["pools"]
    # Water pays for spawns, air for moves, and earth for evolutions.
    water = allowance + pools["water"]
    air = allowance + pools["air"]
    choices = []
    for cell in set(contingent["zone"]):
        if cell not in board or board[cell][0] != side:
            continue
        pieces = board[cell][1:]
        if len(pieces) == 2:
            earth = allowance + pools["earth"]
            if position.in_stock(side, sum(pieces)) and _evolve_cost(position, pieces) <= earth:
                choices.append(f"EVOLVE {cell}")
            if pieces[0] == pieces[1]:  # Two scouts have the same moves.
                pieces.pop()
        elif water > 0 and pieces[0] in MATES[1] and position.in_stock(side, 1):
            choices.append(position.map.spawns[cell])
        if air <= 0:
            continue
        for piece in pieces:
            for to, choice in position.map.moves[cell][piece]:
                if to in board:
                    fits = position.fits(side, piece, to)
                    can_go = fits and _move_cost(piece, board[to][1]) <= air
                else:
                    can_go = piece <= air
                if can_go:
                    choices.append(choice)
    return choices


def can_step(position: Position, contingent: Contingent) -> bool:
    """Whether a contingent can afford a move to an empty cell, the quickest action to find."""
    board = position.board
    air = position.allowance(contingent) + position.state["pools"]["air"]
    if air <= 0:
        return False
    for cell in contingent["zone"]:
        if cell in board and board[cell][0] == position.mover and board[cell][-1] <= air:
            for near in position.map.neighbours[cell]:
                if near not in board:
                    return True
    return False


def spawn(position: Position, cell: Cell) -> None:
    """Adds a scout to a cell, and pays for it."""
    position.pay(1, "water")
    position.deploy(position.mover, 1, cell)
    position.tell("spawned", position.mover, at=cell)


def move(position: Position, piece: int, origin: Cell, to: Cell) -> None:
    """Moves a piece, and pays for it."""
    acting = position.pay(_move_cost(piece, position.total(to)), "air")
    position.move(position.mover, piece, origin, to)
    if to not in acting["zone"]:
        acting["zone"] = [*acting["zone"], to]
    position.tell("moved", position.mover, piece=piece, origin=origin, to=to)


def evolve(position: Position, cell: Cell) -> None:
    """Trades a cell's pair for the piece of its sum, and pays for it."""
    side = position.mover
    pieces = position.pieces(side, cell)
    position.pay(_evolve_cost(position, pieces), "earth")
    for piece in pieces:
        position.send_back(side, piece, cell)
    position.deploy(side, sum(pieces), cell)
    position.tell("evolved", side, piece=sum(pieces), at=cell)


def _move_cost(piece: int, mate: int) -> int:
    return 1 if piece == 1 else abs(piece - mate)


def _evolve_cost(position: Position, pieces: list[int]) -> int:
    larger, smaller = pieces
    return {"smaller": smaller, "larger": larger, "sum": sum(pieces)}[position.rules.evolve_cost]
