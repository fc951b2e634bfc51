"""Checks one entry of a models file, once a warrior is known to use it."""

import json
import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AnyHttpUrl, BaseModel, ConfigDict, Field, RootModel, ValidationError

from robotwars_agents.errors import InputError, nearest, validation_problems
from robotwars_agents.models.config.deployment import (
    FROM_ENVIRONMENT,
    PRICE_NAME,
    Deployment,
    FromEnvironment,
)
from robotwars_agents.models.config.params import ADDRESS_NAME, is_secret

Place = Callable[..., str]  # gives `file:line` for keys within the entry

# The parameters that are fields of a Deployment, and so are not passed on as they are.
_OWN = [name for name in Deployment.model_fields if name not in ("prices", "passed_on", "warnings")]
_LIMITS = "rpm", "tpm", "max_parallel_requests", "weight", "order"
_BESIDE_THE_PARAMS = *_LIMITS, "timeout"
_MAIN_PRICES = {"input_cost_per_token", "output_cost_per_token"}
# The keys that decide where a call goes. An error never suggests the other names for api_base.
_SUGGESTED_DESTINATION_KEYS = (
    "api_base",
    "api_key",
    "litellm_credential_name",
    "custom_llm_provider",
)
_DESTINATION_KEYS = *_SUGGESTED_DESTINATION_KEYS, "base_url", "api_url"
_UNSUPPORTED = re.compile(r"\w*fallbacks|\w+_router_\w+|use_litellm_proxy|mock_\w+|model_list")
# Our own retries and caps take the place of these.
_IGNORED = re.compile(
    r"\w*timeout\w*|\w+_retries|cooldown_time|drop_params|stream\w*|messages|n|tags|tag_regex"
    r"|(?:max|soft|model_max)_budget|budget_duration|[io]tpm|[rt]pd|logger_fn|client"
)


class _Numbers(BaseModel):
    """What is passed on as a number, even if it was written in quotes."""

    model_config = ConfigDict(allow_inf_nan=False)

    temperature: float = 0
    top_p: float = 0
    top_k: int = 0
    max_tokens: int = 0
    max_completion_tokens: int = 0
    presence_penalty: float = 0
    frequency_penalty: float = 0
    seed: int = 0
    num_ctx: int = 0


_Prices = RootModel[dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]]]


def read_entry(entry: dict[str, Any], credentials: dict[str, Any], place: Place) -> Deployment:
    """The deployment that an entry describes.

    Raises InputError for a mistake, or for a way of routing that would not be followed.
    """
    _check_indentation(entry, place)
    params = _written_params(entry, credentials, place)
    params = _resolved_params(params, place)
    info = _model_info(entry, place)
    prices = _prices(info, place, "model_info") | _prices(params, place, "litellm_params")

    fields = {"base_model": info.get("base_model")}
    fields |= {key: params[key] for key in _OWN if key in params}
    others = {key: value for key, value in params.items() if key not in _OWN and key not in prices}
    warnings = [_check_key(key, place("litellm_params", key)) for key in others]
    passed_on = {key: value for key, value in others.items() if not _IGNORED.fullmatch(key)}
    fields |= {"prices": prices, "passed_on": passed_on, "warnings": list(filter(None, warnings))}
    deployment: Deployment = _validated(Deployment, fields, place, "litellm_params")
    check_address(deployment.api_base, f"{place('litellm_params', 'api_base')}: api_base")
    return deployment


def _check_indentation(entry: dict[str, Any], place: Place) -> None:
    """Raises InputError for a key that is beside `litellm_params` but belongs under it."""
    in_place = {*_BESIDE_THE_PARAMS, "model_name", "litellm_params", "model_info"}
    for key in entry:
        if key in in_place:
            continue
        if key in _OWN or PRICE_NAME.fullmatch(key) or _is_like_a_destination(key):
            raise InputError(f"{place(key)}: indent {key} under litellm_params")


def _written_params(
    entry: dict[str, Any], credentials: dict[str, Any], place: Place
) -> dict[str, Any]:
    """The entry's parameters and those of its credential, each under its usual name."""
    beside = {key: entry[key] for key in _BESIDE_THE_PARAMS if key in entry}
    params: dict[str, Any] = beside | entry["litellm_params"]
    # A key with a colon in it is a typo, which is kept for `_check_key` to report.
    params = {key: value for key, value in params.items() if value is not None or ":" in key}
    name = params.pop("litellm_credential_name", None)
    if name is not None:
        if not isinstance(credentials.get(str(name)), dict):
            where = place("litellm_params", "litellm_credential_name")
            raise InputError(f"{where}: credential_list has no {name!r}; add it to this file")
        params = credentials[str(name)] | params
    if address := params.pop("base_url", None):
        params["api_base"] = address
    if timeout := params.pop("request_timeout", None):
        params["timeout"] = timeout
    return params


def _resolved_params(written: dict[str, Any], place: Place) -> dict[str, Any]:
    """The parameters with variables filled in, the provider in `model`, and numbers parsed."""
    params = {
        key: _from_environment(key, value, place("litellm_params", key))
        for key, value in written.items()
    }
    provider = params.pop("custom_llm_provider", None)
    if provider and not params["model"].startswith(f"{provider}/"):
        params["model"] = f"{provider}/{params['model']}"
    for key in "extra_body", "extra_headers":
        if not isinstance(params.get(key, {}), dict):
            raise InputError(
                f"{place('litellm_params', key)}: {key} should hold `key: value` lines"
            )
    params |= _validated(_Numbers, params, place, "litellm_params").model_dump(exclude_unset=True)
    return params


def _model_info(entry: dict[str, Any], place: Place) -> dict[str, Any]:
    info = _from_environment("model_info", entry.get("model_info") or {}, place("model_info"))
    if not isinstance(info, dict):
        raise InputError(f"{place('model_info')}: model_info should hold `key: value` lines")
    return info


def _prices(fields: dict[str, Any], place: Place, section: str) -> dict[str, float]:
    given = {
        key: value
        for key, value in fields.items()
        if PRICE_NAME.fullmatch(key) and not isinstance(value, dict | None)
    }
    prices: dict[str, float] = _validated(_Prices, given, place, section).root
    if len(prices.keys() & _MAIN_PRICES) == 1:
        both = " and ".join(sorted(_MAIN_PRICES))
        raise InputError(f"{place(section)}: {section} needs both {both}")
    return prices


def check_address(address: str | None, source: str) -> str | None:
    """The address, if it is a web address or None. `source` names it in the error."""
    try:
        if address:
            AnyHttpUrl(address)
    except ValidationError:
        raise InputError(f"{source} should be an address like http://host:8000/v1") from None
    return address


def _from_environment(key: str, value: Any, place: str, depth: int = 0) -> Any:
    """Fills in `os.environ/NAME`. Secrets are left for later, since a dry run needs none."""
    if depth > 10:  # A YAML alias can hold itself.
        raise InputError(f"{place}: is nested too deeply; flatten it")
    if isinstance(value, dict):
        filled = {k: _from_environment(k, each, place, depth + 1) for k, each in value.items()}
        as_text = {k: json.dumps(v) for k, v in filled.items() if not isinstance(v, str)}
        return filled | as_text if key.endswith("headers") else filled
    if isinstance(value, list):
        return [_from_environment(key, each, place, depth + 1) for each in value]
    if not isinstance(value, str):
        return value if isinstance(value, int | float | None) else str(value)  # such as a date
    if not value.startswith(FROM_ENVIRONMENT) or is_secret(key, value):
        return value
    name = value.removeprefix(FROM_ENVIRONMENT).strip()
    if not (found := os.environ.get(name)):
        raise InputError(f"{place}: {key} needs the variable {name}, which is not set; export it")
    is_scalar = re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,8})(\.[0-9]+)?", found)
    if is_scalar and not re.search("-|project|_id$", key):  # A header or an id is always text.
        return json.loads(found)
    return FromEnvironment(found)


def _check_key(key: str, place: str) -> str | None:
    """Raises InputError if this key cannot be passed on, and otherwise gives any warning."""
    if ":" in key:  # Never show what follows the colon, which may be a secret.
        raise InputError(f"{place}: put a space after `{key.partition(':')[0]}:`")
    if _UNSUPPORTED.fullmatch(key):
        raise unsupported(key, place)
    if _IGNORED.fullmatch(key):
        return f"{place}: {key} is ignored"
    if _is_like_a_destination(key):
        from robotwars_agents.models.quiet_litellm import known_params

        if key not in known_params():
            fix = "a server's address goes in api_base, and its key in api_key"
            if known := nearest(key, _SUGGESTED_DESTINATION_KEYS):
                fix = f"did you mean {known!r}?"
            raise InputError(f"{place}: unknown key {key!r}; {fix}")
    elif close := get_close_matches(key.lower(), _LIMITS, n=1, cutoff=0.65):
        return f"{place}: {key} is passed on to the provider; did you mean {close[0]}?"
    return None


def unsupported(key: str, place: str) -> InputError:
    """The error for a way of routing that we do not follow."""
    return InputError(
        f"{place}: `{key}` decides where calls go, and is not supported; "
        "remove it, or use a copy of the file without it"
    )


def _is_like_a_destination(key: str) -> bool:
    is_close = get_close_matches(key.lower(), _DESTINATION_KEYS, cutoff=0.75)
    return bool(is_close or ADDRESS_NAME.search(key))


def _validated(shape: Any, fields: object, place: Place, section: str) -> Any:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        keys, why = validation_problems(error)[0]
        raise InputError(f"{place(section, *keys)}: {'.'.join([section, *keys])} {why}") from None
