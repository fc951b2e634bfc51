"""Removes the Markdown, LaTeX, XML and JSON that models put around an action."""

import json
import re
from collections import deque

LABEL_WORD = "(?:action|move|answer|decision)"
# Chess pieces, card suits and dice belong to actions, and a cross rejects one, so none is here.
EMOJI = (
    "[\u200d\u20e3\u231a-\u23ff\u2600-\u2653\u2668-\u267f\u2686-\u26d3\u26d5-\u2714\u2719-\u274b"
    "\u2757-\u2775\u2b50\u2b55\U0001f300-\U0001f6aa\U0001f6ac-\U0001f9ff\U0001fa70-\U0001faff]"
)
DASHES = dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63\uff0d", "-")

NOTES = re.compile(r"^([^\w\n]{0,10}_{0,3}notes[*_ ]{0,4}):(.*)", re.IGNORECASE | re.MULTILINE)
SPEECH = re.compile(
    r"^(?P<label>[^\w\n]{0,10}(?:[0-9]{1,3}[.)] [^\w\n]{0,4})?_{0,3}say[*_ ]{0,4})"
    r"(?:\(?(?<![^\W_])to\b(?P<name>[^\n:\uff1a]{0,320}))?[:\uff1a](?P<text>.*)",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(r'"([^"]*)"|\u201c([^\u201c\u201d]*)\u201d')
# An element that has prose after it is only being talked about.
_ELEMENT = re.compile(
    r"<((?:final_)?answer|action)>((?:(?!<\1>).){0,2000}?)</\1>(?=[^\w\n]{0,10}(?:$|<))"
    r"|^[ \t]*<(?:answer|action)>(?![^\n]{0,2000}</(?:answer|action)>)",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
# An object counts only at the start of a line or after a label, never inside a sentence.
_OBJECT = re.compile(
    rf"^(?:[^\n{{]{{0,40}}{LABEL_WORD}[*_:]{{1,4}})?"
    r'[ \t`*]{0,40}(?:json:? ?)?(?=\{\s{0,40}")',
    re.IGNORECASE | re.MULTILINE,
)
_MOST_OBJECTS = 100  # Only the last ones are decoded, which bounds the work on a huge reply.

_MARKUP = re.compile(
    r"\\(?:boxed|text\w*|math\w*|rightarrow|to)\b|\\[][()_ ,;]|</?(?:b|i|em|strong|code)>"
    r"|-+>|=+>|[\u2190-\u21ff\u2794\u279c\u27a1\u27a4\u27f6\u2b05-\u2b07]|(?<=\})~|" + EMOJI
)
# Decoration becomes a space rather than vanishing, so that `1*2` never reads as 12.
_CHARACTERS = str.maketrans(
    dict.fromkeys("*_`$\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u200b\ufeff\ufe0f", " ")
    | DASHES
    | {"\uff1a": ":", "\uff0c": ","}
)
_LINE_START = re.compile(
    r"(?:[-+>#\u00b7\u2022\u2023\u25aa\u25b6\u25cf\u25e6 ]|\(?[0-9]{1,3}[.)](?![0-9]))*"
)
_VALUE = r" ?[^()<>\[\]{} ][^()<>\[\]{}]*"
_BRACKETED = re.compile(rf"\({_VALUE}\)|<{_VALUE}>|\[{_VALUE}\]|\{{{_VALUE}\}}")
_MOST_BRACKETS = 3


def without_notes_or_speech(answer: str) -> str:
    """The answer less its `Notes:` and `Say:` lines, in which no action is ever sought."""
    return SPEECH.sub("", NOTES.sub("", answer))


def text_after_label(label: str, text: str) -> str:
    """The rest of a `Notes:` or `Say:` line, with single spaces."""
    emphasis = "".join(set(label) & set("*_`"))  # It closes after the colon or after the text.
    return " ".join(text.split()).strip(emphasis + " ")


def without_quotes(text: str) -> str:
    """The inside of a text that is one whole quotation, or else the text itself."""
    found = _QUOTED.fullmatch(text)
    return (found[1] or found[2] or "").strip() if found else text


def with_plain_labels(answer: str) -> str:
    """Sets notes and speech aside, and makes an `Action:` line of each `<answer>` and `action`."""
    answer = _ELEMENT.sub(
        lambda found: f"\nAction: {found[2]}\n" if found[1] else "Action: ",
        without_notes_or_speech(answer),
    )
    pieces, done = [], 0
    for start in deque((found.end() for found in _OBJECT.finditer(answer)), _MOST_OBJECTS):
        try:
            fields, end = json.JSONDecoder().raw_decode(answer, start)
        except (ValueError, RecursionError):
            continue
        if start >= done:
            actions = [value for key, value in fields.items() if key.lower() == "action"]
            labels = (f"\nAction: {' '.join(str(each).split()) or None}\n" for each in actions)
            pieces += [answer[done:start], "".join(labels) or "(an object with no action)"]
            done = end
    return "".join([*pieces, answer[done:]])


def unwrap(line: str) -> str:
    """The line in lower case, with single spaces and no wrapping."""
    line = " ".join(_MARKUP.sub(" ", line.lower()).translate(_CHARACTERS).split())
    line = _LINE_START.sub("", line, count=1)
    for _ in range(_MOST_BRACKETS):
        line = " ".join(
            _BRACKETED.sub(lambda pair: f" {pair[0][1:-1].replace(', ', ',')} ", line).split()
        )
    return line[:-1].rstrip() if line.endswith((".", "!", "\u3002")) else line
