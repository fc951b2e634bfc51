"""Stand-ins for `improve`: a player that obeys its personality's sentences, and two coaches."""

import re
from hashlib import sha256

from tests.support.players import Scripted

PLAN = "Fire at any fresh claim. Defend your own fresh claim."
FLAWS = {
    "self_hit": "On turn 2, shoot your own square.",
    "off_board": "On odd turns, shoot past the edge.",
    "wall": "From turn 4, march west.",
}
FLAWED = " ".join([PLAN, *FLAWS.values()])


def is_coach(system):
    return system.startswith("You coach")


def obey(system, report):
    """The flaws come first, and the first is fatal, so that each hides those after it."""
    turn, life = int(report.split()[1]), int(re.search(r"with (\d+) life", report)[1])
    at = ",".join(re.search(r"column (\d+), row (\d+)", report).groups())
    if FLAWS["self_hit"] in system and turn == 2:
        return f"ATTACK {at} {life}"
    if FLAWS["off_board"] in system and turn % 2:
        return f"ATTACK -1,-1 {life}"
    if FLAWS["wall"] in system and turn >= 4:
        return "MOVE west"
    claims = re.findall(r'^- ".*?"( \(you\))?: (\S+)\*', report, re.MULTILINE)
    theirs = [square for is_mine, square in claims if not is_mine]
    # It hangs on every byte of the prompt, so that a rewording changes the play but not its worth.
    luck = sha256((system + report).encode()).digest()[0]
    if theirs and luck % 4:
        return f"ATTACK {theirs[0]} {life}"
    return f"DEFEND {life}" if claims else "STAY"


def personality_in(report):
    return re.search(r"```\n(.*?)\n```", report, re.DOTALL)[1]


def tagged(draft):
    return f"<personality>{draft}</personality>"


def mend(report):
    """Removes the sentence behind each kind of mistake that the findings name, and no other."""
    text = personality_in(report)
    for kind, sentence in FLAWS.items():
        if f"\n- {kind}: " in report:
            text = text.replace(f" {sentence}", "")
    return f"I have thought about it.\n<personality>\n{text}\n</personality>"


def reword(report):
    words = personality_in(report).split(" (")[0]
    return tagged(f"{words} ({sha256(report.encode()).hexdigest()[:8]})")


def _answer(coach, player, system, report):
    return coach(report) if is_coach(system) else player(system, report)


def script(coach, player=obey):
    """For a loopback provider."""
    return lambda call: _answer(coach, player, call.system, call.report)


def stand_in(coach, player=obey):
    """The same as a chat model, which is quicker to call."""
    return Scripted(script=lambda said: _answer(coach, player, said[0].text, said[1].text), seen=[])
