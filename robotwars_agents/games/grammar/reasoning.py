"""Separates a model's reasoning from its answer, in each model family's markers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from robotwars_agents.games.grammar.wrapping import SPEECH

_TAG = r"(?:\w{1,20}:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis)"
# Each family's opening and closing marker.
_FAMILIES = [
    (rf"<{_TAG}(?: [^<>\n]{{0,200}})?>", rf"</{_TAG} ?>"),
    (r"\[(?:think|thinking|thought)\]", r"\[/(?:think|thinking|thought)\]"),
    (r"<\|(?:inner_prefix|think)\|>", r"<\|(?:inner_suffix|content)\|>"),
    (r"\u25c1think\u25b7", r"\u25c1/think\u25b7"),
    (r"<\|(?:start_thinking|begin_of_thought)\|>", r"<\|(?:end_thinking|end_of_thought)\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (
        r"<\|channel\|> ?(?:analysis|commentary)",
        r"<\|channel\|> ?final(?:.{0,40}?<\|message\|>)?|assistantfinal",
    ),
]
_MARKER = re.compile("|".join(f"({start})|({end})" for start, end in _FAMILIES), re.IGNORECASE)
_TAG_NAME = re.compile(r"</?([\w:]+)")
_SPECIAL_TOKEN = re.compile(
    r"<\|start\|>assistant|<[|\uff5c][^|\uff5c<>\s]{1,40}[|\uff5c]>"
    r"|<end_of_turn>|<turn\|>|<(?:seed:)?eos>|</s>"
)
# A server that misses an end-of-turn token lets the model invent the turns that follow.
_LATER_TURNS = re.compile(
    r"(?<=\S)\s{0,9}<(?:\|(?:im_end|eot_id|endoftext)\||end_of_turn)>.*", re.DOTALL
)
_WORD_BEFORE = re.compile(r"[^\W_],? \(?\Z")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;)]")
_CONTEXT = 60  # how many characters on each side of a marker are looked at


class SplitReply(NamedTuple):
    """A reply's reasoning and its answer. `is_unclosed` says that it ended while reasoning."""

    reasoning: str
    answer: str
    is_unclosed: bool


def split_reasoning(reply: str) -> SplitReply:
    """Sets the reasoning aside, and removes end-of-turn tokens."""
    thoughts: list[str] = []
    answer: list[str] = []
    start = 0
    is_open = False
    for marker, closes in _markers(reply):
        if closes and not is_open:  # A chat template opened this block before the reply began.
            thoughts += answer
            answer = []
        before = reply[start : marker.start()]
        if closes:
            thoughts.append(before)
        else:
            answer.append(before)
        start = marker.end()
        is_open = not closes
    if is_open:
        thoughts.append(reply[start:])
    else:
        answer.append(reply[start:])
    reasoning = _SPECIAL_TOKEN.sub(" ", "\n".join(thoughts)).strip()
    this_turn = _LATER_TURNS.sub("", "\n".join(answer))
    return SplitReply(reasoning, _SPECIAL_TOKEN.sub(" ", this_turn), is_open)


def after_reasoning(reply: str) -> str:
    """The reply without the reasoning that it starts with. Any later marker is kept."""
    start = 0
    is_open = False
    for marker, closes in _markers(reply):
        before = _SPECIAL_TOKEN.sub("", reply[start : marker.start()])
        if not is_open and before.strip():
            # Text outside a block is the answer, unless a chat template had opened a block.
            was_opened_by_template = start == 0 and closes and not is_mention(marker)
            if not was_opened_by_template:
                break
        start = marker.end()
        is_open = not closes
    if is_open:
        return ""
    return _SPECIAL_TOKEN.sub("", _LATER_TURNS.sub("", reply[start:]))


def is_mention(marker: re.Match[str]) -> bool:
    """Whether a marker is only talked about: in backticks or quotes, or in mid-sentence."""
    before = marker.string[max(0, marker.start() - _CONTEXT) : marker.start()]
    after = marker.string[marker.end() : marker.end() + _CONTEXT]
    in_a_sentence = _WORD_BEFORE.search(before) and _SENTENCE_GOES_ON.match(after)
    return bool(in_a_sentence) or _is_quoted(marker)


def _is_quoted(marker: re.Match[str]) -> bool:
    line = marker.string[max(0, marker.start() - _CONTEXT) : marker.start()].rpartition("\n")[2]
    rest = marker.string[marker.end() : marker.end() + _CONTEXT].partition("\n")[0]
    in_backticks = line.replace("```", "").count("`") % 2 == 1 and "`" in rest
    neighbours = line[-1:] + rest[:1]
    return in_backticks or neighbours in ('""', "''", "\u201c\u201d")


def _markers_and_speech(reply: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each marker, and whether it is on a `Say:` line."""
    lines = (line.span() for line in SPEECH.finditer(reply))
    start = end = -1
    for marker in _MARKER.finditer(reply):
        while end <= marker.start():
            start, end = next(lines, (len(reply), len(reply)))
        yield marker, start <= marker.start()


def _markers(reply: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each marker that opens or closes a block of reasoning, and whether it closes one."""
    open_block = None
    last_mentioned = None
    for marker, is_spoken in _markers_and_speech(reply):
        if is_spoken and not open_block:
            # If a spoken `</think>` closed a block, the words after it would be read as the answer.
            continue
        # Each family has two groups in the pattern: its opening marker, and then its closing one.
        family, closes = divmod((marker.lastindex or 1) - 1, 2)
        # The first family has many tags, and only the same tag closes a block.
        tag_name = _TAG_NAME.findall(marker[0].lower()) if family == 0 else []
        block = (family, tag_name)
        if open_block and (block != open_block or not closes):
            continue  # A marker inside a block is only more reasoning.
        # Reasoning often ends in mid-sentence, so a closing marker there is taken to be real.
        may_be_mention = not open_block and (not closes or block == last_mentioned)
        if _is_quoted(marker) or (may_be_mention and is_mention(marker)):
            last_mentioned = block
        else:
            yield marker, bool(closes)
            open_block = None if closes else block
