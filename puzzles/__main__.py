"""`python -m puzzles` makes the shipped puzzles afresh."""

import typer

from puzzles.generate import generate

if __name__ == "__main__":
    typer.run(generate)
