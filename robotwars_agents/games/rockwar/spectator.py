"""Rock War as a spectator sees it: the board and the play-by-play."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from robotwars_agents.games.drawing import Drawing, Effect, Gauge, Piece
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import SIDES, VALUES, Event, Side, Strike

LEGEND = {
    "move": "Moved",
    "step": "Chosen move",
    "shot": "Attack or cast",
    "hit": "Cast",
    "fight": "Fight",
    "death": "Destroyed",
    "gain": "New or grown piece",
    "•": "The group that acts",
    "!": "Under attack",
}
_FATES = {"advances": "and advances", "devolves": "but devolves", "dies": "but loses the attacker"}
_SPELLS = {
    "fire": "burns",
    "water": "washes away a piece on",
    "air": "swaps",
    "earth": "grows a piece on",
}


def draw(position: Position, events: Sequence[Event]) -> Drawing:
    """The board with its obelisks, and this step's fights marked."""
    rules = position.rules
    state = position.state
    cells = position.map.cells
    marks = {cells[strike["target"]]: "!" for strike in state["strikes"]}
    for event in events:
        if event["type"] == "fought":
            marks[cells[event["at"]]] = "*"
        elif event["type"] == "cast":
            marks |= {cells[cell]: "*" for cell in event["targets"]}
    when = f"turn {min(state['turn'], rules.max_turns)} of {rules.max_turns}"
    return Drawing(
        title="Rock War",
        when=when if state["turn"] else "set-up",
        columns=[str(x) for x in range(rules.width)],
        rows=[str(y) for y in range(rules.height)],
        regions={
            cells[cell]: element for element, block in position.map.blocks.items() for cell in block
        },
        pieces={
            cells[cell]: Piece(state["players"][side], "+".join(map(str, pieces)))
            for cell, (side, *pieces) in position.board.items()
        },
        marks=marks,
        panel={state["players"][side]: _gauge(position, side) for side in SIDES},
    )


def draw_observation(position: Position) -> Drawing:
    """The board with the acting group, or the cell under attack, marked."""
    state = position.state
    cells = position.map.cells
    acting = position.acting["zone"] if state["phase"] == "act" else []
    marks = {cells[cell]: "•" for cell in acting if position.pieces(position.mover, cell)}
    if state["unanswered"]:
        marks[cells[state["unanswered"][0]]] = "!"
    return replace(draw(position, []), marks=marks)


def _gauge(position: Position, side: Side) -> Gauge:
    levels = [f"{element} {level}" for element, level in position.levels(side).items() if level]
    supply = sum(value * count for value, count in zip(VALUES, position.rules.supply, strict=True))
    half_supply = (supply + 1) // 2
    note = ", ".join(levels) or "no obelisk"
    return Gauge(position.strength(side), half_supply, "strength", note)


def effects(before: Position, events: Sequence[Event]) -> Iterator[Effect]:
    """The movements and blows to animate for a step."""
    cells = before.map.cells
    strikes = before.state["strikes"]
    for event in events:
        kind = event["type"]
        who = event["player"]
        if kind in ("moved", "retreated"):
            yield Effect("move", who, cells[event["origin"]], cells[event["to"]])
        elif kind in ("placed", "spawned", "evolved", "led"):
            yield Effect("gain", who, cells[event["at"]])
        elif kind == "attacked":
            strikes = event["strikes"]
            for strike in strikes:
                yield Effect("shot", who, cells[strike["origin"]], cells[strike["target"]])
        elif kind == "cast":
            for target in event["targets"]:
                yield Effect("shot", who, cells[event["origin"]], cells[target], event["element"])
        elif kind == "fought":
            yield from _fight_effects(before, event, strikes)


def _fight_effects(before: Position, fight: Event, strikes: list[Strike]) -> Iterator[Effect]:
    cells = before.map.cells
    players = before.state["players"]
    who = fight["player"]
    rival = players["B" if who == players["A"] else "A"]
    at = cells[fight["at"]]
    strikers = [strike for strike in strikes if strike["target"] == fight["at"]]
    if fight["defence"]:
        yield Effect("fight", who, at, text=f"{fight['force']} v {fight['defence']}")
        yield Effect("death", rival, at)
    if fight["fate"] == "dies":
        for strike in strikers:
            yield Effect("death", who, cells[strike["origin"]])
    elif fight["fate"] == "advances":
        largest = max(strikers, key=lambda strike: strike["piece"])
        yield Effect("move", who, cells[largest["origin"]], at)


def narrate(event: Event) -> str | None:
    """One sentence on an event, or None if it is routine."""
    who = event["player"]
    match event["type"]:
        case "evolved":
            return f"{who} evolves a {event['piece']} on {event['at']}."
        case "retreated":
            return f"{who} pulls a {event['piece']} back from {event['origin']} to {event['to']}."
        case "fought" if not event["defence"]:
            return f"{who} takes the abandoned {event['at']}."
        case "fought":
            fight = f"beats {event['defence']} with {event['force']} on {event['at']}"
            return f"{who} {fight}, {_FATES[event['fate']]}."
        case "cast":
            effect = f"{_SPELLS[event['element']]} {' and '.join(event['targets'])}"
            return f"{who} casts {event['element']} with a {event['piece']}, and {effect}."
        case "fumbled":
            return f"{who} gives an invalid reply, which counts as {event['instead']}."
        case "forfeited":
            return f"{who} runs out of time and forfeits."
    return None
