"""`init`: a project to start from."""

from collections.abc import Iterator
from pathlib import Path

from robotwars_agents.errors import InputError, shell_line
from robotwars_agents.files.paths import shipped
from robotwars_agents.files.text import printable

# Where each file of `starter/` goes. None has a leading dot there, or git would obey it.
_STARTERS = {
    "mine.md": "mine.md",
    "suite.yaml": "evals/mine.yaml",
    "models.yaml": "models.yaml",
    "env.example": ".env.example",
    "gitignore": ".gitignore",
    "workflow.yml": ".github/workflows/robotwars.yml",
}
_COPIED_WHOLE = "warriors", "bots", "graphs", "examples"
_FIRST_MATCH = "rwars-agents run -w mine.md -w bot:hunter --size 5x5 --life 10 --max-turns 30"


def init(folder: Path) -> int:
    """Writes each file that is not there yet, and prints the next command."""
    written = []
    kept = []
    for name, source in _files():
        if _write_new(folder / name, source):
            written.append(name)
        else:
            kept.append(name)
    if written:
        print(printable(f"Wrote {_listed(written)}"))
    if kept:
        print(printable(f"These were already there, and are unchanged: {_listed(kept)}"))
    if ".gitignore" in kept and b".env" not in (folder / ".gitignore").read_bytes():
        print("Your .gitignore does not list .env; add it before you put a key there.")
    print("\nEdit mine.md, and play it:")
    if folder.resolve() != Path.cwd().resolve():
        print(printable(f"  {shell_line(['cd', str(folder)])}"))
    print(f"  {_FIRST_MATCH}")
    print("Choose a model with --model PROVIDER/MODEL. With none, a small embedded one plays.")
    return 0


def _files() -> Iterator[tuple[str, Path]]:
    """Each file's name in the project, and where it comes from."""
    for source, name in _STARTERS.items():
        yield name, shipped("starter") / source
    for root in map(shipped, _COPIED_WHOLE):
        for file in sorted(file for file in root.rglob("*") if file.suffix in (".md", ".py")):
            yield file.relative_to(root.parent).as_posix(), file


def _write_new(path: Path, source: Path) -> bool:
    """Copies a file unless its name is taken, even by a broken link. Says whether it did."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be made a folder ({error.strerror})") from None
    try:
        with path.open("xb") as file:
            file.write(source.read_bytes())
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None
    return True


def _listed(names: list[str]) -> str:
    """The names as one line, in which a folder that is copied whole stands for its files."""
    shown = []
    for name in names:
        top = name.partition("/")[0]
        shown.append(f"{top}/" if top in _COPIED_WHOLE else name)
    return ", ".join(dict.fromkeys(shown))
