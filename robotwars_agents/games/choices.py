"""A player's legal choices as a series of things to click."""

from dataclasses import dataclass

from robotwars_agents.games.drawing import Cell


@dataclass(frozen=True, slots=True)
class Choice:
    reply: str
    picks: tuple[str | Cell, ...]  # a button's words, or a cell of the drawing
    most: int | None = None  # If set, a number from 1 to this is added to the reply.
    asks: tuple[str, ...] = ()  # the question that each pick answers, where that is not plain
