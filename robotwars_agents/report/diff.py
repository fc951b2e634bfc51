"""Two texts compared for the page: sentence by sentence, and then word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Run = tuple[bool, str, str]  # whether the two are the same here, and the text of each

# Chinese, Japanese, Thai, Lao, Burmese and Khmer have no spaces, so each letter counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef\U00020000-\U0003ffff"
_WORD = re.compile(rf"\s+|[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_AFTER_A_SENTENCE = re.compile(r"(?<=[\n\u3002\uff01\uff1f])|(?<=[.!?] )")
_MOST_COMPARISONS = 10_000_000  # Past this, a changed stretch is marked whole, to save minutes.


def word_diff(a: str, b: str) -> Iterator[tuple[str, str]]:
    """Two texts as runs that are the `same`, or only in `a` or `b`."""
    pending = {"a": "", "b": "", "same": ""}
    for is_same, old, new in _word_runs(a, b):
        if is_same:
            pending["same"] += old
            continue
        gap = pending["same"]
        # Changes with only a space between them are joined, or old and new words would alternate.
        if gap.isspace() and (pending["a"] or pending["b"]):
            pending["a"] += gap
            pending["b"] += gap
            pending["same"] = ""
        elif gap:
            yield from ((side, text) for side, text in pending.items() if text)
            pending = dict.fromkeys(pending, "")
        pending["a"] += old
        pending["b"] += new
    yield from ((side, text) for side, text in pending.items() if text)


def _word_runs(a: str, b: str) -> Iterator[Run]:
    for is_same, old, new in _runs(_AFTER_A_SENTENCE.split(a), _AFTER_A_SENTENCE.split(b)):
        if is_same:
            yield True, old, new
        else:
            yield from _runs(_WORD.findall(old), _WORD.findall(new))


def _runs(a: Sequence[str], b: Sequence[str]) -> Iterator[Run]:
    head = _shared_start(a, b)
    a, b = a[len(head) :], b[len(head) :]
    tail = _shared_start(a[::-1], b[::-1])[::-1]
    a, b = a[: len(a) - len(tail)], b[: len(b) - len(tail)]
    yield True, "".join(head), "".join(head)
    if len(a) * len(b) > _MOST_COMPARISONS:
        yield False, "".join(a), "".join(b)
    else:
        # With autojunk, common words would never match, and unchanged text would be marked.
        matcher = SequenceMatcher(str.isspace, a, b, autojunk=False)
        for tag, a_start, a_end, b_start, b_end in matcher.get_opcodes():
            yield tag == "equal", "".join(a[a_start:a_end]), "".join(b[b_start:b_end])
    yield True, "".join(tail), "".join(tail)


def _shared_start(a: Sequence[str], b: Sequence[str]) -> list[str]:
    shared = []
    for from_a, from_b in zip(a, b, strict=False):
        if from_a != from_b:
            break
        shared.append(from_a)
    return shared
