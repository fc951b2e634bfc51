"""The `rwars-agents` command."""

from robotwars_agents.cli.entry import main

__all__ = ["main"]
