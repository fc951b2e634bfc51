"""JSON as an indented outline, for a person who is playing a game that has no words for it."""

from collections.abc import Container

from robotwars_agents.games.protocol import Json

_LONGEST_ROW = 40  # A list of single words or numbers up to this long stays on one line.
_INDENT = "  "


def outline(value: Json, players: Container[str]) -> str:
    """The outline of a value. A key's underscores become spaces, unless it is a player's id."""
    return "\n".join(_lines(value, players))


def _lines(value: Json, players: Container[str]) -> list[str]:
    text = _on_one_line(value)
    if text is not None:
        return text.split("\n")
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *rest = _lines(item, players)
            lines.append(f"\N{BULLET} {first}")
            lines += _indented(rest)
        return lines
    for key, item in value.items():
        label = key if key in players else key.replace("_", " ")
        inner = _lines(item, players)
        if len(inner) == 1 and _on_one_line(item) is not None:
            lines.append(f"{label}: {inner[0]}")
        else:
            lines.append(f"{label}:")
            lines += _indented(inner)
    return lines


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _on_one_line(value: Json) -> str | None:
    """A value as a few words, or None if its parts need lines of their own."""
    if value in (None, [], {}):
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return None
    if not isinstance(value, list):
        return str(value)
    words = []
    for item in value:
        word = None if isinstance(item, list) else _on_one_line(item)
        if word is None or len(word.split()) != 1:
            return None
        words.append(word)
    row = ", ".join(words)
    return row if len(row) <= _LONGEST_ROW else None
