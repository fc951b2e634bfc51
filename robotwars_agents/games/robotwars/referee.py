"""The referee format: a position and one reply per robot in, the position after the turn out."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.robotwars.board import coordinates, on_board, square_at
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.games.robotwars.state import MAX_SIDE, Robot, Settings, State

Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]


class _CaseRobot(BaseModel):
    id: str = Field(min_length=1)
    at: tuple[int, int]
    life: int = Field(ge=1)
    streak: int = Field(default=0, ge=0)
    action: str


class Case(BaseModel):
    """A position and each robot's reply. Other keys, such as an expected result, are ignored."""

    id: str | int | None = None
    board: tuple[Side, Side]
    robots: list[_CaseRobot]
    owned: list[tuple[int, int, str]] = []
    roll: int = Field(ge=1, le=10)

    @model_validator(mode="after")
    def _is_a_position(self) -> Self:
        names = {robot.id for robot in self.robots}
        standing = {square_at(*robot.at): robot.id for robot in self.robots}
        owned = self.state()["owned"]
        if len(names) < len(self.robots):
            raise ValueError("two robots have the same id")
        if len(standing) < len(self.robots):
            raise ValueError("two robots stand on one square")
        for square in (*standing, *owned):
            if not on_board(square, *self.board):
                raise ValueError(f"square {square} is off the board")
        for x, y, owner in self.owned:
            square = square_at(x, y)
            if owner not in names:
                raise ValueError(f"{owner!r} owns {square} but is not among the robots")
            if owned[square] != owner:
                raise ValueError(f"square {square} has two owners")
            if standing.get(square, owner) != owner:
                raise ValueError(f"{standing[square]!r} stands on {square}, which a rival owns")
        return self

    def settings(self) -> Settings:
        return Settings(width=self.board[0], height=self.board[1])

    def state(self) -> State:
        robots = {
            robot.id: Robot(
                at=square_at(*robot.at), life=robot.life, streak=robot.streak, last=None
            )
            for robot in self.robots
        }
        owned = {square_at(x, y): owner for x, y, owner in self.owned}
        return State(seed=0, played=0, robots=robots, fallen={}, owned=owned, claimed=[])

    def settle(self, decisions: Mapping[str, Decision]) -> Json:
        after, events = Turn(self.settings(), self.state(), decisions, self.roll).play()
        survivors = [
            {
                "id": name,
                "at": list(coordinates(robot["at"])),
                "life": robot["life"],
                "streak": robot["streak"],
            }
            for name, robot in after["robots"].items()
        ]
        shots = {event["robot"]: event["result"] for event in events if event["type"] == "shot"}
        return {
            "id": self.id,
            "actions": {name: decisions[name].action or "INVALID" for name in sorted(decisions)},
            "after": {
                "robots": survivors,
                "dead": sorted(after["fallen"]),
                "owned": sorted([*coordinates(at), owner] for at, owner in after["owned"].items()),
                "shots": shots,
            },
        }
