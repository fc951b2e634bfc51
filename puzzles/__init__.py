"""Makes and proves the shipped puzzles. docs/puzzles.md describes the method."""
