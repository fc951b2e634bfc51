"""`python -m training` trains RobotWars' expert and its values, or Rock War's expert."""

import os

# Each process has one core. NumPy reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import typer

from training.robotwars.league import train_policy
from training.robotwars.values import train_values
from training.rockwar.openings import find_openings
from training.rockwar.run import train_rockwar

if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command("policy")(train_policy)
    app.command("values")(train_values)
    app.command("rockwar")(train_rockwar)
    app.command("openings")(find_openings)
    app()
