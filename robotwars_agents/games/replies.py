"""The reply grammar that every game shares. Where it is in doubt, it refuses the reply."""

import re
from functools import lru_cache
from itertools import pairwise

from robotwars_agents.games.grammar import free_text
from robotwars_agents.games.grammar.labels import Line, is_about_another, read_lines
from robotwars_agents.games.grammar.notation import NUMBERS, SEVERAL, Notation
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.grammar.wrapping import (
    LABEL_WORD,
    NOTES,
    SPEECH,
    text_after_label,
    unwrap,
    without_notes_or_speech,
)
from robotwars_agents.games.protocol import AnyGame, Decision, Json

GRAMMAR_VERSION = 4  # Raise it whenever a reply could be read differently.
MAX_REPLY_CHARS = 1_000_000

_LONGEST_CACHED = 40  # The readings of replies up to this long are cached.
_LONGEST_READ = 50_000  # Of a longer answer, only the end is searched for a label.
_WORDS_IN_A_HEADING = 4
_TRUNCATED = Decision(invalid="truncated", why="the reply was cut off before it ended")
_AMBIGUOUS = Decision(invalid="ambiguous", why="the reply held more than one action")
_NOT_LAST = Decision(invalid="ambiguous", why="the text after the action may name another one")
_UNSURE = Decision(invalid="ambiguous", why="it was not clear that the action was your choice now")

# Only these words let an answer replace an earlier one. With any others, the reply is refused.
_REVISED = re.compile(r"\b(?:final|revised|corrected|updated|new|better)\b")
_SECOND_THOUGHT = re.compile(r"\b(?:wait|actually)(?: no)? ?[-,.!\u2026]")
_PLAIN_LABEL = re.compile(rf"(?:my |chosen )?{LABEL_WORD}")
# "The obvious move is ..." often begins an idea that is then given up.
_QUALIFIED = re.compile(rf"(?<!\bmy)(?<!\bthe)(?<!\bbest) {LABEL_WORD} is$")
# A turn that the model made up begins with a line like "Observation: ..." or "Turn 2 of 500".
_FIELD_OR_NUMBERED = re.compile(r"[^\W\d]+(?:(?: [^\W\d]+)? ?:| \d)")
COLOUR_CODE = re.compile(r"\x1b\[[0-?]{0,60}[ -/]{0,4}[@-~]")  # or any other terminal code
_CROSS = re.compile("[\u274c\u274e\u2717\u2718\U0001f6ab\u26d4]")
_IN_BRACKETS_OR_AFTER_A_DASH = re.compile(
    r"\s*(?:[(\[\uff08][^)\]\uff09]*|[-\u2013\u2014][^.!?\u3002]*)?"
)


def read_reply(game: AnyGame, observation: Json, reply: str, *, cut_off: bool = False) -> Decision:
    """Turns a reply into a legal action, or says why it is invalid."""
    if cut_off or len(reply) > MAX_REPLY_CHARS:
        return _TRUNCATED
    if SPEECH.match(reply) and reply in game.legal_actions(observation):
        return Decision(reply)  # A game may list an action that looks like speech.
    read = _read_cached if len(reply) <= _LONGEST_CACHED else _read
    decision = read(game.notation(observation), reply)
    if decision.action == SEVERAL:
        return Decision(invalid="ambiguous", why="the reply fits more than one action")
    if not decision.action:
        return decision
    if why_illegal := game.why_illegal(observation, decision.action):
        why = f"{decision.action:.500} is not allowed: {why_illegal}"
        return Decision(invalid="illegal", why=why)
    return decision


def is_legal(game: AnyGame, observation: Json, action: str) -> bool:
    """Whether the engine can take this action, just as it is spelled."""
    if read_reply(game, observation, action).action == action:
        return True
    # Free text may hold anything, such as a label, and so need not be read as itself.
    return free_text.opening_of(game.legal_actions(observation), action) is not None


def answer_in(reply: str) -> str:
    """A reply without its reasoning."""
    return split_reasoning(COLOUR_CODE.sub("", reply[:MAX_REPLY_CHARS])).answer


def read_notes(reply: str) -> str | None:
    """The text of the last `Notes:` line outside the reasoning, or None if there is none."""
    lines = NOTES.findall(answer_in(reply))
    if not lines:
        return None
    label, text = lines[-1]
    return text_after_label(label, text)


def _read(notation: Notation, reply: str) -> Decision:
    _, answer, is_unclosed = split_reasoning(COLOUR_CODE.sub("", reply))
    if is_unclosed:
        return _TRUNCATED
    answer = answer.strip()
    if len(answer) <= _LONGEST_READ:
        lines = read_lines(notation, answer)
    else:
        last_whole_lines = answer[-_LONGEST_READ:].partition("\n")[2]
        lines = read_lines(notation, last_whole_lines)
        if not any(line.label for line in lines):
            return _unparsable("no labelled line near its end was")
    if not lines:
        return _decision_without_lines(reply, answer)
    return _decision_in_lines(notation, lines)


def _decision_without_lines(reply: str, answer: str) -> Decision:
    """The invalid decision of a reply whose answer has no line that could hold an action."""
    if unwrap(without_notes_or_speech(answer)).strip("~ "):
        return _unparsable("no line was")
    if SPEECH.search(answer):  # A player who speaks has not refused, so is worth asking again.
        return Decision(invalid="unparsable", why="it had a Say line, but no line for an action")
    what = "held only reasoning or notes" if unwrap(reply) else "was empty"
    return Decision(invalid="empty", why=f"the reply {what}")


def _decision_in_lines(notation: Notation, lines: list[Line]) -> Decision:
    """Takes the last labelled line, or else the only action, unless other lines put it in doubt."""
    labels = [index for index, line in enumerate(lines) if line.label is not None]
    actions = {line.action: index for index, line in enumerate(lines) if line.action}
    if not labels and len(actions) != 1:
        return _AMBIGUOUS if actions else _unparsable("no line was")
    last = max(labels) if labels else max(actions.values())
    before = lines[:last]
    choice = lines[last]
    after = lines[last + 1 :]
    if not choice.action:
        return _unparsable("the last labelled line was not")
    if _may_be_another_turn(notation, before, choice):
        return _AMBIGUOUS
    if _is_followed_by_another(notation, choice, after):
        return _NOT_LAST
    if _may_not_be_meant(before, choice, after):
        return _UNSURE
    return Decision(choice.action)


_read_cached = lru_cache(maxsize=32_768)(_read)  # Bots say the same few things again and again.


def _is_followed_by_another(notation: Notation, choice: Line, after: list[Line]) -> bool:
    """Whether anything after the action names another, in the game's own notation."""
    assert choice.action
    if any(line.action not in (None, choice.action) for line in after):
        return True
    lines = dict.fromkeys([choice.remark, *(line.text for line in after)])
    later = "\n".join(lines).replace("\\_", "_")
    remark = _IN_BRACKETS_OR_AFTER_A_DASH.findall(choice.remark)[0].replace("\\_", "_")
    if notation.names_another(remark, choice.action, is_remark=True):
        return True
    if notation.names_another(later.removeprefix(remark), choice.action):
        return True
    if not _SECOND_THOUGHT.search(later.lower()):
        return False
    # After "Wait,", even a verb in small letters or a bare number may be the new choice.
    other_numbers = set(NUMBERS.findall(later)) - set(NUMBERS.findall(choice.action))
    return bool(other_numbers) or notation.names_another(later.upper(), choice.action)


def _may_be_another_turn(notation: Notation, before: list[Line], choice: Line) -> bool:
    """Whether an earlier line may be the real answer, and this one a plan or a made-up turn."""
    others = [line for line in before if line.action not in (None, choice.action)]
    if _picks_an_option(before, choice, others):
        return False
    # An unknown label may as well mean "otherwise", and "next" may mean the turn after this one.
    prose = "\n".join(line.text for line in before).upper()
    if choice.has_foreign_label:
        prose += f"\n{choice.text.upper()}"
        return bool(others) or notation.spells_another(prose, str(choice.action))
    if "next" in str(choice.label).split() and notation.spells_another(prose, str(choice.action)):
        return True
    return _leaves_an_answer_standing(before, choice)


def _leaves_an_answer_standing(before: list[Line], choice: Line) -> bool:
    """Whether another action was given as the answer, and this one does not clearly revise it."""
    answers = [
        index
        for index, is_recap in enumerate(_under_a_recap_heading(before))
        if before[index].action not in (None, choice.action)
        and not (is_recap or _is_an_option(before[index]))
    ]
    if not answers:
        return False
    between = [line for line in before[answers[0] + 1 :] if not line.action]
    if any(map(_may_begin_a_turn, between)):
        return True
    label = choice.label or ""
    if _REVISED.search(label) or _SECOND_THOUGHT.match(label):
        return False
    if not _PLAIN_LABEL.fullmatch(label):
        return True
    was_labelled = any(before[index].label for index in answers)
    lines_since = (unwrap(f"{line.text} .") for line in before[answers[-1] + 1 :])
    return was_labelled and not any(map(_SECOND_THOUGHT.match, lines_since))


def _picks_an_option(before: list[Line], choice: Line, others: list[Line]) -> bool:
    """Whether the reply lists some actions, and then names one of them outside that list."""
    listed = [line for line in before if line.is_list_item or not line.label]
    is_listed = any(line.action == choice.action for line in listed)
    return is_listed and set(others) <= set(listed) and not choice.is_list_item


def _is_an_option(line: Line) -> bool:
    return not line.label and (line.is_list_item or line.text.lstrip().startswith("#"))


def _may_begin_a_turn(line: Line) -> bool:
    text = line.text.strip()
    is_in_bold = text.startswith("**") and text.endswith("**")
    is_heading = is_in_bold or text.startswith("#") or unwrap(text).endswith(":")
    return is_heading or bool(_FIELD_OR_NUMBERED.match(unwrap(text)))


def _may_not_be_meant(before: list[Line], choice: Line, after: list[Line]) -> bool:
    """Whether the action is crossed out, recalled, one item of a discussion, or only a word."""
    if _CROSS.search(choice.text.removesuffix(choice.remark)):
        return True
    if _under_a_recap_heading([*before, choice])[-1]:
        return True
    if choice.label:
        is_qualified = _QUALIFIED.search(choice.label) and not _REVISED.search(choice.label)
        return bool(is_qualified and (after or choice.remark))
    if not after:
        return False
    # "Wait." and "Right!" are actions in some games.
    is_a_sentence = choice.text.istitle() and choice.text.rstrip().endswith((".", "!"))
    return is_a_sentence or _is_an_option(choice)


def _under_a_recap_heading(lines: list[Line]) -> list[bool]:
    """For each line, whether it or its list follows a heading about the past or a rival."""
    found = []
    is_recap = False
    for above, line in pairwise([Line(""), *lines]):
        if not (above.is_list_item and line.is_list_item):
            is_recap = bool(line.action or line.is_list_item) and _is_recap_heading(above)
        found.append(is_recap)
    return found


def _is_recap_heading(line: Line) -> bool:
    words = unwrap(line.text).rpartition(". ")[2]
    if line.action or ":" in words[:-1] or line.text.rstrip().endswith("."):
        return False
    return len(words.split()) <= _WORDS_IN_A_HEADING and is_about_another(words)


def _unparsable(where: str) -> Decision:
    """An unparsable reply's decision. `where` begins the reason, as in "no line was"."""
    return Decision(invalid="unparsable", why=f"{where} exactly one action and nothing else")
