import pytest

from robotwars_agents.errors import nearest, suggestion

KEYS = ["model", "temperature", "top_p", "max_tokens", "memory", "notes", "stop"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("temprature", "temperature"),
        ("Temperature", "temperature"),
        ("temp", "temperature"),
        ("max-tokens", "max_tokens"),
        ("stpo", "stop"),
    ],
)
def test_a_misspelt_or_shortened_key_gets_the_one_that_was_meant(typed, meant):
    assert suggestion(typed, KEYS, "keys") == f"did you mean {meant!r}?"


@pytest.mark.parametrize("typed", ["mcp", "tools", "name", "max_turns", "t", ""])
def test_a_key_that_is_like_no_other_gets_no_suggestion(typed):
    assert nearest(typed, KEYS) is None


def test_with_no_close_key_the_known_ones_are_listed():
    assert suggestion("mcp", ["model", "stop"], "keys") == "the known keys are: model, stop"
    assert suggestion("mcp", [], "keys") == "there are no known keys"
