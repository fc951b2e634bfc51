"""An observation as Python players get it."""

from copy import deepcopy
from typing import Any


class View(dict[str, Any]):
    """A player's own copy of an observation. `view.life` and `view["life"]` are the same."""

    def __init__(self, observation: Any) -> None:
        super().__init__(deepcopy(dict(observation)))

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the view has no {name!r}; it has {', '.join(self)}")
        return self[name]


def view_of(observation: Any) -> Any:
    """A View, or a plain copy of an observation that is no JSON object."""
    return View(observation) if isinstance(observation, dict) else deepcopy(observation)
