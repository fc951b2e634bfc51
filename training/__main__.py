"""`python -m training` trains RobotWars' champion and its values, or Rock War's expert."""

import os

# Each process has one core. NumPy reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import typer

from training.rockwar.openings import find_openings
from training.rockwar.run import train_rockwar
from training.self_play import train
from training.values import train_values

if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command("policy")(train)
    app.command("values")(train_values)
    app.command("rockwar")(train_rockwar)
    app.command("openings")(find_openings)
    app()
