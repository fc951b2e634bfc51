"""What the embedded model needs of the machine. No model is loaded here."""

import os
import subprocess
import sys

import pytest

from robotwars_agents import InputError, play

PRINT_THREADS = """
import os
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
from robotwars_agents.models.embedded.server import threads
print(threads())
"""


def test_without_llama_cpp_bots_play_and_the_embedded_model_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert play(["bot:idle"] * 2, max_turns=1).status == "finished"
    with pytest.raises(InputError, match=r"choose another with model.*pip install xllamacpp"):
        play(max_turns=1)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux has this call")
@pytest.mark.parametrize(("chosen", "threads"), [("", 1), ("3", 3)])
def test_it_takes_only_the_cores_that_it_may_use_unless_told(monkeypatch, chosen, threads):
    monkeypatch.setenv("RWARS_THREADS", chosen)
    assert int(subprocess.check_output([sys.executable, "-c", PRINT_THREADS])) == threads
