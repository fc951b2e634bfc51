"""The bot that was trained by self-play. docs/statistics.md describes it."""
