"""Bot Battle as a spectator sees it: the grid and the play-by-play."""

from collections.abc import Iterable, Iterator, Sequence

from robotwars_agents.games.botbattle.state import Event, Fighter, Observation, Settings
from robotwars_agents.games.botbattle.view import DIRECTIONS, Action
from robotwars_agents.games.drawing import Cell, Choice, Drawing, Effect, EffectKind, Gauge, Piece

LEGEND = {
    "move": "Moved",
    "step": "Chosen move",
    "shot": "Attack",
    "hit": "Hit",
    "slip": "Blocked or invalid reply",
    "death": "Knocked out",
}
NO_GRID = "Its prompt shows no grid: only the way to the nearest rival, and how far that is."
_SENTENCES = {
    "hit": "{bot} hits {victim}, leaving it {hp}.",
    "died": "{bot} is knocked out.",
    "fumbled": "{bot} gives an invalid reply, and waits.",
    "forfeited": "{bot} runs out of time and forfeits.",
}
_EFFECTS: dict[str, EffectKind] = {
    "moved": "move",
    "hit": "shot",
    "missed": "shot",
    "blocked": "slip",
    "fumbled": "slip",
    "died": "death",
}


def draw(
    rules: Settings,
    round_: int,
    fighters: Sequence[Fighter],
    fallen: Iterable[str],
    events: Sequence[Event],
) -> Drawing:
    """The grid, with this step's hits and deaths marked."""
    marks = {_cell(event["to"]): "*" for event in events if event["type"] == "hit"}
    marks |= {_cell(event["at"]): "†" for event in events if event["type"] == "died"}
    panel = {fighter["name"]: Gauge(fighter["hp"], rules.life, "life", "") for fighter in fighters}
    return Drawing(
        title="Bot Battle",
        when=f"round {round_} of {rules.max_turns}",
        columns=[str(x) for x in range(rules.width)],
        rows=[str(y) for y in range(rules.height)],
        pieces={(fighter["x"], fighter["y"]): Piece(fighter["name"]) for fighter in fighters},
        marks=marks,
        panel=panel | {name: Gauge(None, rules.life, "life", "† out") for name in fallen},
    )


def effects(events: Sequence[Event]) -> Iterator[Effect]:
    """The movements and blows to animate for a step."""
    for event in events:
        if kind := _EFFECTS.get(event["type"]):
            to = _cell(event["to"]) if kind in ("move", "shot") else None
            damage = "-1" if event["type"] == "hit" else ""
            yield Effect(kind, event["bot"], _cell(event["at"]), to, damage)


def _cell(square: Sequence[int]) -> Cell:
    """An event's square, which is a JSON list, as a cell of a drawing."""
    return square[0], square[1]


def intent(seen: Observation, action: str) -> Iterator[Effect]:
    """The step or the blow that a bot chose."""
    if action != Action.WAIT:
        kind: EffectKind = "shot" if action.startswith("attack_") else "step"
        me = seen["me"]
        yield Effect(kind, me["name"], (me["x"], me["y"]), _aimed_at(seen, action))


def _aimed_at(seen: Observation, action: str) -> Cell:
    dx, dy = DIRECTIONS[Action(action.removeprefix("attack_"))]
    return seen["me"]["x"] + dx, seen["me"]["y"] + dy


def choice(seen: Observation, action: str) -> Choice | None:
    """What a person clicks. A step that would be blocked can only be typed."""
    if action == Action.WAIT:
        return Choice(action, ("Wait",))
    x, y = _aimed_at(seen, action)
    if not (0 <= x < seen["width"] and 0 <= y < seen["height"]):
        return None
    if action.startswith("attack_"):
        return Choice(action, ("Attack", (x, y)))
    is_taken = any((other["x"], other["y"]) == (x, y) for other in seen["others"])
    return None if is_taken else Choice(action, ("Move", (x, y)))


def narrate(event: Event) -> str | None:
    """One sentence on an event, or None if it is routine."""
    return _SENTENCES[event["type"]].format_map(event) if event["type"] in _SENTENCES else None


def harmed(event: Event) -> list[str]:
    """The bots that an event costs life."""
    if event["type"] == "hit":
        return [event["victim"]]
    if event["type"] in ("forfeited", "died"):
        return [event["bot"]]
    return []
