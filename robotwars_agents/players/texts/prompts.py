"""The words that a model is sent: the rules, a prompt each turn, and little else."""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from pydantic import BaseModel

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.paths import shipped
from robotwars_agents.files.text import printable
from robotwars_agents.games.drawing import as_text
from robotwars_agents.games.grammar.free_text import PLACEHOLDER, takes_text
from robotwars_agents.games.grammar.legal import LegalActions
from robotwars_agents.games.own import returns
from robotwars_agents.games.own.returns import call
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.talk import Inbox
from robotwars_agents.players.texts.document import read_document
from robotwars_agents.players.texts.template import render

Edition = Literal["full", "brief"]

PROMPT_VERSION = 4  # Raise it whenever a model would be sent something else.

_DICT_METHODS = frozenset(dir(dict))
_BRACKET_ESCAPES = str.maketrans({mark: f"\\u{ord(mark):04x}" for mark in "<>[]"})
_TALK = "talk.md"
# The first character of what could be a special token, such as `<|im_end|>`, `<s>` or `[INST]`.
_TAG_START = re.compile(
    rf"(?!{PLACEHOLDER})<(?=[^<>\s]{{1,40}}>|[|\uff5c])|\[(?=/?[A-Z_]{{3,40}}\])"
)


def rules_text(game: AnyGame, path: Path | None = None, edition: Edition = "full") -> str:
    """The game's rules for its settings, from this file or else from the shipped one."""
    if path:
        return _rules(game.settings, path)
    if game.source:
        return shipped_prompt(
            "default/rules.md", rules=game.rules, edition=edition, has_payoffs=game.has_payoffs
        )
    name = "rules.brief.md" if edition == "brief" else "rules.md"
    return _shipped_rules(f"{game.name}/{name}", game.settings)


@lru_cache(maxsize=16)  # Rendering the rules takes as long as fifty turns of bots.
def _shipped_rules(name: str, settings: BaseModel) -> str:
    return _rules(settings, shipped("prompts") / name)


def _rules(settings: BaseModel, path: Path) -> str:
    try:
        rules = render(read_document(path), dict(settings) | settings.model_dump())
    except InputError as error:
        names = "the rules can use " + ", ".join(type(settings).model_fields)
        raise InputError(str(error).replace("add it under `parameters`", names)) from None
    if not rules:
        raise InputError(
            f"{path}: holds no rules; write them there, or leave out {option('rules')}"
        )
    return rules


def system_prompt(rules: str, personality: str) -> str:
    """The system message, which stays the same for a whole match."""
    return f"{rules}\n\n{personality}" if personality else rules


def turn_prompt(
    game: AnyGame, edition: Edition, observation: Json, earlier: Sequence[Json] = ()
) -> str:
    """The report for one decision. `earlier` holds recaps of past turns."""
    if game.source:
        actions = game.legal_actions(observation)
        prompt = _default_turn_prompt(game, observation, actions)
        if any(map(takes_text, actions)):
            prompt = shipped_prompt("free-text.md", report=prompt)
        if not earlier:
            return prompt
        return _untagged(shipped_prompt("default/_memory.md", report=prompt, earlier=earlier))
    template = _templates().get_template(f"{game.name}/report.{edition}.md")
    return template.render(seen=observation, earlier=list(earlier)).strip()


def with_talk(prompt: str, heard: Inbox | None, limit: int, edition: Edition = "full") -> str:
    """A turn prompt with what was said, and how to talk. With neither, it stays as it is."""
    if not (heard or limit):
        return prompt
    return shipped_prompt(_TALK, report=prompt, heard=heard, limit=limit, edition=edition)


def _default_turn_prompt(game: AnyGame, observation: Json, actions: LegalActions) -> str:
    """A user's own template, or else the observation and the legal actions."""
    settings = game.settings.model_dump(mode="json")
    values = {"seen": observation, "actions": actions, "settings": settings}
    own = game.source.template
    if not own:
        return _untagged(shipped_prompt("default/report.md", **values))

    def render_own(given: dict[str, Any]) -> str:
        return _compiled(own).render(given)

    what = game.source.game.prompt_template
    prompt = call(game.name, what, render_own, returns.text, values)
    return _untagged(prompt.strip())


@lru_cache(maxsize=16)
def _compiled(template: str) -> Template:
    return _templates().from_string(template)


def wording(game: type[AnyGame], *, talks: bool) -> list[str]:
    """The text of every template behind a turn prompt, so that a change to one can be noticed."""
    folder = "default" if game.source else game.name
    prefixes = "reask.md", f"{folder}/report", f"{folder}/_", "notes.md"
    used = [name for name in _templates().list_templates() if name.startswith(prefixes)]
    if talks:
        used.append(_TALK)
    return [(shipped("prompts") / name).read_text(encoding="utf-8") for name in used]


def shipped_prompt(template: str, **values: object) -> str:
    """Fills in one of the templates in `prompts/`."""
    return _templates().get_template(template).render(values).strip()


class _Jinja(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Looks up `obj.attribute`, going straight to the key if the object is a dict.

        Observations are dicts, and Jinja would first try an attribute and catch the error.
        """
        if type(obj) is dict and attribute not in _DICT_METHODS:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        return super().getattr(obj, attribute)


@cache
def _templates() -> Environment:
    jinja = _Jinja(
        loader=FileSystemLoader(shipped("prompts")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters |= {
        "quoted": _quoted,
        "spoken": _spoken,
        "untagged": _untagged,
        "as_text": as_text,
    }
    return jinja


@lru_cache(maxsize=1024)
def _quoted(name: str) -> str:
    """A name that cannot end its own quotes, nor spell a chat template's special token."""
    return json.dumps(name, ensure_ascii=False).translate(_BRACKET_ESCAPES)


def _spoken(text: str) -> str:
    """A player's words, on one line and in quotes that they cannot end."""
    return _untagged(json.dumps(printable(text), ensure_ascii=False))


def _untagged(text: str) -> str:
    """A model's own words, with a space in whatever could be a chat template's special token."""
    return _TAG_START.sub(r"\g<0> ", text)
