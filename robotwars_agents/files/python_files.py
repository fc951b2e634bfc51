"""Users' Python files: reading one, and running it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from robotwars_agents.errors import InputError, described, traceback_of
from robotwars_agents.files.paths import missing_file_advice
from robotwars_agents.files.text import unreadable

MAX_CODE_BYTES = 1_000_000

# These names are never taken for a user's own modules, whatever files a folder holds.
NEVER_LOCAL = frozenset([*sys.stdlib_module_names, "robotwars_agents"])


def is_python(path: Path) -> bool:
    """Whether this is a `.py` file."""
    return path.suffix.lower() == ".py" and path.is_file()


def read_code(path: Path) -> bytes:
    """Reads a Python file, within the limit on its size."""
    try:
        if not is_python(path):
            problem = "is not a .py file" if path.exists() else "there is no such file or folder"
            raise InputError(f"{path}: {problem}; {missing_file_advice(path)}")
        if path.stat().st_size > MAX_CODE_BYTES:
            raise InputError(f"{path}: is larger than the limit of {MAX_CODE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


@contextmanager
def loading(what: object) -> Iterator[None]:
    """Reports an exception in the code that is loaded here as bad input, with its traceback."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{what}: {described(error)}{traceback_of(error)}") from error


def run_file(path: Path, code: bytes) -> ModuleType:
    """Runs a file as a module, once for each version of its code."""
    name = f"_robotwars_file_{sha256(bytes(path.absolute()) + code).hexdigest()[:12]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        # Standard output may carry a result as JSON, or the MCP protocol.
        vars(module).update(__file__=str(path.absolute()), print=partial(print, file=sys.stderr))
        add_to_import_path(path.absolute().parent)
        try:
            with loading(path):
                exec(compile(code, path.absolute(), "exec", dont_inherit=True), vars(module))
        except InputError:
            del sys.modules[name]
            raise
    return sys.modules[name]


def add_to_import_path(folder: Path | None) -> None:
    """Lets a file import the modules beside it."""
    if folder and str(folder) not in sys.path:
        sys.path.append(str(folder))  # Last, so that a file there cannot shadow a library.
