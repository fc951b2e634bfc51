"""Bot Battle as a spectator sees it: the grid and the play-by-play."""

from collections.abc import Iterable, Sequence

from robotwars_agents.games.botbattle.state import Event, Fighter, Settings
from robotwars_agents.games.drawing import Drawing, Gauge, Piece

_SENTENCES = {
    "hit": "{bot} hits {victim}, leaving it {hp}.",
    "died": "{bot} is knocked out.",
    "fumbled": "{bot} gives an invalid reply, and waits.",
    "forfeited": "{bot} runs out of time and forfeits.",
}


def draw(
    rules: Settings,
    round_: int,
    fighters: Sequence[Fighter],
    fallen: Iterable[str],
    events: Sequence[Event],
) -> Drawing:
    marks = {(e["to"][0], e["to"][1]): "*" for e in events if e["type"] == "hit"}
    marks |= {(e["at"][0], e["at"][1]): "†" for e in events if e["type"] == "died"}
    panel = {fighter["name"]: Gauge(fighter["hp"], rules.life, "hp", "") for fighter in fighters}
    return Drawing(
        caption=f"Bot Battle, round {round_} of {rules.max_turns}",
        columns=[str(x) for x in range(rules.width)],
        rows=[str(y) for y in range(rules.height)],
        territory={},
        pieces={(fighter["x"], fighter["y"]): Piece(fighter["name"]) for fighter in fighters},
        marks=marks,
        panel=panel | {name: Gauge(None, rules.life, "hp", "† out") for name in fallen},
    )


def narrate(event: Event) -> str | None:
    return _SENTENCES[event["type"]].format_map(event) if event["type"] in _SENTENCES else None
