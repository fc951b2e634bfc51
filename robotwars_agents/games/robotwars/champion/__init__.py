"""The bot that was trained by self-play. docs/champion.md describes it."""
