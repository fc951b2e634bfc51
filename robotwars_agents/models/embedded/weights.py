"""Turns the name of an embedded model into a GGUF file, downloading it the first time."""

import os
import re
from pathlib import Path

from filelock import FileLock

from robotwars_agents.errors import InputError, Stop, option
from robotwars_agents.files.paths import (
    alias_of,
    cache_folder,
    is_alias,
    known_aliases,
    save_alias,
    saved_path,
)
from robotwars_agents.files.text import unreadable

PREFIX = "local/"
DEFAULT_MODEL = "local/smollm2-360m"
DEMONSTRATIONS = {
    DEFAULT_MODEL: "HuggingFaceTB/SmolLM2-360M-Instruct",
    "local/smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "local/smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
}
_SIZES = {
    DEFAULT_MODEL: "724 MB",
    "local/smollm2-135m": "269 MB",
    "local/smollm2-1.7b": "3.4 GB",
}
_ALIASES = "model-files"  # in the user's cache folder
_ON_THE_HUB = re.compile(r"local/hf:([\w.-]+/[\w.-]+)/(.+\.gguf)", re.IGNORECASE)


def is_embedded(model: str) -> bool:
    """Whether this model runs inside the process."""
    return model.startswith(PREFIX)


def check_name(model: str) -> None:
    """Raises InputError unless this names a model that could be loaded."""
    if model in DEMONSTRATIONS or _ON_THE_HUB.fullmatch(model):
        return
    if not _is_file(model):
        raise InputError(
            f"there is no embedded model {model!r}; use {', '.join(DEMONSTRATIONS)}, "
            "local/PATH.gguf or local/hf:OWNER/REPO/FILE.gguf"
        )
    path = _path(model)
    if is_alias(path.as_posix()):
        raise InputError(
            f"the record does not say which folder {path.name} is in; put the file where it was, "
            f"and run `rwars-agents check --model local/PATH/{path.name}` once with that path"
        )
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise unreadable(path, error) from None
    if magic != b"GGUF":
        raise InputError(f"{path}: this is not a GGUF model; download it again")


def recorded_name(model: str) -> str:
    """The name that a record stores. It works from any working folder, but shows no folder."""
    if not _is_file(model) or is_alias(model.removeprefix(PREFIX)):
        return model
    alias = alias_of(_path(model))
    save_alias(alias, _ALIASES)
    return PREFIX + alias


def without_folder(model: str) -> str:
    """The name with an alias in place of any absolute path."""
    is_absolute = _is_file(model) and Path(model.removeprefix(PREFIX)).is_absolute()
    return PREFIX + alias_of(_path(model)) if is_absolute else model


def with_folder(model: str) -> str:
    """The name with the path in place of any alias."""
    return f"{PREFIX}{_path(model)}" if is_alias(model.removeprefix(PREFIX)) else model


def identity(model: str) -> str:
    """The name, and for a file enough to tell when it has been replaced."""
    if not (_is_file(model) and _path(model).is_file()):
        return model
    stat = _path(model).stat()
    return f"{with_folder(model)} {stat.st_size} {stat.st_mtime_ns}"


def download_size(model: str) -> str | None:
    """How much `fetch` would download, in words, or None if it would download nothing."""
    if found := _ON_THE_HUB.fullmatch(model):
        repository, name = found.groups()
        return None if _cached(repository, name) else name
    if model not in DEMONSTRATIONS or _converted_path(model).exists():
        return None
    return None if _cached(DEMONSTRATIONS[model], "model.safetensors") else _SIZES[model]


def fetch(model: str, *, progress: bool) -> Path:
    """The model's GGUF file, downloaded and converted if it is not here yet."""
    if found := _ON_THE_HUB.fullmatch(model):
        repository, name = found.groups()
        return _download(repository, name, progress)
    if model not in DEMONSTRATIONS:
        return _path(model)
    target = _converted_path(model)
    try:
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                _build(DEMONSTRATIONS[model], target, progress)
    except OSError as error:
        raise Stop(
            f"cannot write {target} ({error.strerror}); free some space or set RWARS_CACHE"
        ) from None
    return target


def _converted_path(model: str) -> Path:
    return cache_folder() / f"{model.removeprefix(PREFIX)}-q8_0.gguf"


def _cached(repository: str, name: str) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub reads it when imported.
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


def _build(repository: str, target: Path, progress: bool) -> None:
    from robotwars_agents.models.embedded.convert import SOURCE_FILES, convert

    if target.exists():  # Another process built it while this one waited for the lock.
        return
    source = {
        name: _download(repository, name, progress and name.endswith(".safetensors"))
        for name in SOURCE_FILES
    }
    # Moved into place only when whole: llama.cpp says nothing useful about a damaged file.
    unfinished = target.with_suffix(".part")
    convert(source, unfinished)
    unfinished.replace(target)


def _download(repository: str, name: str, progress: bool) -> Path:
    if cached := _cached(repository, name):
        return cached
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **options | {"disable": not progress})  # type: ignore[no-untyped-call]

    try:
        return Path(hf_hub_download(repository, name, tqdm_class=Bar))
    except Exception as error:  # The hub lets through errors of its own, of httpx and of the disk.
        cause = str(error).strip().partition("\n")[0]
        raise Stop(
            f"cannot download {name} from huggingface.co/{repository} ({cause}); check the name "
            f"and the connection, or choose another model with {option('model')}"
        ) from None


def _is_file(model: str) -> bool:
    return re.fullmatch(r"local/(?!hf:).*\.(?i:gguf)", model, re.DOTALL) is not None


def _path(model: str) -> Path:
    name = model.removeprefix(PREFIX)
    return Path(known_aliases.get(name) or saved_path(name, _ALIASES) or name).expanduser()
