"""The mistakes and deaths that `explain` finds in RobotWars."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from robotwars_agents.games.detectors import Detectors, Loss, Play
from robotwars_agents.games.robotwars.actions import Attack, Defend, Move, Stay, action_of
from robotwars_agents.games.robotwars.board import Square, distance, neighbours, on_board
from robotwars_agents.games.robotwars.champion.knowledge import Knowledge, deduce, points_to_kill
from robotwars_agents.games.robotwars.events import Died, Event, Fought
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Settings

_SQUARES_IN_A_BRIEF_PROMPT = 3
_DOING = {Stay: "resting", Move: "moving", Attack: "attacking", Defend: "defending"}


class RobotWarsDetectors(Detectors[Observation, Event]):
    """Finds mistakes: actions that another action beats or equals wherever the rivals are."""

    mistakes: ClassVar = {
        "self_hit": "shot its own square",
        "off_board": "shot off the board",
        "own_ground": "shot at ground that it owns, where no rival can be",
        "wall": "walked into a wall",
        "rival_ground": "walked into ground that it knew a rival owned",
        "last_life": "moved or defended with 1 life, which is fatal",
        "underpowered": "committed too few points to be sure of a kill, though points are free",
    }
    cost_unit = "life"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._known: dict[str, Knowledge] = {}  # by player

    def see(self, seen: Observation) -> None:
        self._known[seen["name"]] = deduce(seen, self._known.get(seen["name"]))

    def mistake(self, seen: Observation, action: str, *, is_brief: bool) -> str | None:
        match action_of(action):
            case Move(direction):
                return _bad_step(seen, direction, is_brief)
            case Attack(target, points):
                is_weak = points < self._points_needed(seen, is_shot=True)
                return _bad_shot(seen, target, is_weak, is_brief)
            case Defend() if seen["life"] == 1:
                return "last_life"
            case Defend(points) if points < self._points_needed(seen, is_shot=False):
                return "underpowered"
        return None

    def _points_needed(self, seen: Observation, *, is_shot: bool) -> int:
        known = self._known.get(seen["name"])
        return points_to_kill(seen, known, is_shot=is_shot) if known else seen["life"]

    def cost(self, play: Play[Observation], events: Sequence[Event]) -> float:
        """The life that a mistake cost, plus the damage held back from a rival who lived."""
        me = play.seen["name"]
        life = play.seen["life"]
        dead = {event["robot"] for event in events if event["type"] == "died"}
        lost = 0
        held_back = 0
        for event in events:
            if event["type"] == "fought" or event["robot"] != me:
                continue
            if event["type"] == "fumbled" or event["type"] == "bounced" or event["type"] == "shot":
                lost += event["cost"]
            elif event["type"] == "moved" or (event["type"] == "braced" and life == 1):
                lost += 1
            if (event["type"] == "shot" or event["type"] == "countered") and event["victim"]:
                if event["victim"] == me:
                    lost += event["points"]
                elif event["victim"] not in dead:
                    held_back += life - event["points"]
        return min(lost, life) + held_back

    def losses(
        self, events: Sequence[Event], latest: Mapping[str, Play[Observation]]
    ) -> Iterator[tuple[str, Loss]]:
        for event in events:
            if event["type"] == "died":
                yield event["robot"], _death(event, latest[event["robot"]], events)


def rival_ground(seen: Observation, is_brief: bool) -> list[Square]:
    """The rivals' squares that the turn prompt shows. This follows report.brief.md."""
    owned = seen["owned"]
    squares = sorted(square for square, owner in owned.items() if owner != seen["name"])
    if not is_brief:
        return squares
    just_claimed = [square for square in squares if square in seen["claimed"]]
    first_by_owner: dict[str, Square] = {}
    for square in just_claimed or squares:
        first_by_owner.setdefault(owned[square], square)
    return list(first_by_owner.values())[:_SQUARES_IN_A_BRIEF_PROMPT]


def _bad_step(seen: Observation, direction: str, is_brief: bool) -> str | None:
    to = neighbours(seen["at"], seen["width"], seen["height"]).get(direction)
    if to is None:
        return "wall"
    if to in seen["owned"] and to in rival_ground(seen, is_brief):
        return "rival_ground"
    return "last_life" if seen["life"] == 1 else None


def _bad_shot(seen: Observation, target: Square, is_weak: bool, is_brief: bool) -> str | None:
    if target == seen["at"]:
        return "self_hit"
    if not on_board(target, seen["width"], seen["height"]):
        return "off_board"
    if seen["owned"].get(target) == seen["name"] and not is_brief:
        return "own_ground"
    # A robot that loses a fight can be pushed onto its own target, and then fewer points are safer.
    is_beside = distance(seen["at"], target) == 1 and target not in rival_ground(seen, is_brief)
    may_hit_itself = is_beside and seen["at"] not in seen["owned"]
    return "underpowered" if is_weak and not may_hit_itself else None


def _death(died: Died, play: Play[Observation], events: Sequence[Event]) -> Loss:
    me = died["robot"]
    cause = died["cause"]
    if cause == "shot":
        return _death_by_shot(died, play, events)
    if cause in ("fight", "crushed"):
        fight = _last_fight(me, events)
        rival = fight["winner"] or next(robot for robot in fight["robots"] if robot != me)
        how = "killed in a fight" if cause == "fight" else "crushed after a fight, with no room"
        return Loss(cause, how, rival)
    if cause == "forfeit":
        return Loss(cause, "forfeited for lateness", None)
    return Loss(cause, f"ran out of life {_how_life_ran_out(me, events)}", None)


def _last_fight(name: str, events: Sequence[Event]) -> Fought:
    fights = [event for event in events if event["type"] == "fought" and name in event["robots"]]
    return fights[-1]


def _death_by_shot(died: Died, play: Play[Observation], events: Sequence[Event]) -> Loss:
    hits = [
        (event["points"], event["type"], event["robot"])
        for event in events
        if (event["type"] == "shot" or event["type"] == "countered")
        and event["victim"] == died["robot"]
    ]
    _, kind, shooter = max(hits)
    if shooter == died["robot"] and died["at"] != play.seen["at"]:
        fight = _last_fight(shooter, events)
        return Loss("fight", "lost a fight, and was pushed onto its own target", fight["winner"])
    if shooter == died["robot"]:
        return Loss("self_hit", "killed by its own shot", None)
    if kind == "countered":
        return Loss("countered", "killed by the return fire of a rival that it hit", shooter)
    action = action_of(play.action or "")
    doing = f"while {_DOING[type(action)]}" if action else "after an invalid reply"
    return Loss("shot", f"shot {_where_it_was_shot(play.seen, died['at'])}, {doing}", shooter)


def _where_it_was_shot(seen: Observation, at: Square) -> str:
    claims = {
        square: turn
        for square, turn in seen["claimed_on"].items()
        if seen["owned"][square] == seen["name"]
    }
    if claims and seen["turn"] - max(claims.values()) <= 2:
        return "within two turns of claiming a square"
    return "on a square that it owned" if at in claims else "on a square that it had not claimed"


def _how_life_ran_out(me: str, events: Sequence[Event]) -> str:
    for event in reversed(events):
        if event["type"] == "fought" or event["robot"] != me:
            continue
        if event["type"] == "bounced":
            return f"by walking into {'a wall' if event['off'] == 'wall' else 'rival ground'}"
        if event["type"] == "fumbled":
            return "by an invalid reply"
        if event["type"] == "shot":
            return "by shooting off the board"
        if event["type"] == "braced":
            return "by defending when nobody fired at it"
    return "by moving"
