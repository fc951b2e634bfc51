"""`referee`: positions settled line by line, each answered before the next is read."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from pydantic import ValidationError

from robotwars_agents.errors import InputError, first_problem
from robotwars_agents.files.text import not_utf8, unreadable
from robotwars_agents.games.registry import find_game

MAX_LINE_CHARS = 10_000_000


def referee(path: Path, game_name: str | None) -> None:
    """Settles each position in a file, and stops at the first bad line."""
    game = find_game(game_name)
    piped = str(path) == "-"
    try:
        file = open(sys.stdin.fileno() if piped else path, encoding="utf-8-sig")  # noqa: SIM115, PTH123
    except OSError as error:
        raise unreadable(path, error) from None
    hint = ""
    if not game_name:
        hint = f" (it was read as a {game.name} position; for another game, give --game)"
    name = Path("standard input") if piped else path
    with file:
        try:
            for number, line in enumerate(_lines(file), 1):
                case = _case(line, f"{name}:{number}")
                if case is not None:
                    print(json.dumps(game.referee(case)), flush=True)
        except UnicodeDecodeError:
            raise not_utf8(name) from None
        except ValidationError as error:
            raise InputError(f"{name}:{number}: {first_problem(error)}{hint}") from None
        except ValueError as error:
            raise InputError(f"{name}:{number}: {error}") from None


def _lines(file: TextIO) -> Iterator[str]:
    """The file's lines. One that is too long is read only to just past the limit."""
    while line := file.readline(MAX_LINE_CHARS + 1):
        yield line


def _case(line: str, place: str) -> dict[str, object] | None:
    """The line's position, or None for a blank line."""
    if len(line) > MAX_LINE_CHARS:
        raise InputError(f"{place}: longer than the limit of {MAX_LINE_CHARS:,} characters")
    # Concatenated files have a byte order mark inside, and old editors end a file with Ctrl-Z.
    line = line.strip().strip("\ufeff\x1a")
    if not line:
        return None
    fix = "write each position as one JSON object on one line"
    try:
        case = json.loads(line)
    except (ValueError, RecursionError) as error:
        where = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{place}: not valid JSON{where}; {fix}") from None
    if not isinstance(case, dict):
        raise InputError(f"{place}: not a JSON object; {fix}")
    return case
