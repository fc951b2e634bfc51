"""LiteLLM's table of prices and its tokenizer, read from its files without importing it.

That import takes seconds, which `check` and a dry run would spend on nothing else.
"""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

if TYPE_CHECKING:
    from tiktoken import Encoding

Entry = dict[str, Any]


def listed(name: str) -> Entry:
    """The table's entry under this name. It is empty if there is none."""
    wants_newest = os.environ.get("LITELLM_LOCAL_MODEL_COST_MAP", "true").lower() != "true"
    # Once LiteLLM is imported, its copy of the table is used, since a host may have added to it.
    if "litellm" not in sys.modules and not wants_newest:
        entry = _shipped_table().get(name, {})
        if "alias_of" not in entry:  # Only LiteLLM can say what an alias costs.
            return entry
    from robotwars_agents.models.quiet_litellm import litellm

    found: Entry = litellm.model_cost.get(name, {})
    return found


def count_tokens(text: str) -> int:
    """The tokens of a text, by OpenAI's tokenizer."""
    return len(_tokenizer().encode_ordinary(text))


@cache
def _shipped_table() -> dict[str, Entry]:
    path = _litellms_folder() / "model_prices_and_context_window_backup.json"
    table: dict[str, Entry] = from_json(path.read_bytes())
    return table


@cache
def _tokenizer() -> "Encoding":
    # LiteLLM sets this too when it is imported. Without it, tiktoken would download the file.
    shipped = _litellms_folder() / "litellm_core_utils" / "tokenizers"
    os.environ["TIKTOKEN_CACHE_DIR"] = os.environ.get("CUSTOM_TIKTOKEN_CACHE_DIR") or str(shipped)
    import tiktoken

    return tiktoken.get_encoding("cl100k_base")


def _litellms_folder() -> Path:
    spec = find_spec("litellm")
    assert spec and spec.origin
    return Path(spec.origin).parent
