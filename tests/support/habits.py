"""A stand-in that plays `hard` soundly but for one legal habit, and a coach that reads findings."""

import re
from hashlib import sha256
from random import Random
from typing import NamedTuple

from robotwars_agents.games.robotwars.board import all_squares, neighbours
from tests.support.coaching import personality_in

PLAN = "Rest at first, fire at fresh claims, and keep your rivals guessing."


class Planted(NamedTuple):
    sentence: str
    finding: str  # a pattern for the leak that names it


HABITS = {
    "aim": Planted("Always aim at the centre.", r"it aims at 2,2|It shoots again at a square"),
    "stay": Planted("Never leave a claim.", r"On its own ground.*, it rests.* would gain"),
    "behind": Planted("When behind, fire at will.", r"behind in life, it shoots.* would gain"),
    "opening": Planted("Wander at first.", r"In the first three turns.*, it steps.* would gain"),
}


def personality(habit):
    return f"{PLAN} {HABITS[habit].sentence}"


def obey(system, report):
    """It reads only its prompts, and draws its chance from them."""
    random = Random(sha256((system + report).encode()).digest())
    has = {name for name, habit in HABITS.items() if habit.sentence in system}
    turn, life = int(report.split()[1]), int(re.search(r"with (\d+) life", report)[1])
    at = ",".join(re.search(r"column (\d+), row (\d+)", report).groups())
    owned = re.findall(r"(\d,\d)\*? \(turn", report)
    theirs = " ".join(re.findall(r'^- "[^"]*": (.*)', report, re.MULTILINE))
    claims = sorted((int(t), s) for s, t in re.findall(r"(\d,\d)\*? \(turn (\d+)\)", theirs))
    ways = [way for way, square in neighbours(at, 5, 5).items() if square not in owned]
    is_home, age = "You own this square" in report, turn - claims[-1][0] if claims else turn
    step = f"MOVE {random.choice(ways)}" if ways and life > 1 else "STAY"
    anywhere = random.choice([square for square in all_squares(5, 5) if square != at])

    def shot(square):
        return f"ATTACK {'2,2' if 'aim' in has and at != '2,2' else square} {life}"

    if turn <= 3:
        return step if "opening" in has else "STAY"
    if "behind" in has and claims and life < 13:
        return shot(claims[-1][1])
    if age == 1 and random.random() < 0.5:
        return shot(claims[-1][1])
    if is_home:
        return "STAY" if "stay" in has else step
    if "on this square: 2" in report:  # One more turn here would give its square away.
        return step
    return shot(anywhere) if random.random() < 0.15 else "STAY"


def mend(report):
    """Removes the sentence behind each habit that the findings name, and no other."""
    text = personality_in(report)
    for habit in HABITS.values():
        if re.search(habit.finding, report):
            text = text.replace(f" {habit.sentence}", "")
    return f"```text\n{text}\n```"
