"""Warriors that are given as text, and so have no file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import yaml

from robotwars_agents.errors import InputError, suggestion
from robotwars_agents.players.objects import is_runnable
from robotwars_agents.players.texts.document import Document, text_document
from robotwars_agents.players.texts.warrior_file import warrior_document

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable


class WarriorKeys(TypedDict, total=False):
    """The keys of a warrior file, as keywords. A test keeps this list complete."""

    description: str
    provider: str
    temperature: float | None
    top_p: float | None
    top_k: int | None
    max_tokens: int | None
    presence_penalty: float | None
    frequency_penalty: float | None
    stop: str | Sequence[str] | None
    reasoning_effort: str | None
    parameters: Mapping[str, Any] | None
    memory: int | None
    notes: int | None
    talk: int | None
    expect: Mapping[str, Mapping[str, float]] | None


class Warrior:
    """An entrant made from what a warrior file would hold, with the same limits.

    Each keyword is a key of the front matter, and replaces any that the text has. `model` may also
    be a runnable, and `name` takes the place of the file's stem.
    """

    def __init__(
        self,
        text: str,
        *,
        name: str = "warrior",
        model: "str | Runnable[Any, Any] | None" = None,
        **keys: Unpack[WarriorKeys],
    ) -> None:
        if not (isinstance(text, str) and isinstance(name, str)):
            raise InputError("a Warrior's text and name should be strings")
        if unknown := keys.keys() - WarriorKeys.__annotations__.keys():
            key = min(unknown)
            hint = suggestion(key, ["name", "model", *WarriorKeys.__annotations__], "keys")
            raise InputError(f"a Warrior has no key {key!r}; {hint}")
        self.text = text
        self.name = name
        self.model = model
        self._keys = keys

    def __repr__(self) -> str:
        return f"Warrior(name={self.name!r})"

    def _document(self) -> Document:
        document = text_document(self.text, self.name)
        keys = {**self._keys, "model": None if is_runnable(self.model) else self.model}
        given = {key: value for key, value in keys.items() if value is not None}
        if not given:
            return document
        # The keys are written out and read again, so that they meet every limit that a file's do.
        plain = json.loads(json.dumps(document.front_matter.data | given, default=str))
        front = yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)
        written = text_document(f"---\n{front}---\n", self.name)
        return replace(document, front_matter=written.front_matter, head=written.head)


class Personality(Warrior):
    """A warrior that an agent wrote. Unlike a file, it cannot choose its model."""

    def __init__(self, text: str, name: str = "personality") -> None:
        super().__init__(text, name=name)

    def _document(self) -> Document:
        document = super()._document()
        if document.front_matter.data.get("model"):
            raise InputError(f"{self.name}: this personality cannot name a model; remove that key")
        return document


def document_of(source: Warrior | Path) -> Document:
    """What a warrior's text or file holds."""
    return source._document() if isinstance(source, Warrior) else warrior_document(source)
