"""The names that the page shows for a match's players."""

import re
from collections import Counter
from collections.abc import Mapping

from robotwars_agents.match.lines import Setup


class Names:
    """In an evaluation the game knows a player only as `player-1`, and the page does not."""

    def __init__(self, setup: Setup, entrants: Mapping[str, str]) -> None:
        self.by_id: dict[str, str] = {}
        copies = Counter[str]()
        for player in sorted(setup.players, key=lambda each: each.id not in setup.scored):
            copies[name := entrants.get(player.id, player.name)] += 1
            self.by_id[player.id] = name if copies[name] == 1 else f"{name} ({copies[name]})"
        renamed = [re.escape(player) for player, name in self.by_id.items() if name != player]
        self._ids = re.compile(rf"(?<![\w-])(?:{'|'.join(renamed)})(?![\w-])") if renamed else None

    def put_into(self, sentence: str) -> str:
        """One of the game's sentences, with names in place of ids."""
        return (
            self._ids.sub(lambda found: self.by_id[found[0]], sentence) if self._ids else sentence
        )
