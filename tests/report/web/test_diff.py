import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents.report.diff import word_diff

RULES = "The robot that is left is the winner of the match. " * 60


@pytest.mark.parametrize(
    ("a", "b", "changes"),
    [
        (
            f"Be bold. {RULES}Hold the line. Stay low.",
            f"Be calm. {RULES}Hold the line. Stay high.",
            ["bold.", "calm.", "low.", "high."],
        ),
        ("You are very wild indeed.", "You are so calm indeed.", ["very wild", "so calm"]),
        ("守住中心，不要移动。", "守住角落，不要移动。", ["中心", "角落"]),
        ("a. " * 30_000 + "x", "a. " * 30_000 + "y", ["x", "y"]),
    ],
    ids=["sentences", "words", "chinese", "long"],
)
def test_only_what_changed_is_marked(a, b, changes):
    assert [text for side, text in word_diff(a, b) if side != "same"] == changes


@given(*[st.text("ab. \n中。", max_size=30)] * 2)
def test_both_texts_can_be_read_back(a, b):
    runs = list(word_diff(a, b))
    assert "".join(text for side, text in runs if side != "b") == a
    assert "".join(text for side, text in runs if side != "a") == b
