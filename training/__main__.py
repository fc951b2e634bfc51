"""`python -m training` trains the champion afresh, and writes its weights into the package."""

import os

# Each process has one core. NumPy reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import typer

from training.self_play import train

if __name__ == "__main__":
    typer.run(train)
