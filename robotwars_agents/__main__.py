"""`python -m robotwars_agents` is the same as `rwars-agents`."""

from robotwars_agents.cli import main

main()
