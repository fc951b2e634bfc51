"""Groups of flags that several commands take, declared once.

Typer reads a command's signature, so `takes` adds a group's parameters to it. The command finds
their values in `context.params`.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any

from robotwars_agents.cli import options as o

MATCH = {
    "model": o.Model,
    "rules": o.Rules,
    "game": o.Game,
    "width": o.Width,
    "height": o.Height,
    "size": o.Size,
    "life": o.Life,
    "max_turns": o.MaxTurns,
    "set_": o.Set,
    "seed": o.Seed,
    "models": o.Models,
}
LIMITS = {
    "timeout": o.Timeout,
    "on_timeout": o.OnLate,
    "retry_for": o.RetryFor,
    "concurrency": o.Concurrency,
    "max_cost": o.MaxCost,
    "max_calls": o.MaxCalls,
}
SHOW = {"delay": o.Delay, "no_animate": o.NoAnimate, "browser": o.Browser, "announcer": o.Announcer}
STAFF = {"workers": o.Workers, "cluster": o.Cluster}
PLAY = MATCH | {"reask": o.Reask} | LIMITS


def takes(group: dict[str, Any]) -> Callable[[Callable[..., int]], Callable[..., int]]:
    def extend(command: Callable[..., int]) -> Callable[..., int]:
        @wraps(command)
        def extended(**values: object) -> int:
            return command(**{name: value for name, value in values.items() if name not in group})

        own = signature(command)
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in group.items()
        ]
        extended.__signature__ = own.replace(parameters=[*own.parameters.values(), *added])  # type: ignore[attr-defined]
        extended.__annotations__ = command.__annotations__ | group
        return extended

    return extend
