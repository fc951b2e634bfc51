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

_PREAMBLE = re.compile(r"(?:\s|<!--.*?-->)*+", re.DOTALL)
# An editor's smart punctuation turns three hyphens into a dash.
_DASHED_FENCE = re.compile(r"[-\u2013\u2014]{1,3}[ \t]*\n\s*\w+:")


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
        if _DASHED_FENCE.match(opening):
            raise InputError(f"{place}: front matter opens and closes with three hyphens, `---`")
        return Document(path, YamlMapping("", path, aliases=False), text, 1)
    try:
        front, body = fences.split(opening)
    except ValueError:
        raise InputError(f"{place}: front matter is not closed; end it with a `---` line") from None
    if len(front) > MAX_FRONT_MATTER_CHARS:
        raise InputError(
            f"{place}: front matter is longer than the limit of {MAX_FRONT_MATTER_CHARS:,} "
            "characters; move text to the body"
        )
    first_line = line_of(opening[opening.index(front) :])
    front = re.sub("(?m)(^[ \u00a0]+|:\u00a0)", lambda gap: gap[0].replace("\u00a0", " "), front)
    front_matter = YamlMapping(front, path, first_line=first_line, aliases=False)
    return Document(path, front_matter, body, line_of(body))
