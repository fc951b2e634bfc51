"""Splits a reply into lines, and finds the label and the action on each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, pairwise

from robotwars_agents.games.grammar.free_text import MAX_TEXT_CHARS
from robotwars_agents.games.grammar.notation import SEVERAL, Notation
from robotwars_agents.games.grammar.wrapping import EMOJI, LABEL_WORD, unwrap, with_plain_labels

# The words before a label that make it about the past, a rival or a rejected idea.
_ABOUT_ANOTHER = re.compile(
    r"(?:(?:my|our|your|the|on|in|likely|expected|predicted) )*"
    r"(?:(?:last|previous|prior|past|earlier|original|initial|old|recap|history|rivals?|"
    r"opponents?|enemy|its|their|his|her|rejected)\b|(?!turn|round|let|here|it |that)\S+ s\b)"
    r"(?!.*\b(?:so|therefore|thus|final|now|this)\b)"
)

_WHICH = "(?:(?:for )?(?:this turn|turn [0-9]{1,5})|to take|chosen|final|now)"
_LABEL = re.compile(
    rf"(?<![^\W_]){LABEL_WORD}(?: {_WHICH}| \({_WHICH}\))?(?:[*_` \u27a1\ufe0f]|{EMOJI}){{0,6}}"
    r"(?:(?P<colon>(?:is ?)?[:\uff1a])|(?<= )is )",
    re.IGNORECASE,
)
_HEADING = re.compile(rf"\s*(?:#|\*\*|__).{{0,80}}(?<![^\W_]){LABEL_WORD}[\W_]*", re.IGNORECASE)
_COLON = re.compile("[:\uff1a]")
_EXPLANATION = re.compile(r"(?:the )?(?:why|reason|rationale|explan|justif|analysis|result)")
# A point inside a number, or after a list's number, ends no sentence.
_SENTENCE_END = re.compile(r"[.!?;\u2026\u3002\uff01\uff1f](?![0-9.])(?:[*_`]{1,3}(?= ))? *")
_REMARK = re.compile(
    r"\s*[(\[\uff08]|(?:\s*\u2014|\s[-\u2013]{1,2}\s|(?<=\S)[.!][*_`]{0,3}\s)(?=[\W\d]{0,20}\w*[^\W\d])"
)
_BULLET = re.compile(r"\s*(?:[-+*\u2022]|\(?[0-9]{1,3}[.)])\s")
_PAIRED_MARK = re.compile(r"[*_`\"\u201c\u201d$()\[\]{}]")
_LAST_EMPHASIS = re.compile(r"[*_`]{0,3}\Z")
_FENCE = re.compile(r"\s*(```|~~~)\w*\s*")
_MOST_WORDS = 8  # before a label's own word, in the same clause
_LONGEST_LEAD = 200  # characters in a label and the text before it
_MOST_TRIES = 6  # colons, or possible starts of a remark, that are tried on one line
_MOST_FOREIGN_WORDS = 3  # in a label that we do not know
_LONGEST_VALUE = 2 * MAX_TEXT_CHARS  # enough to tell that free text is too long


@dataclass(frozen=True)
class Line:
    """One line of an answer. A label that starts a sentence starts a line of its own."""

    text: str
    action: str | None = None
    label: str | None = None  # the label with the words before it, unwrapped
    remark: str = ""  # what follows a labelled action
    is_bare: bool = False  # whether it is a label with nothing after it
    has_foreign_label: bool = False  # whether its label is in words that we do not know

    @property
    def is_list_item(self) -> bool:
        return bool(_BULLET.match(self.text))


def read_lines(notation: Notation, answer: str) -> list[Line]:
    """The lines with text. A label about the past or a rival is left out, with its action."""

    # A long reply may repeat one line many times, so each step is cached.
    @cache
    def read(text: str) -> list[Line]:
        return list(_lines_in(notation, text))

    @cache
    def relabel(line: Line) -> Line:
        return _with_foreign_label(notation, line)

    lines: list[Line] = []
    for text in with_plain_labels(answer).splitlines():
        for line in read(text):
            if lines and lines[-1].is_bare and line.label is None:
                lines[-1] = _joined_to_label(notation, lines[-1], line)
            else:
                lines.append(line)
    if len(lines) == 1 and not (lines[0].label or lines[0].action):
        lines = [replace(lines[0], action=notation.free_text_in(lines[0].text, is_labelled=False))]
    if not any(line.label for line in lines):
        lines = list(map(relabel, lines))
    return [each for each in map(_without_others_labels, lines) if each.text]


def _joined_to_label(notation: Notation, bare_label: Line, line: Line) -> Line:
    """One line made of a label with nothing after it, and the line that follows."""
    action, remark = _action_and_remark(notation, line.text)
    if not action:
        action = notation.free_text_in(line.text)
    return Line(f"{bare_label.text} {line.text}", action, bare_label.label, remark)


def is_about_another(words: str) -> bool:
    """Whether an unwrapped label or heading is about something else than the player's move now."""
    return bool(_ABOUT_ANOTHER.match(words))


def _with_foreign_label(notation: Notation, line: Line) -> Line:
    """Reads a line such as `Meine Aktion: STAY`, which has a few words, a colon and an action."""
    if line.action:
        return line
    colons = _COLON.finditer(line.text, 0, _LONGEST_LEAD)
    for colon in islice(colons, _MOST_TRIES):
        lead = line.text[: colon.end()]
        action, remark = _after_label(notation, lead, line.text[colon.end() :])
        words = _label_words(_SENTENCE_END.split(lead)[-1])
        is_label = 0 < len(words.split()) <= _MOST_FOREIGN_WORDS and _is_label(words)
        # In a game whose actions are numbers, "Turn: 4" is no move.
        if is_label and action and any(map(str.isalpha, action)):
            return Line(line.text, action, words, remark, has_foreign_label=True)
    return line


def _without_others_labels(line: Line) -> Line:
    """The line as plain prose, less its action, if its label is about the past or a rival."""
    if not (line.label and is_about_another(line.label)):
        return line
    return Line(line.text if line.action in (None, SEVERAL) else line.remark)


def _lines_in(notation: Notation, text: str) -> Iterator[Line]:
    """Reads one line of text, which gives several Lines if labels start sentences in it."""
    if action := notation.action_in(text):
        yield Line(text, action)
        return
    if _HEADING.fullmatch(text):
        words = _label_words(text)
        if _is_label(words):
            yield Line(text, label=words, is_bare=True)
            return
    for start, end in _cuts_before_labels(text):
        if line := _with_free_text(notation, text, start):
            yield line
            return
        part = text[start:end]
        if line := _labelled(notation, part):
            yield line
        elif _has_content(part):
            # The whole text has already been tried as an action.
            action = None if part == text else notation.action_in(part)
            yield Line(part, action)


def _has_content(text: str) -> bool:
    """Whether the text is more than wrapping or a code fence."""
    return bool(unwrap(text) or re.search(EMOJI, text)) and not _FENCE.fullmatch(text)


def _with_free_text(notation: Notation, text: str, start: int) -> Line | None:
    """The text from `start`, if it is a label and an action with free text.

    Free text runs to the end of its line, whatever labels or remarks it holds.
    """
    label = _LABEL.search(text, start, start + _LONGEST_LEAD)
    if not (label and label["colon"]):
        return None
    lead = text[start : label.end()]
    value = text[label.end() : label.end() + _LONGEST_VALUE]
    action = notation.free_text_in(_marks_in(lead) + value)
    if not action:
        return None
    words = _label_words(lead)
    return Line(text[start:], action, words) if _is_label(words) else None


def _cuts_before_labels(text: str) -> list[tuple[int, int]]:
    """Cuts a line at the start of each sentence that has a label."""
    cuts = {0, len(text)}
    for label in _LABEL.finditer(text):
        ends = _SENTENCE_END.finditer(text, max(0, label.start() - _LONGEST_LEAD), label.start())
        cut = max((end.end() for end in ends), default=0)
        cuts.add(0 if _BULLET.fullmatch(text, 0, cut) else cut)
    return list(pairwise(sorted(cuts)))


def _labelled(notation: Notation, text: str) -> Line | None:
    """The text as a labelled line, or None if it has no label.

    Of several labels in a row, as in `Answer: the move is`, the first with an action counts.
    """
    line = None
    for label in _LABEL.finditer(text, 0, _LONGEST_LEAD):
        lead = text[: label.end()]
        value = text[label.end() :]
        words = _label_words(lead)
        if not _is_label(words):
            break
        action, remark = _after_label(notation, lead, value)
        if not action and label["colon"]:  # The label may be the game's own verb: `My move: north`.
            action, remark = _action_and_remark(notation, text[label.start() :])
        if action and line and notation.names_another(lead, action, is_remark=True):
            return replace(line, action=SEVERAL)
        if action:
            return Line(text, action, words, remark)
        if label["colon"]:
            line = Line(text, label=words, is_bare=not unwrap(value))
    return line


def _after_label(notation: Notation, lead: str, value: str) -> tuple[str | None, str]:
    return _action_and_remark(notation, _marks_in(lead) + value)


def _marks_in(lead: str) -> str:
    """The emphasis, quotes and brackets up to a label's end, which may close after the action."""
    return "".join(_PAIRED_MARK.findall(_BULLET.sub("", lead, count=1))).replace("()", "")


def _label_words(lead: str) -> str:
    return unwrap(lead).rstrip(": ")


def _is_label(words: str) -> bool:
    """Whether these words are few enough for a label, and do not introduce an explanation."""
    last_clause = words.rpartition(", ")[2]
    return len(last_clause.split()) <= _MOST_WORDS + 1 and not _EXPLANATION.match(words)


def _action_and_remark(notation: Notation, text: str) -> tuple[str | None, str]:
    """The longest start of the text that is an action, where the rest is a remark."""
    if action := notation.action_in(text):
        return action, ""
    emphasis = "".join(_LAST_EMPHASIS.findall(text.rstrip()[-3:]))
    remark_starts = [each.start() for each in islice(_REMARK.finditer(text), _MOST_TRIES)]
    for start in reversed(remark_starts):
        before = text[:start]
        # Emphasis may open before the action, and close only after the remark.
        action = notation.action_in(before) or notation.action_in(before + emphasis)
        if action:
            return action, text[start:]
    return None, ""
