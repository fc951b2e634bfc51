"""RobotWars as one robot sees it. All of this is drawn from its observation alone."""

from collections.abc import Iterator
from dataclasses import replace

from robotwars_agents.games.drawing import Cell, Choice, Drawing, Effect, News
from robotwars_agents.games.robotwars import spectator
from robotwars_agents.games.robotwars.board import (
    DIRECTIONS,
    Square,
    coordinates,
    neighbours,
    square_at,
)
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Robot, Settings, State

_SHOTS = {"hit": "hits", "miss": "misses", "off_board": "goes off the board"}
_BOUTS = {"won": "win", "lost": "lose", "tied": "tie"}
_SQUARES_IN_BRIEF = 3


def draw(settings: Settings, seen: Observation) -> Drawing:
    """The board as one robot knows it."""
    me = Robot(at=seen["at"], life=seen["life"], streak=seen["streak"], last=None)
    known = State(
        seed=0,
        played=seen["turn"],
        robots={seen["name"]: me},
        fallen={},
        owned=seen["owned"],
        claimed=[],
    )
    marks = {_cell(seen, square): "+" for square in seen["claimed"]}
    return replace(spectator.draw(settings, known, []), marks=marks)


def draw_brief(settings: Settings, seen: Observation) -> Drawing:
    """The board as report.brief.md tells it: the robot's square, and a few unnamed rivals'."""
    owned = seen["owned"]
    theirs = sorted(square for square, owner in owned.items() if owner != seen["name"])
    just_claimed = [square for square in theirs if square in seen["claimed"]]
    first_by_owner: dict[str, Square] = {}
    for square in just_claimed or theirs:
        first_by_owner.setdefault(owned[square], square)
    told = list(first_by_owner.values())[:_SQUARES_IN_BRIEF]
    here = {square: owner for square, owner in owned.items() if square == seen["at"]}
    drawing = draw(settings, seen | {"owned": here})
    return replace(drawing, marks={_cell(seen, square): "!" for square in told})


def intent(seen: Observation, action: str) -> Iterator[Effect]:
    """The move, shot or guard that the robot chose."""
    verb, *words = action.split()
    me = seen["name"]
    at = _cell(seen, seen["at"])
    if verb == "MOVE":
        x, y = coordinates(seen["at"])
        dx, dy = DIRECTIONS[words[0]]
        yield Effect("step", me, at, _cell(seen, square_at(x + dx, y + dy)))
    elif verb == "ATTACK":
        yield Effect("shot", me, at, _cell(seen, words[0]))
    elif verb == "DEFEND":
        yield Effect("guard", me, at)


def news(seen: Observation) -> Iterator[News]:
    """What came of the robot's last turn."""
    last = seen["last"]
    if not last:
        return
    me = seen["name"]
    at = _cell(seen, seen["at"])
    if "bounce" in last:
        slip = Effect("slip", me, at, text=f"-{last['penalty']}")
        obstacle = spectator.OBSTACLES[last["bounce"]]
        yield News(f"You bounce off {obstacle} and lose {last['penalty']}.", slip)
    for bout in last.get("fights", []):
        fight = Effect("fight", me, at, text=f"-{bout['roll']}")
        yield News(f"You {_BOUTS[bout['result']]} a fight that costs {bout['roll']}.", fight)
    if "displaced" in last:
        yield News(f"You are driven to {last['displaced']}.")
    if "shot" in last and last["action"]:
        _, target, points = last["action"].split()
        damage = f"-{points}" if last["shot"] == "hit" else ""
        shot = Effect("shot", me, at, _cell(seen, target), damage)
        yield News(f"Your shot at {target} {_SHOTS[last['shot']]}.", shot)
    if "damage" in last:
        hurt = Effect("hurt", me, at, text=f"-{last['damage']}")
        yield News(f"You are hit for {last['damage']}.", hurt)


def choice(seen: Observation, action: str) -> Choice | None:
    """What a person clicks for an action. A step into a wall can only be typed."""
    verb, _, aim = action.partition(" ")
    if not aim:
        return Choice(action, (verb.title(),))
    if verb == "MOVE":
        square = neighbours(seen["at"], seen["width"], seen["height"]).get(aim)
    else:
        square = aim
    return Choice(action, (verb.title(), _cell(seen, square))) if square else None


def _cell(seen: Observation, square: Square) -> Cell:
    return spectator.cell_of(seen["width"], seen["height"], square)
