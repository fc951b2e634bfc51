"""Runs a command, and turns whatever goes wrong into one line and an exit code."""

import io
import os
import sys

import typer

from robotwars_agents.cli.commands import app
from robotwars_agents.cli.output import BAD_INPUT, INTERRUPTED, STOPPED, complain
from robotwars_agents.errors import BadRecord, InputError, Stop


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(_run(sys.argv[1:] or ["--help"]))


def _run(arguments: list[str]) -> int:
    try:
        return app(arguments, prog_name="rwars-agents", standalone_mode=False) or 0
    except typer.TyperException as error:
        complain(f"{error.format_message().rstrip('.')}; see --help")
        return BAD_INPUT
    except InputError as error:
        more = len(error.problems) - 1
        rest = f" (and {more} more, which `rwars-agents check` lists)" if more else ""
        complain(error.problems[0] + rest)
        return BAD_INPUT
    except (BadRecord, Stop) as error:
        complain(str(error))
        return STOPPED
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except OSError as error:
        # Python flushes standard output on exit, and would fail at that too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        complain(str(error))
        return STOPPED
