"""The functions that a user's game declares: its bots, its figures and its mistakes."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.detectors import Detectors, Loss, Play
from robotwars_agents.games.grammar.free_text import with_stock_text
from robotwars_agents.games.grammar.legal import why_illegal
from robotwars_agents.games.own import returns
from robotwars_agents.games.own.members import has_member
from robotwars_agents.games.own.returns import call
from robotwars_agents.games.protocol import SHARED_WIN, AnyGame, Bot, Json
from robotwars_agents.games.style import INVALID, Figure, numbers_given

_FORFEITS = {"invalid": "forfeited by an invalid reply", "late": "forfeited for lateness"}


def own_bots(
    game: type[AnyGame], legal_actions: Callable[[Json], list[str]]
) -> dict[str, Bot[Json]]:
    """The bot `random`, and then the game's own bots."""

    def bot(name: str, choose: Callable[..., str]) -> Bot[Json]:
        def decide(seen: Json, memory: None, chance: Chance) -> tuple[str, None]:
            legal = legal_actions(seen)
            random = Random(chance.draw())

            def choose_with_random(seen_copy: Json, legal_copy: list[str]) -> str:
                return choose(seen_copy, legal_copy, random)

            def check(action: Any) -> str:
                if not isinstance(action, str) or why_illegal(legal, action):
                    raise returns.Breach(f"should return a legal action, not {action!r:.80}")
                return with_stock_text(action)

            return call(game.name, f"the bot {name}", choose_with_random, check, seen, legal), None

        return Bot(decide)

    def at_random(seen: Json, memory: None, chance: Chance) -> tuple[str, None]:
        return with_stock_text(chance.pick(legal_actions(seen))), None

    declared = {name: bot(name, choose) for name, choose in game.bots.items()}
    return {"random": Bot(at_random)} | declared


def own_figures(game: type[AnyGame]) -> list[Figure]:
    """The game's figures, each a mean over the decisions to which it applied, and then INVALID."""
    declared = [
        Figure(name, _summary_line(test) or name, "style", per=f"{name} applied", decimals=2)
        for name, test in game.figures.items()
    ]
    return [*declared, INVALID]


def own_count(game: type[AnyGame], seen: Json, action: str | None) -> dict[str, float]:
    """What one decision adds to the counts behind the figures."""
    if not action:
        return {}
    counts: dict[str, float] = {}
    for name, test in game.figures.items():
        result = call(game.name, f"the figure {name}", test, returns.figure, seen, action)
        if result is not None:
            counts |= {name: result, f"{name} applied": 1}
        if isinstance(result, float):
            counts[numbers_given(name)] = 1
    return counts


def own_detectors(game: type[AnyGame]) -> type[Detectors[Json, Json]]:
    """Detectors for the game's mistakes. An action that fits several counts as the first."""
    outranked = "ranked lower at the end" if has_member(game, "scores") else "outranked at the end"

    class OwnDetectors(Detectors[Json, Json]):
        mistakes: ClassVar = {
            name: _summary_line(test) or name.replace("_", " ")
            for name, test in game.mistakes.items()
        }
        endings: ClassVar = {
            "win": outranked,
            SHARED_WIN: "beaten by players who won together",
        }

        def mistake(self, seen: Json, action: str, *, is_brief: bool) -> str | None:
            for name, test in game.mistakes.items():
                if call(game.name, f"the mistake {name}", test, returns.yes_or_no, seen, action):
                    return name
            return None

        def losses(
            self, events: Sequence[Json], latest: Mapping[str, Play[Json]]
        ) -> Iterator[tuple[str, Loss]]:
            for event in events:
                if event["type"] == "forfeited":
                    yield event["player"], Loss("forfeit", _FORFEITS[event["cause"]], None)

    return OwnDetectors


def _summary_line(function: object) -> str:
    """The first line of a function's docstring without its full stop, or "" if it has none."""
    if not inspect.isroutine(function):  # A partial would give the docstring of its class.
        return ""
    docstring = inspect.getdoc(function) or ""
    return docstring.partition("\n")[0].rstrip(".")
