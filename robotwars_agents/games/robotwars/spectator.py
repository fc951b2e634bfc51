"""RobotWars as a spectator sees it: the whole board and the play-by-play."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from robotwars_agents.games.drawing import Cell, Drawing, Effect, Gauge, Piece
from robotwars_agents.games.robotwars.board import Square, coordinates
from robotwars_agents.games.robotwars.events import Event, Fought, Shot
from robotwars_agents.games.robotwars.state import Settings, State

LEGEND = {
    "owned": "Owned square",
    "move": "Moved",
    "step": "Chosen move",
    "shot": "Shot",
    "hit": "Hit",
    "hurt": "Was hit",
    "guard": "Defends",
    "fight": "Fight",
    "gain": "Claims",
    "slip": "Bounce or invalid reply",
    "death": "Dies",
    "+": "Claimed last turn",
    "!": "A rival's square",
}
OBSTACLES = {"wall": "the wall", "territory": "a rival's square"}
_DEATHS = {
    "forfeit": "runs out of time and forfeits",
    "exhausted": "runs out of life",
    "fight": "dies in the fight",
    "crushed": "has nowhere to go and is crushed",
    "shot": "is shot dead",
}


def draw(settings: Settings, state: State, events: Sequence[Event]) -> Drawing:
    """The whole board, with this turn's shots and deaths marked."""
    cell = partial(cell_of, settings.width, settings.height)
    marks = {}
    for event in events:
        if event["type"] == "shot" and event["result"] != "off_board":
            marks[cell(event["at"])] = "*"
        elif event["type"] == "died":
            marks[cell(event["at"])] = "†"

    held = Counter(state["owned"].values())
    panel = {
        name: Gauge(robot["life"], settings.life, "life", f"owns {held[name]}")
        for name, robot in state["robots"].items()
    }
    for name, turn in state["fallen"].items():
        panel[name] = Gauge(None, settings.life, "life", f"† turn {turn}")
    return Drawing(
        title="RobotWars",
        when=f"turn {state['played']} of {settings.max_turns}",
        columns=[str(x) for x in range(settings.width)],
        rows=[str(y) for y in reversed(range(settings.height))],
        territory={cell(square): owner for square, owner in state["owned"].items()},
        pieces={cell(robot["at"]): Piece(name) for name, robot in state["robots"].items()},
        marks=marks,
        panel=panel,
    )


def effects(settings: Settings, before: State, events: Sequence[Event]) -> Iterator[Effect]:
    """The movements and blows to animate for a turn."""
    cell = partial(cell_of, settings.width, settings.height)
    homes = {name: cell(robot["at"]) for name, robot in before["robots"].items()}
    at = homes | {name: cell(square) for name, square in _destinations(events).items()}
    for name, home in homes.items():
        if at[name] != home:
            yield Effect("move", name, home, at[name])
    for event in events:
        if event["type"] == "fought":
            yield Effect("fight", event["robots"][0], cell(event["at"]), text=f"-{event['roll']}")
            continue
        name = event["robot"]
        if event["type"] == "shot":
            damage = f"-{event['points']}" if event["victim"] else ""
            yield Effect("shot", name, at[name], cell(event["at"]), damage)
        elif event["type"] == "countered":
            yield Effect("guard", name, at[name])
            yield Effect("shot", name, at[name], at[event["victim"]], f"-{event['points']}")
        elif event["type"] == "braced":
            yield Effect("guard", name, at[name])
        elif event["type"] == "bounced" or event["type"] == "fumbled":
            yield Effect("slip", name, at[name], text=f"-{event['cost']}")
        elif event["type"] == "claimed":
            yield Effect("gain", name, cell(event["at"]))
        elif event["type"] == "died":
            yield Effect("death", name, cell(event["at"]))


def _destinations(events: Sequence[Event]) -> dict[str, Square]:
    """The last square of each robot that moved or was moved."""
    return {
        event["robot"]: event["to"]
        for event in events
        if event["type"] == "moved" or event["type"] == "returned" or event["type"] == "displaced"
    }


def cell_of(width: int, height: int, square: Square) -> Cell:
    """Where a square is drawn. North is up, and a square off the board is just past the edge."""
    x, y = coordinates(square)
    return max(-1, min(x, width)), max(-1, min(height - 1 - y, height))


def narrate(event: Event) -> str | None:
    """One sentence on an event, or None if it is routine."""
    if event["type"] == "bounced":
        return f"{event['robot']} bounces off {OBSTACLES[event['off']]} and loses {event['cost']}."
    if event["type"] == "fumbled":
        return f"{event['robot']} gives an invalid reply and loses {event['cost']}."
    if event["type"] == "fought":
        return _narrate_fight(event)
    if event["type"] == "displaced":
        return f"{event['robot']} is driven to {event['to']}."
    if event["type"] == "shot":
        return _narrate_shot(event)
    if event["type"] == "countered":
        return f"{event['robot']} fires back at {event['victim']} for {event['points']}."
    if event["type"] == "died":
        return f"{event['robot']} {_DEATHS[event['cause']]}."
    if event["type"] == "claimed":
        return f"{event['robot']} claims {event['at']}."
    return None


def harmed(event: Event) -> list[str]:
    """The robots that an event costs life."""
    if event["type"] == "fought":
        return event["robots"]
    if event["type"] == "shot" and event["result"] == "off_board":
        return [event["robot"]]
    if event["type"] == "shot" or event["type"] == "countered":
        return [event["victim"]] if event["victim"] else []
    if event["type"] in ("bounced", "fumbled", "died"):
        return [event["robot"]]
    return []


def _narrate_fight(fight: Fought) -> str:
    result = "it is a tie" if fight["tie"] else f"{fight['winner'] or 'nobody'} wins"
    names = " and ".join(fight["robots"])
    return f"{names} fight on {fight['at']} and lose {fight['roll']} each: {result}."


def _narrate_shot(shot: Shot) -> str | None:
    if shot["result"] == "off_board":
        return f"{shot['robot']} shoots off the board and loses {shot['cost']}."
    if shot["result"] == "hit":
        victim = "itself" if shot["victim"] == shot["robot"] else shot["victim"]
        return f"{shot['robot']} hits {victim} on {shot['at']} for {shot['points']}."
    return None
