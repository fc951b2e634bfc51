"""`mcp`: the server, on one harness and so under one budget."""

import asyncio
from importlib.util import find_spec

from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.output import say, warn
from robotwars_agents.errors import InputError
from robotwars_agents.files.paths import new_run_folder
from robotwars_agents.tracing.langsmith import without_langsmith


def serve(flags: Flags) -> int:
    """Serves until the client leaves."""
    if not find_spec("mcp"):
        raise InputError(
            "the MCP server needs an extra package: pip install 'robotwars-agents[mcp]'"
        )
    from robotwars_agents.integrations import mcp_server

    with options_from({**flags, "out": flags["out"] or new_run_folder()}) as options:
        say(f"Runs are recorded in {options['out']}")
        with without_langsmith():
            asyncio.run(mcp_server.serve(options, warn))
    return 0
