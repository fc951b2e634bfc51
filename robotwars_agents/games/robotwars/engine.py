"""One turn of RobotWars, in its seven steps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars import events as ev
from robotwars_agents.games.robotwars.actions import Action, Attack, Defend, Move, Stay, action_of
from robotwars_agents.games.robotwars.board import Square, neighbours, on_board
from robotwars_agents.games.robotwars.observation import recaps
from robotwars_agents.games.robotwars.state import (
    STREAK_TO_OWN,
    Obstacle,
    Robot,
    Settings,
    ShotResult,
    State,
)

_DIE = range(1, 11)


class Turn:
    """One turn. It works on its own copies, so the state that it is given stays as it was."""

    def __init__(
        self,
        settings: Settings,
        state: State,
        decisions: Mapping[str, Decision],
        fixed_roll: int | None = None,
    ) -> None:
        self.size = settings.width, settings.height
        self.before = state
        self.number = state["played"] + 1
        self.die = _DIE if fixed_roll is None else [fixed_roll]
        self.decisions = decisions
        # Sorted, so that not even the order of events depends on the roster's.
        self.actions: dict[str, Action | None] = {}
        self.home: dict[str, Square] = {}
        self.life: dict[str, int] = {}  # the living only
        robots = state["robots"]
        for name in sorted(robots):
            self.actions[name] = action_of(decisions[name].action or "")
            self.home[name] = robots[name]["at"]
            self.life[name] = robots[name]["life"]
        self.at = self.home.copy()
        self.owned = state["owned"]  # replaced, never changed
        self.claimed: list[Square] = []
        self.tied: set[Square] = set()
        self.dead: list[str] = []
        self.events: list[ev.Event] = []

    @property
    def chance(self) -> Chance:
        return Chance(self.before["seed"], self.number)

    def play(self) -> tuple[State, list[ev.Event]]:
        # Most turns have no forfeit, fight or death, so each is first looked for cheaply.
        if not all(self.actions.values()):
            self._remove("forfeit", lambda name: self.decisions[name].forfeit)
        self._move()
        if len(set(self.at.values())) < len(self.at):
            self._displace(self._fight_and_return())
        self._shoot()
        self._bury()
        robots = self._settle()
        fallen = self.before["fallen"]
        after: State = {
            "seed": self.before["seed"],
            "played": self.number,
            "robots": robots,
            "fallen": fallen | dict.fromkeys(self.dead, self.number) if self.dead else fallen,
            "owned": self.owned,
            "claimed": self._claims_still_owned() if self.claimed else [],
            "claimed_on": self._claim_turns(),
        }
        return after, self.events

    def _move(self) -> None:
        for name in self.life:
            action = self.actions[name]
            if isinstance(action, Stay):
                self.life[name] += 1
                self.events.append({"type": "rested", "robot": name})
            elif isinstance(action, Move):
                self._walk(name, neighbours(self.at[name], *self.size).get(action.direction))
            elif action is None:
                self.events.append({"type": "fumbled", "robot": name, "cost": self._penalise(name)})
        self._remove_spent("exhausted")

    def _walk(self, name: str, to: Square | None) -> None:
        if to is None or self._closed_to(name, to):
            off: Obstacle = "wall" if to is None else "territory"
            cost = self._penalise(name)
            self.events.append(ev.Bounced(type="bounced", robot=name, off=off, cost=cost))
        else:
            self.life[name] -= 1
            self.at[name] = to
            self.events.append({"type": "moved", "robot": name, "to": to})

    def _fight_and_return(self) -> list[str]:
        """Holds fights until no square is shared, and gives the robots left homeless."""
        defeats: Counter[str] = Counter()
        homeless: list[str] = []
        while crowds := self._crowds(homeless):
            losers = [name for square, crowd in crowds for name in self._fight(square, crowd)]
            self._remove_spent("fight")
            defeats.update(losers)
            for name in losers:
                if defeats[name] > 1 or self._closed_to(name, self.home[name]):
                    homeless.append(name)
                else:
                    self.at[name] = self.home[name]
                    self.events.append(ev.Moved(type="returned", robot=name, to=self.at[name]))
        return homeless

    def _crowds(self, homeless: list[str]) -> list[tuple[Square, list[str]]]:
        standing = defaultdict(list)
        for name in self.life:
            if name not in homeless:
                standing[self.at[name]].append(name)
        return [(square, crowd) for square, crowd in standing.items() if len(crowd) > 1]

    def _fight(self, square: Square, crowd: list[str]) -> list[str]:
        """Holds one fight, and gives the survivors who did not win."""
        roll = self.chance.pick(self.die, "fight", square)
        for name in crowd:
            self.life[name] -= roll
        survivors = [name for name in crowd if self.life[name] > 0]
        most = max(self.life[name] for name in crowd)
        leaders = [name for name in survivors if self.life[name] == most]
        winner = leaders[0] if len(leaders) == 1 else None
        tie = len(leaders) > 1
        self.events.append(
            ev.Fought(type="fought", at=square, robots=crowd, roll=roll, winner=winner, tie=tie)
        )
        if winner is not None:
            self._claim(winner, square)
        if tie:
            self.tied.add(square)
        return [name for name in survivors if name != winner]

    def _displace(self, homeless: list[str]) -> None:
        if not homeless:
            return
        taken = {self.at[name] for name in self.life if name not in homeless}
        crushed = set()
        for name in self.chance.shuffled(homeless, "displacement order"):
            around = neighbours(self.home[name], *self.size).values()
            if free := [to for to in around if to not in taken and not self._closed_to(name, to)]:
                self.at[name] = self.chance.pick(free, "displacement", name)
                taken.add(self.at[name])
                self.events.append(ev.Moved(type="displaced", robot=name, to=self.at[name]))
            else:
                crushed.add(name)
        self._remove("crushed", lambda name: name in crushed)

    def _shoot(self) -> None:
        standing = {self.at[name]: name for name in self.life}
        hit = set()
        for name in self.life:
            attack = self.actions[name]
            if isinstance(attack, Attack):
                victim = standing.get(attack.target)
                self._fire(name, attack, victim)
                hit.add(victim)
        for name in self.life:
            if isinstance(self.actions[name], Defend) and name not in hit:
                self.life[name] -= 1
                self.events.append({"type": "braced", "robot": name})
        if not self._has_spent():
            return
        hit |= {event["victim"] for event in self.events if event["type"] == "countered"}
        self._remove("shot", lambda name: self.life[name] <= 0 and name in hit)
        self._remove_spent("exhausted")

    def _fire(self, name: str, attack: Attack, victim: str | None) -> None:
        result: ShotResult = "miss" if victim is None else "hit"
        cost = 0
        if not on_board(attack.target, *self.size):
            result = "off_board"
            cost = (attack.points + 1) // 2
        self.life[name] -= cost
        self.events.append(
            {
                "type": "shot",
                "robot": name,
                "at": attack.target,
                "points": attack.points,
                "result": result,
                "victim": victim,
                "cost": cost,
            }
        )
        if victim is None:
            return
        self.life[victim] -= attack.points
        defence = self.actions[victim]
        if isinstance(defence, Defend):
            self.life[name] -= defence.points
            self.events.append(
                ev.Countered(type="countered", robot=victim, victim=name, points=defence.points)
            )

    def _bury(self) -> None:
        if self.dead:
            self.owned = {at: owner for at, owner in self.owned.items() if owner in self.life}

    def _settle(self) -> dict[str, Robot]:
        told = recaps(self.number, self.decisions, self.events)
        robots: dict[str, Robot] = {}
        for name, life in self.life.items():
            at = self.at[name]
            streak = self.before["robots"][name]["streak"] + 1 if at == self.home[name] else 1
            if streak >= STREAK_TO_OWN and at not in self.tied:
                self._claim(name, at)
            robots[name] = {"at": at, "life": life, "streak": streak, "last": told[name]}
        return robots

    def _claim(self, name: str, square: Square) -> None:
        if self.owned.get(square) != name:
            self.owned = self.owned | {square: name}
            self.claimed.append(square)
            self.events.append(ev.Claimed(type="claimed", robot=name, at=square))

    def _claims_still_owned(self) -> list[Square]:
        return sorted(square for square in self.claimed if square in self.owned)

    def _claim_turns(self) -> dict[Square, int]:
        turns = self.before.get("claimed_on", {})
        if not (self.claimed or self.dead):
            return turns
        turns = turns | dict.fromkeys(self.claimed, self.number)
        return {square: turn for square, turn in turns.items() if square in self.owned}

    def _closed_to(self, name: str, square: Square) -> bool:
        return self.owned.get(square, name) != name

    def _penalise(self, name: str) -> int:
        roll = self.chance.pick(self.die, "penalty", name)
        self.life[name] -= roll
        return roll

    def _remove_spent(self, cause: ev.Cause) -> None:
        if self._has_spent():
            self._remove(cause, lambda name: self.life[name] <= 0)

    def _has_spent(self) -> bool:
        return bool(self.life) and min(self.life.values()) <= 0

    def _remove(self, cause: ev.Cause, dies: Callable[[str], bool]) -> None:
        """Takes robots out of the later steps. Their squares stay theirs until the burial."""
        for name in [name for name in self.life if dies(name)]:
            del self.life[name]
            self.dead.append(name)
            self.events.append(ev.Died(type="died", robot=name, at=self.at[name], cause=cause))
