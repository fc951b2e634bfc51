"""A Markdown file split into its front matter and its body."""

import re
from dataclasses import dataclass
from pathlib import Path

from frontmatter.default_handlers import YAMLHandler

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import read_text
from robotwars_agents.files.yaml_mapping import YamlMapping

MAX_FILE_CHARS = 100_000
MAX_FRONT_MATTER_CHARS = 10_000

_PREAMBLE = re.compile(r"(?:\s|<!--.*?-->)*", re.DOTALL)


@dataclass(frozen=True)
class Document:
    path: Path
    front_matter: YamlMapping
    body: str
    body_line: int


def read_document(path: Path) -> Document:
    text = read_text(path, MAX_FILE_CHARS)

    def line_of(rest: str) -> int:
        return text.count("\n", 0, len(text) - len(rest)) + 1

    # python-frontmatter's own parse() would hide each of these faults behind empty metadata.
    opening, fences = _PREAMBLE.sub("", text, count=1), YAMLHandler()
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
    return Document(path, front_matter, body, line_of(body))
