"""Other people's text: reading it within a limit, and showing it without side effects."""

import re
from collections.abc import Iterable
from pathlib import Path

from robotwars_agents.errors import InputError

# Controls, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on escaped."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_block(text: str) -> str:
    """The text with anything that a terminal would act on escaped, but for line breaks and tabs."""
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """One or more words as a list in a sentence, as in "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 match" and "2 matches"."""
    if number == 1:
        return f"{number:,} {noun}"
    ending = "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending}"


def encodable(text: str) -> str:
    """Replaces lone surrogates, which JSON and YAML can spell but no encoder accepts."""
    return text.encode(errors="replace").decode()


def read_text(path: Path, max_chars: int) -> str:
    """Reads a UTF-8 file. Raises InputError if it cannot, or if the file is too long."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(max_chars + 1)
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except OSError as error:
        raise unreadable(path, error) from None
    return checked_text(text, path, max_chars)


def checked_text(text: str, path: Path, max_chars: int) -> str:
    """Gives the text back. Raises InputError if it is too long or is not plain text."""
    if "\0" in text:
        raise InputError(f"{path}: holds NUL characters; save it as plain UTF-8 text")
    if len(text) > max_chars:
        raise InputError(f"{path}: longer than the limit of {max_chars:,} characters; shorten it")
    return text


def not_utf8(path: Path) -> InputError:
    """The error for a file in another encoding."""
    return InputError(f"{path}: this is not UTF-8 text; save it with the UTF-8 encoding")


def unreadable(path: Path, error: OSError) -> InputError:
    """The error for a file that cannot be opened."""
    return InputError(f"{path}: cannot be read ({error.strerror}); check the path")


def dollars(cost: float | None) -> str:
    """A cost, with more digits when it is small."""
    if cost is None:
        return "unknown"
    if cost == 0:
        return "$0"
    if 0 < cost < 0.0001:
        return "<$0.0001"
    decimals = 2 if cost >= 1 else 4
    return f"${cost:,.{decimals}f}"
