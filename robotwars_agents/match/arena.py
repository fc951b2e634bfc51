"""What matches played together share: the models, the limits, the budget and the order to stop."""

from collections.abc import Iterable
from typing import Self

from robotwars_agents.errors import InputError, Stop, Warn
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.halt import Halt
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import Entrant


class Arena:
    """`admit` the players, `load` their models, then play inside one event loop."""

    def __init__(self, warn: Warn, *, awaited: bool = False) -> None:
        """`awaited` says that the loop is the host program's."""
        self.warn, self._awaited = warn, awaited
        self.halt = Halt()
        self.client = ModelClient(self.halt, warn)
        self.listed = ModelsFile(None, warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    def admit(self, players: Iterable[Entrant], limits: Limits, listed: ModelsFile) -> None:
        """Raises InputError if a player's model could not be called."""
        self.listed = listed
        self.client.set_limits(limits)
        for player in players:
            if player.is_object and player.given is None:
                raise InputError(
                    f"{player.name} is a Python object, which no record holds; carry on from "
                    "Python, with the same entrants and `out`"
                )
            if player.kind == "file" and player.given is None:
                raise InputError(
                    f"{player.name} is the Python bot {player.source}, which is run only if you "
                    "name it; add --bots PATH"
                )
            if player.kind == "warrior" and player.is_object:
                self.client.enlist_runnable(player.model, awaited=self._awaited)
            elif player.kind == "warrior":
                if player.served not in (None, now := listed.params(player.model).model):
                    raise InputError(
                        f"--models: {player.model} was {player.served} when play began, and is "
                        f"now {now}; change it back, or start again"
                    )
                try:
                    self.client.enlist(player.model, listed)
                except InputError as error:
                    raise InputError(f"{player.model_from or player.name}: {error}") from None

    def load(self, *, progress: bool) -> None:
        """Downloads and starts what the models need. It blocks, so call it outside the loop."""
        try:
            self.client.load(progress=progress)
        except Stop as stop:
            self.halt.stop(stop)
