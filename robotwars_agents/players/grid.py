"""A sweep's grid: every warrior, on every model, with every value of each varied key."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError, option, suggestion
from robotwars_agents.games.protocol import MAX_PLAYERS
from robotwars_agents.models.config.models_file import CODE_PREFIXES
from robotwars_agents.models.embedded.weights import without_folder
from robotwars_agents.players.agents.entrant import code_name, names_by_file
from robotwars_agents.players.entrant import Entrant, Model, Requested
from robotwars_agents.players.objects import check_model, is_runnable, name_of
from robotwars_agents.players.prompted import PromptedEntrant, as_prompted
from robotwars_agents.players.texts.document import Document
from robotwars_agents.players.texts.warrior_file import FrontMatter

# Besides its varied keys, a sweep has these two factors.
WARRIOR = "warrior"
MODEL = "model"

_NOT_VARIED = {"description", "expect", "parameters", "provider", MODEL, WARRIOR}


@dataclass(frozen=True)
class Grid:
    """The models and the values that a sweep tries. An empty grid leaves entrants as they are."""

    models: Sequence[Model] = ()
    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # These factors are named in an id even if they have only one value.
    named: Collection[str] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for model in self.models:
            check_model(model, "model")
        for key, values in self.values.items():
            if key in _NOT_VARIED:
                raise InputError(f"{option('vary')}: {key} cannot be varied; vary a setting")
            if not (isinstance(values, list | tuple) and values):
                raise InputError(f"{option('vary')}: {key} should have a list of values")
        size = prod(map(len, self._axes.values()))
        if size > MAX_PLAYERS:
            raise InputError(f"the grid has {size:,} combinations; enter at most {MAX_PLAYERS}")
        for key, values in self._axes.items():
            if len(set(map(self._label, values))) < len(values):
                raise InputError(f"{key} has the same value twice; give each once")

    @property
    def _axes(self) -> dict[str, Sequence[Any]]:
        if self.models:
            return {MODEL: self.models, **self.values}
        return dict(self.values)

    @cached_property
    def _names_by_file(self) -> dict[str, str]:
        return names_by_file([model for model in self.models if isinstance(model, str)])

    def _label(self, value: object) -> str:
        by_file = self._names_by_file
        if isinstance(value, str) and value in by_file:
            return by_file[value]
        return _usual_label(value)

    def combinations(self, asked: Requested, name: str) -> Iterator[tuple[Requested, str]]:
        """A warrior in each combination, with an id that names whatever has several values."""
        axes = self._axes
        if not issubclass(asked.kind, PromptedEntrant) or not axes:
            yield asked, name
            return
        if self.models and asked.model is not None:
            raise InputError(f"{name}: has a model, and the sweep names others; keep one")
        for values in product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            labels = {key: self._label(value) for key, value in chosen.items()}
            suffix = "".join(
                f"@{label}" if key == MODEL else f" {key}={label}"
                for key, label in labels.items()
                if len(axes[key]) > 1 or key in self.named
            )
            model = chosen.pop(MODEL, asked.model)
            factors = {WARRIOR: name} | labels
            yield replace(asked, model=model, varied=chosen, factors=factors), name + suffix


def apply_varied(document: Document, varied: Mapping[str, Any]) -> None:
    """Sets each key in the front matter, or else among its template parameters."""
    data = document.front_matter.data
    given = data.get("parameters")
    parameters = given if isinstance(given, dict) else {}
    for key, value in varied.items():
        if key in FrontMatter.model_fields:
            data[key] = value
        elif key in parameters:
            parameters[key] = value
            document.front_matter.replaced.add(("parameters", key))
        else:
            settings = FrontMatter.model_fields.keys() - _NOT_VARIED
            hint = suggestion(key, [*sorted(settings), *map(str, parameters)], "names")
            raise InputError(f"{document.path}: has no key or parameter {key!r}; {hint}")


def varied_value(text: str) -> object:
    """Reads a varied value as JSON, such as a number, true, false or null, or else as text.

    It also stays text if JSON would write it differently, as with `1.10`.
    """
    with suppress(ValueError):
        value = json.loads(text)
        if json.dumps(value) == text.strip():
            return value
    return text.strip()


def varied_in(player: Entrant) -> str | None:
    """A sweep's values for this player, as in `temperature=0 memory=2`."""
    prompted = as_prompted(player)
    factors = prompted.factors if prompted else {}
    varied = [f"{key}={value}" for key, value in factors.items() if key not in (WARRIOR, MODEL)]
    return " ".join(varied) if varied else None


def short_name(model: str) -> str:
    """A model's name with no folder in it, or the name of an agent or a program."""
    if model.startswith(CODE_PREFIXES):
        return code_name(model)
    return Path(model).stem if model.lower().endswith(".gguf") else model


def _usual_label(value: object) -> str:
    if is_runnable(value):
        return name_of(value)
    if isinstance(value, str):
        return short_name(value) if value.startswith(CODE_PREFIXES) else without_folder(value)
    if isinstance(value, float):
        return f"{value:g}"
    return "unset" if value is None else str(value)
