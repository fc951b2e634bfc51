"""Pieces of GBNF, the notation in which llama.cpp constrains a model's output."""

import json
from collections.abc import Iterable


def reply(actions: str, notes: int, talk: int = 0) -> str:
    """The grammar of a whole reply: an action, then speech and notes of up to these lengths.

    `actions` is GBNF that defines the rule `action`.
    """
    # Speech is required, since a small model might otherwise end every reply after its action.
    speech = f' "\\nSay: " [a-zA-Z] [ -~]{{0,{talk - 1}}}' if talk else ""
    ending = f' ("\\nNotes: " [ -~]{{1,{notes}}})?' if notes else ""
    return f'root ::= " " action{speech}{ending}\n{actions}'


def literal(text: str) -> str:
    """A rule that yields exactly this text."""
    return json.dumps(text, ensure_ascii=False)


def one_of(words: Iterable[str]) -> str:
    """A rule that yields any one of these words."""
    return " | ".join(map(literal, words))


def number(least: int, most: int) -> str:
    """A rule that yields the integers from `least`, a single digit, to `most`.

    None of them has a leading zero.
    """
    if most < 10:
        return f"[{least}-{most}]"
    digits = str(most)
    options = [f"[{least}-9]"]
    options += ["[1-9]" + " [0-9]" * width for width in range(1, len(digits) - 1)]
    for place, digit in enumerate(digits):
        # Numbers as long as `most` that first fall below it at this place.
        low = 0 if place else 1
        high = int(digit) - 1
        if low <= high:
            prefix = f'"{digits[:place]}" ' if place else ""
            options.append(f"{prefix}[{low}-{high}]" + " [0-9]" * (len(digits) - place - 1))
    return " | ".join([*options, f'"{digits}"'])
