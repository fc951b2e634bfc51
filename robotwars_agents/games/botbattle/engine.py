"""One bot's action, and the start of the next round if it was the last."""

from robotwars_agents.games.botbattle.state import Event, Fighter, Recap, Settings, State
from robotwars_agents.games.botbattle.view import DIRECTIONS, Action
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Decision


def order(seed: int, round_: int, names: list[str]) -> list[str]:
    """The order in which the bots act in a round."""
    return Chance(seed, "order", round_).shuffled(names)


def step(rules: Settings, state: State, decision: Decision) -> tuple[State, list[Event]]:
    """Applies the next bot's decision."""
    name, *waiting = state["waiting"]
    fighters = dict(state["fighters"])
    action = decision.action or "wait"
    if decision.forfeit:
        fighters[name] = fighters[name] | {"hp": 0}
        event: Event = {"type": "forfeited"}
    elif decision.invalid:
        event = {"type": "fumbled"}
    else:
        event = _act(rules, fighters, name, action)
    events = [{"type": event["type"], "bot": name, "at": _square(state["fighters"][name])} | event]

    fallen = [other for other, fighter in fighters.items() if fighter["hp"] == 0]
    for other in fallen:
        fighter = fighters.pop(other)
        events.append({"type": "died", "bot": other, "at": _square(fighter)})

    waiting = [other for other in waiting if other in fighters]
    round_ = state["round"]
    if len(fighters) < 2:
        waiting = []
    elif not waiting and round_ < rules.max_turns:
        round_ += 1
        waiting = order(state["seed"], round_, list(fighters))

    recap = Recap(round=state["round"], action=action, result=event["type"], invalid=decision.why)
    after = State(
        seed=state["seed"],
        round=round_,
        waiting=waiting,
        fighters=fighters,
        fallen=state["fallen"] + fallen,
        last=state["last"] | {name: recap},
    )
    return after, events


def _act(rules: Settings, fighters: dict[str, Fighter], name: str, action: str) -> Event:
    """Applies a legal action to `fighters`, in place, and gives its event."""
    if action == Action.WAIT:
        return {"type": "waited"}
    me = fighters[name]
    dx, dy = DIRECTIONS[Action(action.removeprefix("attack_"))]
    x, y = me["x"] + dx, me["y"] + dy
    to = [x, y]
    occupant = next((other for other in fighters.values() if _square(other) == to), None)
    if action.startswith("attack_"):
        if not occupant:
            return {"type": "missed", "to": to}
        hp = occupant["hp"] - 1
        fighters[occupant["name"]] = occupant | {"hp": hp}
        return {"type": "hit", "to": to, "victim": occupant["name"], "hp": hp}
    if occupant or not (0 <= x < rules.width and 0 <= y < rules.height):
        return {"type": "blocked", "to": to}
    fighters[name] = me | {"x": x, "y": y}
    return {"type": "moved", "to": to}


def _square(fighter: Fighter) -> list[int]:
    return [fighter["x"], fighter["y"]]
