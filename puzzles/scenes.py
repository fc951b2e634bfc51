"""Plays the beginnings of duels that end in a position worth asking about, one kind a skill."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from random import Random

from puzzles.proof import Goal, always_wins, may_live, may_win_safely
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.board import (
    Square,
    all_squares,
    distance,
    neighbours,
    square_at,
)
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Settings

SETTINGS = Settings(width=5, height=5, life=10, max_turns=30)
GAME = RobotWars(SETTINGS)
PLAYERS = "player-1", "player-2"
_SIZE = SETTINGS.width, SETTINGS.height
Plan = Iterable[str]


class UnsuitableError(Exception):
    """On this seed the scene went another way, so the next seed is tried."""


class Duel:
    """A real match. A plan is read an action at a time, so it sees the position as it then is."""

    def __init__(self, random: Random) -> None:
        self.random, self.seed = random, random.randrange(1_000_000)
        self.me, self.rival = random.sample(PLAYERS, 2)
        self.state = GAME.start(PLAYERS, self.seed)
        self.plays: dict[str, list[str]] = {player: [] for player in PLAYERS}

    @property
    def seen(self) -> Observation:
        return GAME.observe(self.state, self.me)

    def at(self, player: str) -> Square:
        return self.state["robots"][player]["at"]

    def life(self, player: str) -> int:
        return self.state["robots"][player]["life"]

    def play(self, mine: Plan, its: Plan) -> None:
        """Plays until either plan ends."""
        for actions in zip(mine, its, strict=False):
            turn = dict(zip((self.me, self.rival), actions, strict=True))
            for player, action in turn.items():
                need(not GAME.why_illegal(GAME.observe(self.state, player), action))
                self.plays[player].append(action)
            self.state, events = GAME.settle(self.state, {p: Decision(a) for p, a in turn.items()})
            need(not GAME.outcome(self.state) and all(e["type"] != "bounced" for e in events))

    def step(self, player: str, toward: Square | None = None) -> str:
        """A move to an open square: one of those nearest to `toward`, or any."""
        owned, ways = self.state["owned"], neighbours(self.at(player), *_SIZE)
        free = [way for way, to in ways.items() if owned.get(to, player) == player]
        need(bool(free))
        self.random.shuffle(free)
        return f"MOVE {min(free, key=lambda way: distance(ways[way], toward) if toward else 0)}"

    def walk(self, player: str, to: Square) -> Iterator[str]:
        while self.at(player) != to:
            yield self.step(player, to)

    def claim(self, player: str, *squares: Square) -> Iterator[str]:
        for square in squares:
            yield from self.walk(player, square)
            while self.state["owned"].get(square) != player:
                yield "STAY"

    def lie_low(self, player: str, turns: int = SETTINGS.max_turns) -> Iterator[str]:
        """Rests, but steps on before it would claim a square."""
        for _ in range(turns):
            yield "STAY" if self.state["robots"][player]["streak"] < 2 else self.step(player)

    def any_square(self) -> Square:
        return self.random.choice(all_squares(*_SIZE))

    def corner(self) -> Callable[[int, int], Square]:
        """Squares counted from a corner, and along a wall, that are drawn at random."""
        flip_x, flip_y, turn = (self.random.random() < 0.5 for _ in range(3))

        def square(along: int, out: int) -> Square:
            x, y = (out, along) if turn else (along, out)
            return square_at(_SIZE[0] - 1 - x if flip_x else x, _SIZE[1] - 1 - y if flip_y else y)

        return square


def need(condition: bool) -> None:
    """Gives up on this duel unless the condition holds."""
    if not condition:
        raise UnsuitableError


def _shoot_down_to_one(duel: Duel, its: str, life_after: int, target: Square) -> None:
    duel.play([f"ATTACK {target} {life_after - 1}"], [its])
    need(duel.life(duel.rival) == 1)


def sure_kill(duel: Duel) -> str:
    """The rival has been shot down to 1 life on the square that it owns."""
    target = duel.at(duel.rival)
    duel.play(repeat("STAY", duel.random.randint(3, 8)), repeat("STAY"))
    _shoot_down_to_one(duel, "STAY", duel.life(duel.rival) + 1, target)
    return (
        f"The last shot left the rival on {target} with 1 life at most, so a step would kill it, "
        "and resting gives it only 2."
    )


def news(duel: Duel) -> str:
    """The rival has left its claim, and was hit on another square."""
    claimed = duel.at(duel.rival)
    duel.play(duel.lie_low(duel.me, 3), repeat("STAY"))
    step = duel.step(duel.rival)
    target = neighbours(claimed, *_SIZE)[step.split()[1]]
    _shoot_down_to_one(duel, step, duel.life(duel.rival) - 1, target)
    return (
        f"The rival claimed {claimed}, but the last shot hit it on {target}, "
        "and left it too weak to move."
    )


def claim(duel: Duel) -> str:
    """The rival has several claims, and the newest is a corner with no way out."""
    square, me, rival = duel.corner(), duel.me, duel.rival
    corner, walls = square(0, 0), [square(1, 0), square(1, 1), square(0, 1)]
    tour = duel.claim(rival, duel.at(rival), duel.any_square(), corner)
    duel.play(chain(duel.claim(me, *walls), repeat("STAY")), tour)
    need(all(duel.state["owned"].get(each) == me for each in walls))
    return (
        f"The newest claim puts the rival on {corner}, which it cannot leave, "
        "and the way there cost it too much life to survive a full shot."
    )


def geometry(duel: Duel) -> str:
    """The rival has lost a fight in a corner, and only one square was open to it."""
    square, me, rival = duel.corner(), duel.me, duel.rival
    corner, beside = square(0, 0), square(1, 0)

    def hide_in_the_corner() -> Iterator[str]:
        yield from duel.walk(rival, corner)
        while True:
            is_new = duel.state["robots"][rival]["streak"] < 2
            yield (
                "STAY"
                if is_new
                else duel.step(rival, beside if duel.at(rival) == corner else corner)
            )

    around = duel.claim(me, square(2, 0), square(2, 1), square(1, 1), square(0, 1))
    duel.play(chain(around, duel.walk(me, corner)), hide_in_the_corner())
    need(corner in duel.state["claimed"] and duel.at(rival) == beside)
    return (
        f"The loser of the fight can only be on {beside}, the one open square next to it. "
        "It cannot leave, and it has less life."
    )


def sure_death(duel: Duel) -> str:
    """The player has been shot down to 1 life, and is tempted to run."""
    me, rival = duel.me, duel.rival
    duel.play(duel.claim(me, duel.any_square()), duel.lie_low(rival))
    duel.play(["STAY"], [f"ATTACK {duel.at(me)} {duel.life(me)}"])
    return (
        "With 1 life, a step, a defence, a shot at its own square and a shot off the board are "
        "each fatal, whatever the rival does."
    )


def turn_limit(duel: Duel) -> str:
    """The player is ahead on the last turn, and the rival has just shown itself."""
    rival, last = duel.rival, SETTINGS.max_turns - 1
    start, far = duel.at(rival), duel.any_square()
    need(far not in (start, duel.at(duel.me)))
    wait = repeat("STAY", last - 2 - distance(start, far))
    duel.play(repeat("STAY"), chain(wait, duel.claim(rival, far)))
    need(duel.state["played"] == last)
    return (
        "This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal "
        f"blow, so a full shot on or beside {far}, or a full defence, can win and risks nothing."
    )


@dataclass(frozen=True)
class Skill:
    """A scene, which gives the reason for its answers, and the goal that they must meet."""

    scene: Callable[[Duel], str]
    goal: Goal


SKILLS = {
    "geometry": Skill(geometry, always_wins),
    "sure_kill": Skill(sure_kill, always_wins),
    "sure_death": Skill(sure_death, may_live),
    "claim": Skill(claim, always_wins),
    "news": Skill(news, always_wins),
    "turn_limit": Skill(turn_limit, may_win_safely),
}
