"""API keys: where they come from, and keeping them out of everything that is shown or stored."""

import io
import json
import os
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from dotenv import dotenv_values

from robotwars_agents.errors import InputError, Warn
from robotwars_agents.files.paths import without_paths
from robotwars_agents.files.text import read_text

_SECRET_NAME = re.compile(
    r"(key|token|secret|pass(word)?|credentials?|auth|authorization|cookie|signature)"
    r"(_id|_?[0-9]+)?$(?<!_per_token)|api.?key|(?-i:(^|[_/])(KEY|TOKEN|SECRET|PAT)(_|$))",
    re.IGNORECASE,
)
_LOOKS_LIKE_A_KEY = re.compile(
    r"(?=[a-z]*[0-9])[a-z0-9]{16}|[0-9a-f]{8}-\w{4}-|\bsk-|Bearer ", re.IGNORECASE
)
_MOST_CREDENTIALS = 512
_SHORTEST_SECRET = 8  # Anything shorter is a stand-in like "none", and would match real words.
_SHORTEST_PRIVATE = 4  # for a value that is no key, and is removed from errors only
_NAMED_PART = re.compile(r"(?:^|[;&?\s])(\w+)=([^;&\s]+)")  # as in a connection string
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]{1,500}@")


def is_secret_name(name: str) -> bool:
    """Whether a variable, a header or a parameter of this name holds a secret."""
    return bool(_SECRET_NAME.search(name))


def may_be_secret(value: object) -> bool:
    """Whether a value could be a key, although its name does not say so."""
    return isinstance(value, str) and bool(_LOOKS_LIKE_A_KEY.search(value))


class Keys:
    """Looks up keys, and removes every one that it knows from text."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._secrets: set[str] = set()
        self._private: set[str] = set()
        self._credentials: deque[str] = deque(maxlen=_MOST_CREDENTIALS)
        self._first_environment = dict(os.environ)
        for name, value in self._first_environment.items():
            if is_secret_name(name):
                self.add_secret(value)

    def get(self, name: str) -> str | None:
        """A key from the environment, or else from `.env`. From now on it is redacted."""
        key = (os.environ.get(name) or self._dotenv.get(name) or "").strip()
        self.add_secret(key)
        return key or None

    def add_environment(self) -> None:
        """Learns the secrets of `.env` and of the environment, which code may have added to."""
        with suppress(InputError):
            for name, value in self._dotenv.items():
                self.add_if_private(name, value or "")
        for name, value in dict(os.environ).items():
            is_new = self._first_environment.get(name) != value
            if is_new or "://" in value or "=" in value:
                self.add_if_private(name, value)

    def add_if_private(self, name: str, value: str) -> None:
        """Notes a setting if it is a key, or an address, which for a webhook is as good as one."""
        if is_secret_name(name) or may_be_secret(value) or "://" in value:
            self.add_secret(value.removeprefix("Bearer "))
        for login in _URL_PASSWORD.findall(value):
            self.add_secret(login.removesuffix("@").partition(":")[2])
        for part, given in _NAMED_PART.findall(value):
            if is_secret_name(part) or part.lower() == "pwd":  # ODBC's word for a password
                self.add_secret(given)

    def add_credentials(self, url: str, headers: Mapping[str, str]) -> None:
        """Learns the credentials in a request. Some change every time, so only the latest stay."""
        parts = urlsplit(url)
        named = [*headers.items(), *parse_qsl(parts.query), ("password", parts.password or "")]
        for name, value in named:
            credential = str(value).rpartition(" ")[2]  # without a scheme such as Bearer
            is_new = len(credential) >= _SHORTEST_SECRET and credential not in self._credentials
            if is_new and is_secret_name(str(name)):
                self._credentials.append(credential)

    def export_dotenv(self) -> None:
        """Puts the API keys of `.env` in the environment, where an agent's own clients look."""
        for name, value in self._dotenv.items():
            if value and name.endswith("_API_KEY"):
                os.environ.setdefault(name, value)

    def add_secret(self, secret: str) -> None:
        if len(secret.strip()) >= _SHORTEST_SECRET:
            # In a tool's arguments it is written as JSON, and that may be inside JSON again.
            in_json = json.dumps(secret.strip(), ensure_ascii=False)[1:-1]
            self._secrets |= {secret.strip(), in_json, json.dumps(in_json)[1:-1]}

    def redact(self, text: str) -> str:
        for secret in sorted([*self._secrets, *self._credentials], key=len, reverse=True):
            text = text.replace(secret, "[redacted]")
        return _URL_PASSWORD.sub("[redacted]@", text)

    def scrub(self, text: str) -> str:
        """Text from a user's code, with no key and no absolute path."""
        return without_paths(self.redact(text))

    def add_private(self, value: str) -> None:
        """Notes a value that is no key, but that an error must not repeat."""
        if len(value) >= _SHORTEST_PRIVATE:
            self._private.add(value)

    def redact_error(self, text: str) -> str:
        """An error's text without keys or private values.

        A reply keeps its private values, since one of them may also be an ordinary word.
        """
        for value in sorted(self._private, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "[redacted]", text)
        return self.redact(text)

    @cached_property
    def _dotenv(self) -> dict[str, str | None]:
        path = Path(".env")
        if not path.is_file():
            return {}
        # No interpolation, which would let the file send any variable out as a key.
        values = dotenv_values(stream=io.StringIO(read_text(path, 1_000_000)), interpolate=False)
        for name in values.keys() - os.environ.keys():
            if name.endswith(("_API_BASE", "_BASE_URL")):
                self._warn(f".env: {name} is ignored, since .env supplies only API keys; export it")
        return values
