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

from robotwars_agents.errors import InputError, nearest, option
from robotwars_agents.games.protocol import MAX_PLAYERS
from robotwars_agents.models.config.models_file import CODE_PREFIXES
from robotwars_agents.models.embedded.weights import without_folder
from robotwars_agents.players.agents.entrant import code_name, names_by_file
from robotwars_agents.players.entrant import Entrant, Model, Requested
from robotwars_agents.players.objects import check_model, is_runnable, name_of
from robotwars_agents.players.prompted import PromptedEntrant, as_prompted
from robotwars_agents.players.texts.document import Document
from robotwars_agents.players.texts.warrior_file import FrontMatter

WARRIOR, MODEL = "warrior", "model"  # the factors that are no varied key
_NOT_VARIED = {"description", "expect", "parameters", "provider", MODEL, WARRIOR}


@dataclass(frozen=True)
class Grid:
    """An empty grid leaves every entrant as it is."""

    models: Sequence[Model] = ()
    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    named: Collection[str] = field(default=(), compare=False)  # in an id, even with one value

    def __post_init__(self) -> None:
        for model in self.models:
            check_model(model, "model")
        for key, values in self.values.items():
            if key in _NOT_VARIED:
                raise InputError(f"{option('vary')}: {key} cannot be varied; vary a setting")
            if not (isinstance(values, list | tuple) and values):
                raise InputError(f"{option('vary')}: {key} should have a list of values")
        if (size := prod(map(len, self._axes.values()))) > MAX_PLAYERS:
            raise InputError(f"the grid has {size:,} combinations; enter at most {MAX_PLAYERS}")
        for key, values in self._axes.items():
            if len(set(map(self._label, values))) < len(values):
                raise InputError(f"{key} has the same value twice; give each once")

    @property
    def _axes(self) -> dict[str, Sequence[Any]]:
        return ({MODEL: self.models} if self.models else {}) | dict(self.values)

    @cached_property
    def _names_by_file(self) -> dict[str, str]:
        return names_by_file([model for model in self.models if isinstance(model, str)])

    def _label(self, value: object) -> str:
        by_file = self._names_by_file
        return by_file[value] if isinstance(value, str) and value in by_file else _label(value)

    def combinations(self, asked: Requested, name: str) -> Iterator[tuple[Requested, str]]:
        """A warrior in each combination, with an id that names whatever has several values."""
        if not issubclass(asked.kind, PromptedEntrant) or not (axes := self._axes):
            yield asked, name
            return
        if self.models and asked.model is not None:
            raise InputError(f"{name}: has a model, and the sweep names others; keep one")
        for values in product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            labels = {key: self._label(value) for key, value in chosen.items()}
            marks = (
                f"@{label}" if key == MODEL else f" {key}={label}"
                for key, label in labels.items()
                if len(axes[key]) > 1 or key in self.named
            )
            model, factors = chosen.pop(MODEL, asked.model), {WARRIOR: name} | labels
            yield replace(asked, model=model, varied=chosen, factors=factors), name + "".join(marks)


def apply_varied(document: Document, varied: Mapping[str, Any]) -> None:
    """Sets each key in the front matter, or else among its template parameters."""
    data = document.front_matter.data
    parameters = given if isinstance(given := data.get("parameters"), dict) else {}
    for key, value in varied.items():
        if key in FrontMatter.model_fields:
            data[key] = value
        elif key in parameters:
            parameters[key] = value
            document.front_matter.replaced.add(("parameters", key))
        else:
            known = nearest(
                key, [*FrontMatter.model_fields.keys() - _NOT_VARIED, *map(str, parameters)]
            )
            raise InputError(
                f"{document.path}: has no key or parameter {key!r}; the nearest is {known!r}"
            )


def varied_value(text: str) -> object:
    """A number, true, false or null is read as that, unless that would change how it is written."""
    with suppress(ValueError):
        if json.dumps(value := json.loads(text)) == text.strip():
            return value
    return text.strip()


def varied_in(player: Entrant) -> str | None:
    """A sweep's values for this player, as in `temperature=0 memory=2`."""
    prompted = as_prompted(player)
    factors = prompted.factors if prompted else {}
    return " ".join(f"{k}={v}" for k, v in factors.items() if k not in (WARRIOR, MODEL)) or None


def short_name(model: str) -> str:
    """A model's name with no folder in it, or the name of an agent or a program."""
    if model.startswith(CODE_PREFIXES):
        return code_name(model)
    return Path(model).stem if model.lower().endswith(".gguf") else model


def _label(value: object) -> str:
    if is_runnable(value):
        return name_of(value)
    if isinstance(value, str):
        return short_name(value) if value.startswith(CODE_PREFIXES) else without_folder(value)
    return f"{value:g}" if isinstance(value, float) else "unset" if value is None else str(value)
