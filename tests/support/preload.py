"""What the fork server does once, so that no command that is forked from it does it again."""

import gc
import os
from contextlib import closing
from importlib import import_module
from unittest.mock import patch

from robotwars_agents import play
from tests.support.provider import Provider

gc.disable()
for name in (
    "models.calls.attempt",
    "cli.running",
    "cli.checking",
    "cli.replaying",
    "tracing.export",
):
    import_module(f"robotwars_agents.{name}")
for name in "scipy.special", "langchain_core.language_models", "tests.support.command":
    import_module(name)
for name in "analyst", "adviser":
    import_module(f"robotwars_agents.games.robotwars.expert.{name}")
with closing(Provider()) as provider:
    address = dict.fromkeys(["OPENAI_API_BASE", "OPENAI_BASE_URL"], f"{provider.url}/v1")
    with patch.dict(os.environ, address, OPENAI_API_KEY="none", LANGSMITH_TRACING="false"):
        play(model="openai/gpt-4o-mini", max_turns=1)
gc.freeze()  # Otherwise each child copies every page that its garbage collector looks at.
gc.enable()
