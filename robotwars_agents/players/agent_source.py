"""The files behind an agent or a program, and a digest by which a change to them is noticed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from robotwars_agents.files.python_files import MAX_CODE_BYTES, imports_beside, is_python

# A name in quotes that is probably a prompt or its settings. Any other file may be a log.
_PROMPT_FILE = re.compile(
    r"""["']([\w./ -]{0,200}(?:\.(?:md|j2|jinja2?|prompt|ya?ml|toml)"""
    r"""|(?:prompt|system|instruction|persona|config|settings)[\w./-]{0,50}\.(?:txt|json)))["']"""
)
_FOLDER = re.compile(r"""["']([\w-]{1,50})["']""")


def source_digest(main: Path, code: bytes, helpers: Iterable[Path]) -> str:
    """Covers a file, its helpers, and the prompt files that they name in quotes."""
    codes = [code, *(helper.read_bytes() for helper in helpers if helper != main)]
    texts = [each.decode(errors="replace") for each in codes if len(each) <= MAX_CODE_BYTES]
    named = [file.read_bytes() for file in _named_files(main.parent, "\n".join(texts))]
    parts = sorted(each.replace(b"\r\n", b"\n") for each in [*codes, *named])
    return sha256(b"\0".join(parts)).hexdigest()[:12]


def file_digest(path: Path, code: bytes) -> str:
    """The same for a script, whose helpers are what it imports from its own folder."""
    return source_digest(path, code, imports_beside(path) if is_python(path) else ())


def _named_files(folder: Path, text: str) -> set[Path]:
    if not (names := set(_PROMPT_FILE.findall(text))):
        return set()
    subfolders = (folder / name for name in set(_FOLDER.findall(text)))
    places, found = [folder, Path(), *filter(Path.is_dir, subfolders)], set()
    for file in (place / name for place in places for name in names):
        with suppress(OSError):
            if file.is_file() and file.stat().st_size <= MAX_CODE_BYTES:
                found.add(file.resolve())
    return found
