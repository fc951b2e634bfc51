"""A Bot Battle bot: it hits the weakest neighbour, and otherwise lets a rival come to it."""

import random

from botbattle.view import ATTACKS, DIRECTIONS, Action, BotView


def act(view: BotView) -> str:
    around = {(view.me.x + dx, view.me.y + dy): move for move, (dx, dy) in DIRECTIONS.items()}
    if neighbours := [other for other in view.others if (other.x, other.y) in around]:
        weakest = min(neighbours, key=lambda other: other.hp)
        return ATTACKS[around[weakest.x, weakest.y]]

    def gap(square: tuple[int, int]) -> int:
        return min(abs(square[0] - other.x) + abs(square[1] - other.y) for other in view.others)

    # Whoever steps next to a rival gives it the first blow, so stop two squares away.
    closer = [
        move for square, move in around.items() if 1 < gap(square) < gap((view.me.x, view.me.y))
    ]
    return random.choice(closer) if closer else Action.WAIT
