"""Runs a command, and turns whatever goes wrong into one line and an exit code."""

import gc
import io
import os
import re
import sys
import warnings
from pathlib import Path

import typer

from robotwars_agents.cli.commands import app
from robotwars_agents.cli.output import BAD_INPUT, INTERRUPTED, STOPPED, print_error
from robotwars_agents.errors import USES_FLAGS, BadRecord, InputError, Interrupted, Stop
from robotwars_agents.files.descriptors import raise_open_file_limit

# Imports make many objects and little garbage, and Python's default of 700 sweeps them all again.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# The flags whose value may be left out, and the value that each then has.
_OPTIONAL_VALUES = {"--browser": "0", "--announcer": ""}
# A shell expands `~` only at the start of a word, and an MCP client uses no shell at all.
_HOME = re.compile(r"\A((?:--[\w-]+=)?(?:bot:|agent:)?)~(?=[/\\]|\Z)")


def main() -> None:
    """The entry point of `rwars-agents`."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The OpenAI SDK warns of a reply whose content is a list of parts, which we do read.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")
    raise_open_file_limit()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:] or ["--help"])
    gc.freeze()  # Otherwise Python sweeps every object several times on its way out.
    sys.exit(code)


def _expanded(arguments: list[str]) -> list[str]:
    """Expands `~`, and fills in a flag's value that was left out, which Typer cannot do."""
    expanded = []
    for argument, following in zip(arguments, [*arguments[1:], "-"], strict=True):
        # Only `resume` takes an argument that could be mistaken for the value.
        is_folder = arguments[0] == "resume" and os.path.isdir(following)  # noqa: PTH112
        if argument in _OPTIONAL_VALUES and (following.startswith("-") or is_folder):
            expanded.append(f"{argument}={_OPTIONAL_VALUES[argument]}")
        else:
            expanded.append(_HOME.sub(lambda found: found[1] + str(Path.home()), argument))
    return expanded


def run(arguments: list[str]) -> int:
    """Runs a command, and gives its exit code."""
    USES_FLAGS.set(True)
    try:
        return app(_expanded(arguments), prog_name="rwars-agents", standalone_mode=False) or 0
    except typer.TyperException as error:
        print_error(f"{error.format_message().rstrip('.')}; see --help")
        return BAD_INPUT
    except InputError as error:
        more = len(error.problems) - 1
        rest = ""
        if more:
            rest = f" (and {more} more; for warriors, `rwars-agents check` lists every problem)"
        print_error(error.problems[0] + rest)
        return BAD_INPUT
    except (Interrupted, KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except (BadRecord, Stop) as error:
        print_error(str(error))
        return STOPPED
    except OSError as error:
        # The pipe may be closed, and Python would fail again when it flushes it on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print_error(str(error))
        return STOPPED
