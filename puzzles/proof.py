"""Finds a position's right answers by playing every answer out on the engine."""

from collections.abc import Callable, Iterator
from typing import Literal

from puzzles.hidden import hidden_positions
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.board import DIRECTIONS, all_squares
from robotwars_agents.games.robotwars.detectors import RobotWarsDetectors
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.games.robotwars.observation import Observation, observe
from robotwars_agents.games.robotwars.state import Settings, State

Result = Literal["wins", "lives", "dies", "unsure"]
# Whether an answer is right in one hidden position, from all that can come of it there.
Goal = Callable[[Iterator[Result]], bool]

_ROLLS = range(1, 11)
# These hurt only the rival. Counted in, they would give any answer a chance to win.
_BLUNDERS = {"self_hit", "off_board", "wall", "rival_ground"}


def always_wins(results: Iterator[Result]) -> bool:
    """It wins, whatever the rival does."""
    return all(result == "wins" for result in results)


def may_live(results: Iterator[Result]) -> bool:
    """It is not fatal for certain."""
    return any(result in ("wins", "lives") for result in results)


def may_win_safely(results: Iterator[Result]) -> bool:
    """It can win, and it cannot lose."""
    found = set(results)
    return "wins" in found and found <= {"wins", "lives"}


def right_answers(settings: Settings, seen: Observation, goal: Goal) -> list[str]:
    """The legal actions that meet the goal in every hidden position."""
    positions = list(hidden_positions(settings, seen))
    return [
        answer
        for answer in actions(settings, range(1, seen["life"] + 1))
        if all(goal(results(settings, each, seen["name"], answer)) for each in positions)
    ]


def actions(settings: Settings, points: range | set[int]) -> Iterator[str]:
    """Every action with these points. One square stands for all that are off the board."""
    yield "STAY"
    yield from (f"MOVE {direction}" for direction in DIRECTIONS)
    yield from (f"DEFEND {each}" for each in points)
    for square in (*all_squares(settings.width, settings.height), "-1,-1"):
        yield from (f"ATTACK {square} {each}" for each in points)


def results(settings: Settings, state: State, me: str, answer: str) -> Iterator[Result]:
    """What comes of an answer for each roll, and each action of the rival but a blunder."""
    [(rival, it)] = [(name, robot) for name, robot in state["robots"].items() if name != me]
    detectors, its_view = RobotWarsDetectors(settings), observe(settings, state, rival)
    # More points only ever do more harm, so the least and the most stand for those between.
    for reply in actions(settings, {1, it["life"]}):
        if detectors.mistake(its_view, reply, is_brief=False) in _BLUNDERS:
            continue
        for roll in _ROLLS:
            decisions = {me: Decision(answer), rival: Decision(reply)}
            after, events = Turn(settings, state, decisions, roll).play()
            kinds = [event["type"] for event in events]
            dice = kinds.count("fought") + kinds.count("bounced")
            if dice > 1 or "displaced" in kinds:  # One fixed roll does not cover these.
                yield "unsure"
            elif me in after["robots"]:
                yield "lives" if rival in after["robots"] else "wins"
            else:
                yield "dies"
            if not dice:
                break
