"""The reply grammar that every game shares. Where it is in doubt, it refuses the reply."""

import re
from functools import lru_cache
from itertools import takewhile

from robotwars_agents.games.labels import ABOUT_ANOTHER, Line, read_lines
from robotwars_agents.games.notation import SEVERAL, Notation
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.reasoning import split_reasoning
from robotwars_agents.games.wrapping import LABEL_WORD, NOTES, unwrap

GRAMMAR_VERSION = 3  # Raise it whenever a reply could be read differently.
MAX_REPLY_CHARS = 1_000_000

_SHORT = 40
_LONGEST_READ = 50_000  # Of a longer answer, only the end is searched for a label.
_TRUNCATED = Decision(invalid="truncated", why="the reply was cut off before it ended")
_AMBIGUOUS = Decision(invalid="ambiguous", why="the reply held more than one action")
_UNSURE = Decision(invalid="ambiguous", why="it was not clear that the action was your choice now")

# These are matched against unwrapped text, which is in lower case.
_OPTION = re.compile(
    r"(?:(?:my|the|other|some) )?(?:options?|candidates?|alternatives?|possible|one idea)\b"
)
_NOT_CHOSEN = re.compile(
    r"\b(?:not|never|n t|bad|worst|wrong|rejected|considered|(?<!best )possible|candidate|tempting|"
    r"obvious|other|another|alternat\w+|backup|fallback|example|if|unless|otherwise)\b"
    r"|^(?:an?|one) |[\u274c\u274e\u2717\u2718\U0001f6ab\u26d4]"
)
_LATER_TURN = re.compile(
    r"\b(?:next|later|then|after\w*|following|future|plan\w*|if|otherwise|turn [0-9]+)\b"
)
_STARTS_LATER = re.compile(r"(?:.*[.!?] )?(?:on the )?(?:next turn|then|after|later)[^.!?]*")
_CHOSEN = re.compile(
    r"\b(?:final|revised|corrected|updated|chosen|this turn|now|so|"
    r"(?<!-)(?<!second )(?<!next )best)\b"
)
# The only words, beside those above, with which a label or its heading can replace an earlier one.
_PLAIN_LABEL = re.compile(
    r"(?:(?:my|our|the|new|better|real|actual|correct|amended|adjusted|changed|improved|selected|"
    rf"current|therefore|thus|conclusion|{LABEL_WORD})\b:? ?)*"
)
_TAKEN_BACK = re.compile(
    r"(?:^|[.!?(-] ?)(?:(?:but |oh,? |no )?wait|no|actually|hm+|oops|sorry|correction|hold on)"
    r" ?[-,.!:\u2026]|\b(?:on reflection|reconsider)"
    r"|\b(?:instead(?! of)|second thoughts?|scratch that|changed? my mind|make (?:it|that) [0-9])"
)
_WILL = "(?:ll|will|should|must|choose to|prefer to)"
_INTENDS = re.compile(rf"\b(?:(?:so|now|this turn),? i(?: {_WILL})?|i {_WILL}) (.{{1,60}})$")
_INTERJECTION = re.compile(r"\s*(?:Wait|Right)[.!]\s*")  # These two are moves in some games.
_WORDS_IN_A_HEADING = 4


def read_reply(game: AnyGame, observation: Json, reply: str, *, cut_off: bool = False) -> Decision:
    """Turns a reply into a legal action, or says why it is invalid."""
    if cut_off or len(reply) > MAX_REPLY_CHARS:
        return _TRUNCATED
    read = _read_short if len(reply) <= _SHORT else _read
    decision = read(game.notation(observation), reply)
    if decision.action == SEVERAL:
        return Decision(invalid="ambiguous", why="the reply fits more than one action")
    if decision.action and (why_illegal := game.why_illegal(observation, decision.action)):
        return Decision(invalid="illegal", why=f"{decision.action} is not allowed: {why_illegal}")
    return decision


def read_notes(reply: str) -> str | None:
    """The text of the last `Notes:` line outside the reasoning, or None if there is none."""
    if not (lines := NOTES.findall(split_reasoning(reply[:MAX_REPLY_CHARS]).answer)):
        return None
    label, text = lines[-1]
    emphasis = "".join(set(label) & set("*_`"))  # It closes after the colon or after the text.
    return " ".join(text.split()).strip(emphasis + " ")


def _read(notation: Notation, reply: str) -> Decision:
    _, answer, is_unclosed = split_reasoning(reply)
    if is_unclosed:
        return _TRUNCATED
    is_whole = len(answer := answer.strip()) <= _LONGEST_READ
    lines = read_lines(notation, answer if is_whole else answer[-_LONGEST_READ:].partition("\n")[2])
    if not (is_whole or any(line.label for line in lines)):
        return _unparsable("no labelled line near its end was")
    if not lines:
        if unwrap(NOTES.sub("", answer)).strip("~ "):
            return _unparsable("no line was")
        what = "held only reasoning or notes" if unwrap(reply) else "was empty"
        return Decision(invalid="empty", why=f"the reply {what}")
    labels = [index for index, line in enumerate(lines) if line.label is not None]
    actions = {line.action: index for index, line in enumerate(lines) if line.action}
    if not labels and len(actions) != 1:
        return _AMBIGUOUS if actions else _unparsable("no line was")
    last = max(labels or actions.values())
    before, choice, after = lines[:last], lines[last], lines[last + 1 :]
    if not choice.action:
        return _unparsable("the last labelled line was not")
    later = list(dict.fromkeys([choice.remark, *(line.text for line in after)]))
    if {line.action for line in after} - {None, choice.action} or notation.names_another(
        "\n".join(later).replace("\\_", "_"), choice.action
    ):
        return _AMBIGUOUS
    if _is_hedged(before, choice) or (after and _INTERJECTION.fullmatch(choice.text)):
        return _UNSURE
    if _is_taken_back(later, choice.action) or _intended(notation, later) - {None, choice.action}:
        return _UNSURE
    return Decision(choice.action)


_read_short = lru_cache(maxsize=32_768)(_read)  # Bots say the same few things again and again.


def _is_hedged(before: list[Line], choice: Line) -> bool:
    """Whether what leads up to the action makes it a recap, an option or a plan for later."""
    label, heading = choice.label or "", _heading_over(before, choice)
    if _NOT_CHOSEN.search(label.rpartition(", ")[2]):
        return True
    if _CHOSEN.search(label):
        return False
    if label.startswith("if "):
        return True
    is_announced = bool(_CHOSEN.search(heading))
    heading = "" if is_announced else heading
    is_short = len(heading.split()) <= _WORDS_IN_A_HEADING
    if is_short and (ABOUT_ANOTHER.match(heading) or _OPTION.match(heading)):
        return True
    if not (others := [line for line in before if line.action not in (None, choice.action)]):
        return False
    between = [unwrap(line.text) for line in takewhile(lambda e: not e.action, reversed(before))]
    if _LATER_TURN.search(f"{heading} {label}") or any(map(_STARTS_LATER.fullmatch, between[:1])):
        return True
    labelled = [line for line in others if line.label]
    if not labelled or is_announced or any(map(_TAKEN_BACK.search, [label, *between])):
        return False
    # With no word of a change of mind, "Follow-up action:" or a list's next item replaces nothing.
    is_plain = all(_PLAIN_LABEL.fullmatch(each.rpartition(", ")[2]) for each in (label, heading))
    return not is_plain or (choice.is_list_item and labelled[-1].is_list_item)


def _heading_over(before: list[Line], choice: Line) -> str:
    """The heading just above this line or above its list, unwrapped. It is empty with none."""
    above = (line for line in reversed(before) if not (choice.is_list_item and line.is_list_item))
    if not (line := next(above, None)) or line.action:
        return ""
    words = unwrap(line.text)
    is_title = len(words.split()) <= _WORDS_IN_A_HEADING and not line.text.rstrip().endswith(".")
    if words.endswith(":") or (is_title and ":" not in words):
        return words.rpartition(". ")[2]
    return ""


def _is_taken_back(later: list[str], action: str) -> bool:
    """Whether later text has second thoughts, and does not end by naming the action again."""
    said = re.compile(rf"(?<!\w){re.escape(unwrap(action) or action)}(?!\w)")
    lines = (unwrap(f"{line} .") for line in later if unwrap(line) != unwrap(action))
    *earlier, rest = _TAKEN_BACK.split(". ".join(lines))
    return bool(earlier) and not (said.search(rest) and action in "".join(later))


def _intended(notation: Notation, later: list[str]) -> set[str | None]:
    """The actions that later sentences choose for this turn, as in "So I should move north"."""
    sentences = (each for line in later for each in re.split(r"[.!;] ", unwrap(line)))
    said = (_INTENDS.search(each) for each in sentences if not _LATER_TURN.search(each))
    return {notation.action_in(each[1]) for each in said if each}


def _unparsable(where: str) -> Decision:
    return Decision(invalid="unparsable", why=f"{where} exactly one action and nothing else")
