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
    """`random`, and then the game's own."""

    def bot(name: str, choose: Callable[..., str]) -> Bot[Json]:
        def decide(seen: Json, memory: None, chance: Chance) -> tuple[str, None]:
            legal, random = legal_actions(seen), Random(chance.draw())

            def checked(action: Any) -> str:
                if not isinstance(action, str) or why_illegal(legal, action):
                    raise returns.Breach(f"should return a legal action, not {action!r:.80}")
                return with_stock_text(action)

            arguments = (lambda *given: choose(*given, random)), checked, seen, legal
            return call(game.name, f"the bot {name}", *arguments), None

        return Bot(decide)

    def at_random(seen: Json, memory: None, chance: Chance) -> tuple[str, None]:
        return with_stock_text(chance.pick(legal_actions(seen))), None

    return {"random": Bot(at_random)} | {
        name: bot(name, choose) for name, choose in game.bots.items()
    }


def own_figures(game: type[AnyGame]) -> list[Figure]:
    """Each is a mean over the decisions to which it applied."""
    return [
        *(
            Figure(name, _docstring(test) or name, "style", per=f"{name} applied", decimals=2)
            for name, test in game.figures.items()
        ),
        INVALID,
    ]


def own_count(game: type[AnyGame], seen: Json, action: str | None) -> dict[str, float]:
    """What one decision adds to the counts behind the figures."""
    counts: dict[str, float] = {}
    for name, test in game.figures.items() if action else ():
        said = call(game.name, f"the figure {name}", test, returns.figure, seen, action)
        if said is not None:
            counts |= {name: said, f"{name} applied": 1}
        if isinstance(said, float):
            counts[numbers_given(name)] = 1
    return counts


def own_detectors(game: type[AnyGame]) -> type[Detectors[Json, Json]]:
    """An action counts as the first of the game's mistakes that it is."""

    class OwnDetectors(Detectors[Json, Json]):
        mistakes: ClassVar = {
            name: _docstring(test) or name.replace("_", " ") for name, test in game.mistakes.items()
        }
        endings: ClassVar = {
            "win": "ranked lower at the end"
            if has_member(game, "scores")
            else "outranked at the end",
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
            for event in (each for each in events if each["type"] == "forfeited"):
                yield event["player"], Loss("forfeit", _FORFEITS[event["cause"]], None)

    return OwnDetectors


def _docstring(function: object) -> str:
    is_own = inspect.isroutine(function)  # A partial would give the docstring of its class.
    return ((is_own and inspect.getdoc(function)) or "").partition("\n")[0].rstrip(".")
