"""The `--models` file: endpoints, keys, rate limits and prices in LiteLLM's `model_list` form."""

import os
from contextlib import suppress
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from typing import Self

from pydantic import AnyHttpUrl, BaseModel, ConfigDict, Field, ValidationError, model_validator

from robotwars_agents.errors import InputError, Warn, nearest, option
from robotwars_agents.files.folders import cache_folder
from robotwars_agents.files.text import read_text
from robotwars_agents.files.yaml_mapping import YamlMapping

FROM_ENVIRONMENT = "os.environ/"

# A typo in one of these keys is an error, because ignoring it would send requests elsewhere.
_DECIDE_THE_DESTINATION = ("api_base", "base_url", "api_url")


class _Prices(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    input_cost_per_token: float | None = Field(default=None, ge=0)
    output_cost_per_token: float | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.input_cost_per_token is None) != (self.output_cost_per_token is None):
            raise ValueError("needs both input_cost_per_token and output_cost_per_token")
        return self


class Params(_Prices):
    """One model's `litellm_params`."""

    model_config = ConfigDict(str_strip_whitespace=True)

    model: str
    api_base: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    api_version: str | None = None
    rpm: float | None = Field(default=None, gt=0)
    tpm: float | None = Field(default=None, gt=0)
    max_parallel_requests: int | None = Field(default=None, ge=1)


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    model_name: str
    litellm_params: Params
    model_info: _Prices | None = None


class _File(BaseModel):
    model_list: list[_Entry]


class ModelsFile:
    """The checked entries of a models file. With no path, it lists nothing."""

    def __init__(self, path: Path | None, warn: Warn) -> None:
        self.location = str(path.absolute()) if path else None
        self._entries: dict[str, tuple[int, _Entry]] = {}
        if path is None:
            return
        self._yaml = YamlMapping(read_text(path, 200_000), path, aliases=True)
        entries = self._yaml.data.get("model_list")
        if not isinstance(entries, list):
            raise InputError(
                f"{self._yaml.place('model_list')}: expected `model_list:` and under it entries "
                "that start with `- model_name:`"
            )
        for entry in entries:
            self._normalise(entry)
        for index, entry in enumerate(self._yaml.validate(_File).model_list):
            if entry.model_name in self._entries:
                raise InputError(
                    f"{self._place(index)}: {entry.model_name} is listed twice; keep one"
                )
            self._entries[entry.model_name] = index, entry
            self._check_keys(index, warn)

    @classmethod
    def for_resume(cls, given: Path | None, recorded: str | None, warn: Warn) -> Self:
        """The file given, or else the recorded one if this user has named it before."""
        if given or not recorded:
            return cls(given, warn)
        if not _trust_marker(recorded).exists():
            raise InputError(
                f"{option('models')}: it used {recorded}; give that file again if you trust it"
            )
        return cls(Path(recorded), warn)

    def mark_trusted(self) -> None:
        """Notes that the user named this file. Otherwise a record could redirect their keys."""
        if self.location:
            with suppress(OSError):  # Then a resume asks for the file again.
                _trust_marker(self.location).parent.mkdir(parents=True, exist_ok=True)
                _trust_marker(self.location).touch()

    def params(self, model: str) -> Params:
        """From the entry of this name, or the wildcard (`openai/*`) that covers it, if any."""
        provider, _, rest = model.partition("/")
        index, entry = self._entries.get(model) or self._entries.get(f"{provider}/*") or (0, None)
        if entry is None:
            return Params(model=model)
        params = entry.litellm_params.model_copy()
        if entry.model_name != model:
            params.model = params.model.replace("*", rest)
        if entry.model_info and params.input_cost_per_token is None:
            params = params.model_copy(update=entry.model_info.model_dump())
        if params.api_base and params.api_base.startswith(FROM_ENVIRONMENT):
            name = params.api_base.removeprefix(FROM_ENVIRONMENT)
            params.api_base = os.environ.get(name)
            if not params.api_base:
                raise InputError(f"{self._place(index)}: api_base needs {name}; export it")
        check_address(
            params.api_base, f"{self._place(index, 'litellm_params', 'api_base')}: api_base"
        )
        return params

    @staticmethod
    def _normalise(entry: object) -> None:
        """Accepts the other spellings that LiteLLM does."""
        if not (isinstance(entry, dict) and isinstance(entry.get("litellm_params"), dict)):
            return
        params = entry["litellm_params"] = dict(entry["litellm_params"])
        params |= {limit: entry.pop(limit) for limit in ("rpm", "tpm") if limit in entry}
        if "base_url" in params:
            params["api_base"] = params.pop("base_url")
        if params.get("api_version"):  # YAML reads 2024-10-21 as a date.
            params["api_version"] = str(params["api_version"])

    def _check_keys(self, index: int, warn: Warn) -> None:
        entry = self._yaml.data["model_list"][index]
        for key in entry.keys() & Params.model_fields.keys():
            # Ignoring a stray api_base would send the requests somewhere else.
            raise InputError(f"{self._place(index, key)}: indent {key} under litellm_params")
        for key in entry["litellm_params"]:
            if key not in Params.model_fields:
                known = nearest(key.lower(), Params.model_fields)
                place = self._place(index, "litellm_params", key)
                if ":" in key:  # Never show what follows the colon, which may be a secret.
                    raise InputError(f"{place}: put a space after `{key.partition(':')[0]}:`")
                if get_close_matches(key.lower(), _DECIDE_THE_DESTINATION, cutoff=0.75):
                    raise InputError(f"{place}: unknown key {key!r}; did you mean {known!r}?")
                warn(f"{place}: unknown key {key!r} is ignored")

    def _place(self, index: int, *keys: str) -> str:
        return self._yaml.place("model_list", str(index), *keys)


def check_address(address: str | None, source: str) -> str | None:
    """The address, if it is a web address or None. `source` names it in the error."""
    try:
        if address:
            AnyHttpUrl(address)
    except ValidationError:
        raise InputError(f"{source} should be an address like http://host:8000/v1") from None
    return address


def _trust_marker(location: str) -> Path:
    return cache_folder() / "models-files" / sha256(os.fsencode(location)).hexdigest()
