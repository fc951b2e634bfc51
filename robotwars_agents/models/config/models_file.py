"""The `--models` file, which is LiteLLM's own. Names are resolved as its Router resolves them."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Self

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.paths import alias_of, save_alias, saved_path
from robotwars_agents.files.text import read_text
from robotwars_agents.files.yaml_mapping import YamlMapping
from robotwars_agents.models.config.deployment import FROM_ENVIRONMENT, Deployment
from robotwars_agents.models.config.entries import read_entry, unsupported
from robotwars_agents.models.config.params import ADDRESS_NAME
from robotwars_agents.models.config.providers import is_local_server
from robotwars_agents.models.embedded import weights

# In place of a model, these name a user's own code. Its calls are counted under the same prefix.
AGENT = "agent:"
PROGRAM = "cmd:"
CODE_PREFIXES = AGENT, PROGRAM

TRUSTED_FILES = "models-files"  # in the user's cache folder
_IN_THIS_PROCESS = "local/", *CODE_PREFIXES
# The settings outside model_list that would send calls elsewhere, by section.
_UNSUPPORTED = {
    "litellm_settings": "api_base|use_litellm_proxy|model_alias_map|custom_provider_map|vertex_.*",
    "router_settings": "enable_tag_filtering",
    "environment_variables": "(?i).*_(API_KEY|BASE|URL|ENDPOINT|PROXY|REGION.*|LOCATION|PROJECT)",
}

Entry = dict[str, Any]


class ModelsFile:
    """A models file, or with no path an empty one. An entry is checked only when it is used."""

    def __init__(self, path: Path | None) -> None:
        self.alias = alias_of(path) if path else None  # what a record calls it
        self._entries: list[Entry] = []
        if path is None:
            return
        self._yaml = YamlMapping(read_text(path, 200_000), path, aliases=True)
        if "include" in self._yaml.data:
            raise unsupported("include", self._yaml.place("include"))
        entries = self._yaml.data.get("model_list")
        if not isinstance(entries, list):
            raise InputError(
                f"{self._yaml.place('model_list')}: expected `model_list:` and under it entries "
                "that start with `- model_name:`"
            )
        self._entries = [_mapping(entry) | {"model_name": _name_of(entry)} for entry in entries]
        for section, keys in _UNSUPPORTED.items():
            for key, value in self._section(section).items():
                if value and re.fullmatch(keys, key):
                    raise unsupported(key, self._yaml.place(section, key))

    @classmethod
    def for_resume(cls, given: Path | None, recorded: str | None) -> Self:
        """The file given, or else the recorded one if this user has named it before."""
        if given or not recorded:
            return cls(given)
        if not (path := saved_path(recorded, TRUSTED_FILES)):
            name = Path(recorded).name
            raise InputError(
                f"this run used the models file {name}; if you trust that file, "
                f"name it again with {option('models')}"
            )
        return cls(path)

    def mark_trusted(self) -> None:
        """Notes that the user named this file. Otherwise a record could redirect their keys."""
        if self.alias:
            save_alias(self.alias, TRUSTED_FILES)

    def lists(self, model: str) -> bool:
        """Whether an entry or an alias has exactly this name."""
        return any(entry["model_name"] == self._unaliased(model) for entry in self._entries)

    def values(self) -> Iterator[tuple[str, str]]:
        """Every text in the file under its key, whether or not its entry is used."""
        return _texts_in("", self._yaml.data if self.alias else {})

    def deployments(self, model: str) -> list[Deployment]:
        """The pool that serves this name. Raises InputError if one of its entries is unsound."""
        name = self._unaliased(weights.with_folder(model))
        found = self._find(name) if self._entries else {}
        deployments = [self._deployment(index, served) for index, served in found.items()]
        if len(deployments) > 1 and any(
            weights.is_embedded(deployment.model) for deployment in deployments
        ):
            raise InputError(
                f"{self._place(max(found))}: an embedded model cannot share its model_name with "
                "another entry; rename one"
            )
        if found:
            entry_names = {self._entries[index]["model_name"] for index in found}
            self._refuse_fallbacks({model, name} | entry_names)
        return deployments or [self._unlisted(model)]

    def _unlisted(self, model: str) -> Deployment:
        """The deployment for a name that matches no entry.

        Its calls go straight to its provider. That is refused if they would bypass a gateway.
        """
        if not self.alias or model.startswith(_IN_THIS_PROCESS):
            return Deployment(model=model)
        target = self._unaliased(model)
        if target != model:
            place = self._yaml.place("router_settings", "model_group_alias", model)
            raise InputError(f"{place}: {model} stands for {target}, which has no entry; add one")
        for index, entry in enumerate(self._entries):
            if not entry["model_name"]:  # It may have been meant for this model.
                raise InputError(
                    f"{self._place(index)}: this entry has no name; start it with "
                    "`- model_name: NAME`, and export any variable that the name comes from"
                )
        place = self._yaml.place("model_list")
        if any(map(self._has_address, self._entries)) and not is_local_server(model):
            raise InputError(
                f"{place}: no entry matches {model}, so its calls would bypass this file's "
                f"servers; add `- model_name: {model}` with `litellm_params: {{model: {model}}}`. "
                "Give that entry an `api_base` too, unless it should call the provider directly"
            )
        warning = f"{place}: no entry matches {model}, so its calls go straight to its provider"
        return Deployment(model=model, warnings=[warning])

    def _has_address(self, entry: Entry) -> bool:
        params = self._default_params() | _mapping(entry.get("litellm_params"))
        names = (key for key, value in params.items() if value)
        is_proxy = "litellm_proxy" in f"{params.get('model')} {params.get('custom_llm_provider')}"
        return is_proxy or any(ADDRESS_NAME.search(n) or "credential_name" in n for n in names)

    def _default_params(self) -> dict[str, Any]:
        router = self._section("router_settings")
        general = self._section("litellm_settings")
        timeout = router.get("timeout") or general.get("request_timeout")
        return {"timeout": timeout} | _mapping(router.get("default_litellm_params"))

    def _unaliased(self, model: str) -> str:
        alias = _mapping(self._section("router_settings").get("model_group_alias")).get(model)
        target = _mapping(alias).get("model", alias)  # An alias is a name, or `model: NAME`.
        return str(target or model)

    def _find(self, name: str) -> dict[int, str | None]:
        """The indexes of a name's entries, each with the model that a wildcard makes of it."""
        entries = list(enumerate(self._entries))
        if named := [index for index, entry in entries if entry["model_name"] == name]:
            return dict.fromkeys(named)
        if by_id := [index for index, entry in entries if _id_of(entry) == name]:
            return dict.fromkeys(by_id)
        # No gateway can serve a model that is in this process, whatever its wildcard says.
        start = name.partition("/")[0] if name.startswith(_IN_THIS_PROCESS) else ""
        patterns = {
            index: (entry["model_name"], _model_of(entry))
            for index, entry in entries
            if "*" in entry["model_name"] and entry["model_name"].startswith(start)
        }
        if patterns:
            from robotwars_agents.models.quiet_litellm import match_wildcards

            if matched := match_wildcards(patterns, name):
                return dict(matched)
        return dict.fromkeys(index for index, entry in entries if _model_of(entry) == name)

    def _deployment(self, index: int, served: str | None) -> Deployment:
        entry = self._entries[index]
        place = partial(self._place, index)
        if not _model_of(entry):
            raise InputError(f"{place()}: needs `litellm_params:`, and under it `model:`")
        defaults = {key: v for key, v in self._default_params().items() if key not in entry}
        params = defaults | entry["litellm_params"] | {"model": served or _model_of(entry)}
        credentials = {
            str(each.get("credential_name")): each.get("credential_values")
            for each in _mappings(self._yaml.data.get("credential_list"))
        }
        return read_entry(entry | {"litellm_params": params}, credentials, place)

    def _refuse_fallbacks(self, names: set[str]) -> None:
        """Raises InputError if these names have fallbacks, since a warrior never changes model."""
        for section in "router_settings", "litellm_settings":
            for key, rules in self._section(section).items():
                covered = {name for rule in _mappings(rules) for name in rule}
                applies = rules if key == "default_fallbacks" else covered & {"*", *names}
                if key.endswith("fallbacks") and applies:
                    raise unsupported(key, self._yaml.place(section, key))

    def _section(self, name: str) -> dict[str, Any]:
        return _mapping(self._yaml.data.get(name)) if self.alias else {}

    def _place(self, index: int, *keys: str) -> str:
        return self._yaml.place("model_list", str(index), *keys)


def _texts_in(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _texts_in(str(name), each)
    elif isinstance(value, list):
        for each in value:
            yield from _texts_in(key, each)
    elif isinstance(value, str) and "model" not in key:  # A model's name may look like a key.
        is_variable = value.startswith(FROM_ENVIRONMENT)
        variable = value.removeprefix(FROM_ENVIRONMENT)
        yield key, os.environ.get(variable, "") if is_variable else value


def _name_of(entry: object) -> str:
    name = str(_mapping(entry).get("model_name") or "").strip()
    is_variable = name.startswith(FROM_ENVIRONMENT)
    return os.environ.get(name.removeprefix(FROM_ENVIRONMENT), "") if is_variable else name


def _model_of(entry: Entry) -> str:
    return str(_mapping(entry.get("litellm_params")).get("model") or "").strip()


def _id_of(entry: Entry) -> object:
    return _mapping(entry.get("model_info")).get("id")


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> Iterator[dict[str, Any]]:
    return map(_mapping, value if isinstance(value, list) else [])
