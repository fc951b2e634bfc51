"""Makes and proves the shipped puzzles. docs/statistics.md describes the method."""
