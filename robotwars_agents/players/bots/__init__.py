"""Players that read no prompts: a game's own bots, Python bot files and functions."""
