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
# Settings beside a fence, in a file with no front matter: the fence is missing, is below a title
# or a code fence, or was turned into a dash by an editor.
_FENCE, _SETTING = r"[-+\u2013\u2014]+[ \t]*", r"(model|description|temperature|parameters) ?[:=]"
_STRAY_SETTINGS = re.compile(
    rf"^{_FENCE}\n\s*+{_SETTING}|\A\s*+{_SETTING}|^{_SETTING}.*+\n{_FENCE}$", re.MULTILINE
)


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
        if stray := _STRAY_SETTINGS.search(opening):
            raise InputError(
                f"{path}:{line_of(opening[stray.start() :])}: this looks like front matter, which "
                "must come first in the file, between two lines of three hyphens"
            )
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
    front_matter = YamlMapping(front, path, first_line=first_line, aliases=False)
    return Document(path, front_matter, body, line_of(body))
