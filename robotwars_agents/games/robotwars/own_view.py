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
    robots, turn = {seen["name"]: me}, seen["turn"]
    known = State(seed=0, played=turn, robots=robots, fallen={}, owned=seen["owned"], claimed=[])
    marks = {_cell(seen, square): "+" for square in seen["claimed"]}
    return replace(spectator.draw(settings, known, []), marks=marks)


def draw_brief(settings: Settings, seen: Observation) -> Drawing:
    """What report.brief.md tells: its own square, and a few of its rivals' with no owner named."""
    owned = seen["owned"]
    theirs = sorted(square for square, owner in owned.items() if owner != seen["name"])
    first_of_each: dict[str, Square] = {}
    for square in [each for each in theirs if each in seen["claimed"]] or theirs:
        first_of_each.setdefault(owned[square], square)
    told = list(first_of_each.values())[:_SQUARES_IN_BRIEF]
    here = {square: owner for square, owner in owned.items() if square == seen["at"]}
    drawing = draw(settings, seen | {"owned": here})
    return replace(drawing, marks={_cell(seen, square): "!" for square in told})


def intent(seen: Observation, action: str) -> Iterator[Effect]:
    """The move, shot or guard that it chose."""
    (verb, *words), me, at = action.split(), seen["name"], _cell(seen, seen["at"])
    if verb == "MOVE":
        (x, y), (dx, dy) = coordinates(seen["at"]), DIRECTIONS[words[0]]
        yield Effect("step", me, at, _cell(seen, square_at(x + dx, y + dy)))
    elif verb == "ATTACK":
        yield Effect("shot", me, at, _cell(seen, words[0]))
    elif verb == "DEFEND":
        yield Effect("guard", me, at)


def news(seen: Observation) -> Iterator[News]:
    """What came of its last turn."""
    if not (last := seen["last"]):
        return
    me, at = seen["name"], _cell(seen, seen["at"])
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
        shot = Effect("shot", me, at, _cell(seen, target), f"-{points}" * (last["shot"] == "hit"))
        yield News(f"Your shot at {target} {_SHOTS[last['shot']]}.", shot)
    if "damage" in last:
        hurt = Effect("hurt", me, at, text=f"-{last['damage']}")
        yield News(f"You are hit for {last['damage']}.", hurt)


def choice(seen: Observation, action: str) -> Choice | None:
    """What a person clicks. A step into a wall can only be typed."""
    verb, _, aim = action.partition(" ")
    if not aim:
        return Choice(action, (verb.title(),))
    square = (
        neighbours(seen["at"], seen["width"], seen["height"]).get(aim) if verb == "MOVE" else aim
    )
    return Choice(action, (verb.title(), _cell(seen, square))) if square else None


def _cell(seen: Observation, square: Square) -> Cell:
    return spectator.cell_of(seen["width"], seen["height"], square)
