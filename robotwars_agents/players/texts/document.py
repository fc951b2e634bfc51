"""A Markdown file split into its front matter and its body."""

import re
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path

from frontmatter.default_handlers import YAMLHandler

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import checked_text, encodable, read_text
from robotwars_agents.files.yaml_mapping import YamlMapping

MAX_FILE_CHARS = 100_000
MAX_FRONT_MATTER_CHARS = 10_000

# White space and comments may come before the front matter.
_PREAMBLE = re.compile(r"(?:\s|<!--.*?-->)*", re.DOTALL)


@dataclass(frozen=True)
class Document:
    """A file's front matter, and its body with the line on which that starts."""

    path: Path
    front_matter: YamlMapping
    body: str
    body_line: int
    head: str = ""  # all that comes before the body, as it was written
    is_file: bool = True  # Text from elsewhere has no folder to include from.


def read_document(path: Path) -> Document:
    """Reads a Markdown file, within the limit on its size."""
    return _split(read_text(path, MAX_FILE_CHARS), path)


def text_document(text: str, name: str) -> Document:
    """Splits text as if it were a file, under the same limits. `name` is for messages."""
    text = checked_text(text[: MAX_FILE_CHARS + 1], Path(name), MAX_FILE_CHARS)
    # As when a file is read, any byte order mark is dropped and every line end becomes "\n".
    text = StringIO(encodable(text).removeprefix("\ufeff"), newline=None).read()
    return replace(_split(text, Path(name)), is_file=False)


def _split(text: str, path: Path) -> Document:
    def line_of(rest: str) -> int:
        return text.count("\n", 0, len(text) - len(rest)) + 1

    # python-frontmatter's own parse() would hide each of these faults behind empty metadata.
    fences = YAMLHandler()
    opening = _PREAMBLE.sub("", text, count=1)
    place = f"{path}:{line_of(opening)}"
    if not fences.detect(opening):
        return Document(path, YamlMapping("", path, aliases=False), text, 1)
    try:
        front, body = fences.split(opening)
    except ValueError:
        raise InputError(
            f"{place}: front matter is not closed; end it with `---` at the start of a line"
        ) from None
    if len(front) > MAX_FRONT_MATTER_CHARS:
        raise InputError(
            f"{place}: front matter is longer than the limit of {MAX_FRONT_MATTER_CHARS:,} "
            "characters; move text to the body"
        )
    first_line = line_of(opening[opening.index(front) :])
    front_matter = YamlMapping(front, path, first_line=first_line, aliases=False)
    head = text[: len(text) - len(body)].rstrip() + "\n"
    return Document(path, front_matter, body, line_of(body), head)
