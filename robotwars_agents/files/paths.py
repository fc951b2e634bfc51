"""Keeps absolute paths, which give away a user's name and folders, out of what is stored."""

import os
import re
import secrets
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path, PurePath, PureWindowsPath

from platformdirs import user_cache_path

from robotwars_agents.files.working_folder import working_folder

RUNS_FOLDER = "runs"

# In JSON a line break is written `\n`, so a path may follow that, and a backslash ends one.
_QUOTED = r"""(?<=["'])(?:/[^"'\n\\]{1,500}|[A-Z]:\\[^"'\n]{1,500})(?=\\*["'])"""
_START = r"(?:(?<![\w:/.~\\])|(?<=\\[nrt]))"
_BARE = _START + r"""(?:/[^\s"':,;()\\]{1,500}|[A-Z]:\\[^\s"':,;()]{1,500})"""
_ABSOLUTE = re.compile(f"{_QUOTED}|{_BARE}")  # an absolute path, in quotes or not
# A server's address, in a URL or in a message about a connection.
_HOST = re.compile(r"(?:(?<=://)|(?<=answers at )|(?<=to host ))(?!its )[\w.:@\[\]-]+")
_ALIAS = re.compile(r"#([0-9a-f]{10})/[^/]+", re.DOTALL)

# The paths behind the aliases that this process has met. A Dask worker is sent them.
known_aliases: dict[str, str] = {}
_PACKAGE = Path(__file__).parent.parent


def shortened(path: str | os.PathLike[str]) -> str:
    """The path from the working folder, or `.../NAME` for an absolute path that is outside it."""
    has_drive = os.fspath(path)[1:3] == ":\\"
    pure = PureWindowsPath(path) if has_drive else PurePath(path)
    if not pure.is_absolute():
        return os.fspath(path)
    here = working_folder()
    is_root = here.parent == here
    if not is_root and pure.is_relative_to(here):
        return str(pure.relative_to(here))
    return f".../{pure.name}"


def shareable(text: str) -> str:
    """A message with each file's absolute path shortened, and no server's address."""
    return without_paths(_HOST.sub("[address]", text))


def without_paths(text: str) -> str:
    """A text with each file's absolute path shortened."""
    # These two go first, since the pattern misses a path with a space, or one inside a URL or JSON.
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    text = _replace_folder(text, working_folder(), as_prefix="", alone=".")
    text = _replace_folder(text, home, as_prefix=f"~{os.sep}", alone="~")
    return _ABSOLUTE.sub(_shorten_if_file, text)


def _replace_folder(text: str, folder: Path, *, as_prefix: str, alone: str) -> str:
    """Replaces a folder's path, both where it starts a longer path and where it stands alone."""
    is_short = len(folder.parts) <= 2  # A short path may be part of any other.
    if is_short or str(folder) not in text:
        return text
    text = text.replace(f"{folder}{os.sep}", as_prefix)
    return re.sub(rf"{re.escape(str(folder))}(?![\w-])", alone, text)


def _shorten_if_file(found: re.Match[str]) -> str:
    path = found[0]
    return shortened(path) if _is_file_path(path) else path


def _is_file_path(path: str) -> bool:
    """Whether an absolute path is a file's, and not something like `/v1/chat/completions`."""
    if not path.startswith("/"):  # It starts with a Windows drive.
        return True
    top = path.split("/")[1]
    if top in ("home", "Users"):
        return True
    return top != "" and os.path.isdir(f"/{top}")  # noqa: PTH112


def alias_of(path: str | os.PathLike[str]) -> str:
    """`#DIGEST/NAME`, which stands for a file in a record and hides its folder."""
    whole = Path(path).absolute()
    alias = f"#{sha256(os.fsencode(whole)).hexdigest()[:10]}/{whole.name}"
    known_aliases[alias] = str(whole)
    return alias


def is_alias(text: str) -> bool:
    """Whether `alias_of` could have given this."""
    return bool(_ALIAS.fullmatch(text))


def save_alias(alias: str, kind: str) -> None:
    """Notes in the user's cache folder which file an alias stands for, for later commands."""
    with suppress(OSError):  # Then a later command asks for the file again.
        file = _alias_file(alias, kind)
        file.parent.mkdir(parents=True, exist_ok=True)
        if not saved_path(alias, kind):
            file.write_bytes(os.fsencode(known_aliases[alias]))


def saved_path(alias: str, kind: str) -> Path | None:
    """The file behind an alias, if this user has saved it as a file of this kind."""
    if not is_alias(alias):
        return None
    with suppress(OSError):
        if saved := _alias_file(alias, kind).read_bytes():
            return Path(os.fsdecode(saved))
    return None


def _alias_file(alias: str, kind: str) -> Path:
    """The file in the cache folder that holds the path behind an alias."""
    digest = alias[1:].partition("/")[0]
    return cache_folder() / kind / digest


def shipped(folder: str) -> Path:
    """A folder that lives at the top of the repository and ships inside the wheel."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / folder


def missing_file_advice(path: Path) -> str:
    """What to do about a path that is not there. The docs name files that `init` writes."""
    in_package = shipped("warriors").parent / path
    is_shipped = path.parts[:1] in [("warriors",), ("bots",), ("graphs",), ("examples",)]
    if path == Path("mine.md") or (is_shipped and os.path.lexists(in_package)):
        return "run `rwars-agents init` to write it"
    return "check the path"


def cache_folder() -> Path:
    """Where converted models are kept."""
    return Path(os.environ.get("RWARS_CACHE") or user_cache_path("robotwars-agents"))


def new_run_folder() -> Path:
    """A name under runs/ that no other run has."""
    return Path(RUNS_FOLDER, f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
