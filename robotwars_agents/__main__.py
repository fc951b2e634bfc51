from robotwars_agents.cli import main

main()
