"""The files behind an agent or a program, and a digest by which a change to them is noticed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import product
from pathlib import Path

from robotwars_agents.files.python_files import MAX_CODE_BYTES, imports_beside, is_python

_TEXT_FILE = re.compile(
    r"""["']([\w./ -]{0,200}\.(?:md|j2|jinja2?|prompt|ya?ml|toml|txt|json))["']""", re.IGNORECASE
)
# If the code writes files, a .txt or .json file may be its log, unless its name says otherwise.
_WRITES = re.compile(r"""["'][wax][bt]?\+?["']|write_(?:text|bytes)|FileHandler|filename ?=""")
_PROMPT = re.compile(r"prompt|system|instruction|persona|config|settings", re.IGNORECASE)
_FOLDER = re.compile(r"""["']([\w-]{1,50})["']""")


def source_digest(main: Path, code: bytes, helpers: Iterable[Path]) -> str:
    """Covers a file, its helpers, and the prompt files that they name in quotes."""
    sources = {helper: helper.read_bytes() for helper in helpers} | {main: code}
    codes = list(sources.values())
    text = "\n".join(c.decode(errors="replace") for c in codes if len(c) <= MAX_CODE_BYTES)
    named = [file.read_bytes() for file in _named_files({each.parent for each in sources}, text)]
    parts = sorted(each.replace(b"\r\n", b"\n") for each in [*codes, *named])
    return sha256(b"\0".join(parts)).hexdigest()[:12]


def file_digest(path: Path, code: bytes) -> str:
    """The same for a script, whose helpers are what it imports from its own folder."""
    return source_digest(path, code, imports_beside(path) if is_python(path) else ())


def _named_files(folders: set[Path], text: str) -> set[Path]:
    names, inner = set(_TEXT_FILE.findall(text)), {"", *_FOLDER.findall(text)}
    places = product([*folders, Path()], inner) if names else ()
    may_log, found = _WRITES.search(text), set()
    for folder, subfolder in (each for each in places if Path(*each).is_dir()):
        for name in names:
            file, given = folder / subfolder / name, f"{subfolder}/{name}"
            is_data = file.suffix.lower() in (".txt", ".json")
            if may_log and is_data and not _PROMPT.search(given):
                continue
            with suppress(OSError):
                if file.is_file() and file.stat().st_size <= MAX_CODE_BYTES:
                    found.add(file.resolve())
    return found
