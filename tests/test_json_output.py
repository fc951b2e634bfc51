"""What `--json` printed when it was pinned. Keys may be added, but none may change or go.

Digests are left out, since they change with the versions of the grammar and the prompts.
"""

import json

import pytest

from tests.support.shared import DATA, holds

PINNED = json.loads((DATA / "json-output.json").read_text())


@pytest.mark.parametrize("command", PINNED)
def test_a_command_prints_what_it_printed_before(rwars, command):
    assert holds(rwars(*command.split()).json, PINNED[command])
