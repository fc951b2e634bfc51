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
_MOST_BRACKETS = 3  # how many nested pairs are removed


def without_notes_or_speech(answer: str) -> str:
    """The answer less its `Notes:` and `Say:` lines, in which no action is ever sought."""
    return SPEECH.sub("", NOTES.sub("", answer))


def text_after_label(label: str, text: str) -> str:
    """The rest of a `Notes:` or `Say:` line, with single spaces."""
    # Emphasis that opens in the label may close after the colon, or after the text.
    emphasis = "".join(set(label) & set("*_`"))
    return " ".join(text.split()).strip(emphasis + " ")


def without_quotes(text: str) -> str:
    """The inside of a text that is one whole quotation, or else the text itself."""
    found = _QUOTED.fullmatch(text)
    if not found:
        return text
    return (found[1] or found[2] or "").strip()


def with_plain_labels(answer: str) -> str:
    """Sets notes and speech aside, and makes an `Action:` line of each `<answer>` and `action`."""
    answer = _ELEMENT.sub(_element_as_label, without_notes_or_speech(answer))
    return _with_objects_as_labels(answer)


def _element_as_label(element: re.Match[str]) -> str:
    """An `Action:` line for a whole XML element, or only the label for a tag that is not closed."""
    tag, content = element.groups()
    return f"\nAction: {content}\n" if tag else "Action: "


def _with_objects_as_labels(answer: str) -> str:
    """The answer with each JSON object replaced by an `Action:` line for its `action`."""
    starts = deque((found.end() for found in _OBJECT.finditer(answer)), maxlen=_MOST_OBJECTS)
    pieces = []
    copied_to = 0
    for start in starts:
        try:
            fields, end = json.JSONDecoder().raw_decode(answer, start)
        except (ValueError, RecursionError):
            continue
        if start >= copied_to:  # Otherwise this object is inside the one before.
            pieces += [answer[copied_to:start], _object_as_labels(fields)]
            copied_to = end
    return "".join([*pieces, answer[copied_to:]])


def _object_as_labels(fields: dict[str, object]) -> str:
    labels = []
    for key, value in fields.items():
        if key.lower() == "action":
            # A bare label would take the next line as its action, so a blank one is filled.
            action = "" if value is None else " ".join(str(value).split())
            labels.append(f"\nAction: {action or 'this field was left blank'}\n")
    return "".join(labels) or "(an object with no action)"


def unwrap(line: str) -> str:
    """The line in lower case, with single spaces and no wrapping."""
    line = _MARKUP.sub(" ", line.lower()).translate(_CHARACTERS)
    line = " ".join(line.split())
    line = _LINE_START.sub("", line, count=1)
    for _ in range(_MOST_BRACKETS):
        line = " ".join(_BRACKETED.sub(_without_brackets, line).split())
    return line[:-1].rstrip() if line.endswith((".", "!", "\u3002")) else line


def _without_brackets(bracketed: re.Match[str]) -> str:
    inside = bracketed[0][1:-1].replace(", ", ",")
    return f" {inside} "
