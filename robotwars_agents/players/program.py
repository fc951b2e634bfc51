"""A user's program as an entrant: its command line, and the files that it is known by."""

import os
import shlex
import shutil
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Self

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import unreadable
from robotwars_agents.models.keys import is_secret_name
from robotwars_agents.models.models_file import PROGRAM
from robotwars_agents.players.agent_source import file_digest

SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}
# An argument that names another kind of file may be a log, which changes as the program plays.
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh", ".pl", ".lua", ".php", ".r", ".go"}
_SCRIPTS |= {".java", ".jar", ".jl", ".exs", ".awk", ".ps1"}
_PROMPTS = {".md", ".yaml", ".yml", ".toml"}


@dataclass(frozen=True)
class Program:
    """A command line. No record holds it, since it may have keys and paths in it."""

    spec: str
    name: str
    target: tuple[str, ...]  # its arguments
    fingerprint: str  # of its arguments
    code: str  # of its scripts and prompt files, and of the program unless that only runs a script

    @classmethod
    def named(cls, spec: str) -> Self:
        """Reads `cmd:COMMAND LINE`, and runs nothing. Raises InputError."""
        words = _words(spec)
        if not (found := shutil.which(words[0])):
            hint = "; make it executable, or name its interpreter first"
            problem = f"cannot be run{hint}" if Path(words[0]).is_file() else "is not found"
            raise InputError(f"{PROGRAM}{words[0]}: that program {problem}")
        files = [word for word in words[1:] if _is_script(word) or _is_prompt(word)]
        # An installed interpreter differs between machines that run the same script.
        is_interpreter = any(map(_is_script, files)) and Path(found).is_absolute()
        digests = []
        for file in map(Path, files if is_interpreter else [found, *files]):
            try:
                digests.append(file_digest(file, file.read_bytes()))
            except OSError as error:
                raise unreadable(file, error) from None
        # Files count by their content, so that it is the same program from any folder.
        line = [Path(word).name if word in (words[0], *files) else word for word in words]
        return cls(spec, name_in(spec), tuple(words), _digest(line), _digest(digests))

    def secrets(self) -> list[str]:
        """The values in `--token=…`, `--api-key …` and the like, which its errors may repeat."""
        parts = [part for word in self.target for part in word.split("=", 1)]
        return [value for name, value in pairwise(parts) if is_secret_name(name.replace("-", "_"))]


def name_in(spec: str) -> str:
    """The stem of a command's script, or else of its program."""
    program, *arguments = _words(spec)
    return Path(next(filter(_is_script, arguments), program)).stem


def _words(spec: str) -> list[str]:
    line = spec.removeprefix(PROGRAM)
    try:  # On Windows a backslash is part of a path.
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise InputError(f"{spec:.80}: {str(error).lower()}") from None
    if not words:
        raise InputError(f'{PROGRAM} needs a command line, as in "cmd:python play.py"')
    return list(map(os.path.expanduser, words))


def _is_script(word: str) -> bool:
    is_file = os.path.isfile(word)  # noqa: PTH113 (Path's raises an error for a long argument.)
    return is_file and (Path(word).suffix.lower() in _SCRIPTS or os.access(word, os.X_OK))


def _is_prompt(word: str) -> bool:
    return os.path.isfile(word) and Path(word).suffix.lower() in _PROMPTS  # noqa: PTH113


def _digest(parts: list[str]) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:12]
