"""What is read from LiteLLM's files must be what LiteLLM itself would say."""

import json
import sys

import pytest

from robotwars_agents.models.config.providers import WELL_KNOWN
from robotwars_agents.models.litellm_data import count_tokens
from robotwars_agents.models.quiet_litellm import litellm

SAYS_IF_IMPORTED = """
import sys
from robotwars_agents.cli.entry import run
assert run(sys.argv[1:]) == 0
print("litellm" in sys.modules)
"""
LISTS_ALL = """
import json, sys
from robotwars_agents.models import litellm_data
names = [name for name, entry in litellm_data._shipped_table().items() if "alias_of" not in entry]
quick = {name: litellm_data.listed(name) for name in names}
assert "litellm" not in sys.modules
from robotwars_agents.models.quiet_litellm import litellm
print(json.dumps([name for name in litellm.model_cost if quick.get(name, litellm_data.listed(name))
                  != litellm.model_cost[name]]))
"""


@pytest.mark.parametrize("command", [["check"], ["eval", "--dry-run"]])
def test_a_command_that_calls_no_model_does_not_import_litellm(rwars, write, command):
    warrior = f"{write('w.md', 'Rest.')}@anthropic/claude-haiku-4-5"
    done = rwars.program(sys.executable, "-c", SAYS_IF_IMPORTED, *command, "-w", warrior)
    assert done.out.split()[-1] == "False", done.err


@pytest.mark.slow
def test_every_price_is_litellms(rwars):
    done = rwars.program(sys.executable, "-c", LISTS_ALL)
    assert json.loads(done.out) == [], done.err


def test_each_well_known_provider_is_one_of_litellms():
    assert WELL_KNOWN - {provider.value for provider in litellm.provider_list} == set()


def test_tokens_are_counted_as_litellm_counts_them():
    text = "Turn 3. You are at 1,2 <|endoftext|> größer 勝利\n" * 20
    assert count_tokens(text) == litellm.token_counter(text=text)
