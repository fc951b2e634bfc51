"""Where the package's own files are."""

import os
import secrets
from datetime import datetime
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """A folder that lives at the top of the repository and ships inside the wheel."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / folder


def cache_folder() -> Path:
    """Where converted models are kept."""
    return Path(os.environ.get("RWARS_CACHE") or user_cache_path("robotwars-agents"))


def new_run_folder() -> Path:
    """A name under runs/ that no other run has."""
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
