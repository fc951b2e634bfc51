"""Two texts compared word by word, for the page."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

_MOST_WORDS = 5000  # Comparing longer prompts word by word would take minutes.


def word_diff(*texts: str) -> Iterator[tuple[str, str]]:
    """Two texts as runs that are the `same`, or only in `a` or `b`."""
    a, b = (re.findall(r"\S+|\s+", text) for text in texts)
    if len(a) + len(b) > 2 * _MOST_WORDS:
        a, b = (text.splitlines(keepends=True) for text in texts)
    changed: list[str] = ["", ""]
    for tag, i, j, k, m in [*SequenceMatcher(None, a, b).get_opcodes(), ("end", 0, 0, 0, 0)]:
        old, new = "".join(a[i:j]), "".join(b[k:m])
        # Changes with only a space between them are joined, or old and new words would alternate.
        if tag != "end" and (tag != "equal" or (any(changed) and old.isspace())):
            changed = [changed[0] + old, changed[1] + new]
            continue
        yield from (
            (side, text)
            for side, text in zip(("a", "b", "same"), (*changed, old), strict=True)
            if text
        )
        changed = ["", ""]
