"""Finds the draft in a coach's reply. Text that is not clearly the draft is never played."""

import re
from collections.abc import Collection

from markdown_it import MarkdownIt

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import encodable, printable_block
from robotwars_agents.games.grammar.reasoning import after_reasoning, is_mention
from robotwars_agents.models.exchange import Reply
from robotwars_agents.players.texts.document import text_document
from robotwars_agents.players.texts.warrior_file import read_warrior

_TAG = re.compile(r"<(/?)personality\s*>", re.IGNORECASE)
_BOLD_TAG = re.compile(r"\*\*(</?personality>)\*\*", re.IGNORECASE)
_FENCE = re.compile("```|~~~")
_ANSWER_LINE = re.compile(r"\W*(?:action|notes)\W{0,3}:", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?:\u3002]\W*$")
_INTRODUCES_A_QUOTATION = re.compile(
    r"\b(?:example|e\.g\.|such as|like this|like so|was|were|removed)\W*\Z", re.IGNORECASE
)
_ADDRESSES_THE_PLAYER = re.compile(r"^\W*You are\b", re.MULTILINE)
_REPLACES = re.compile(
    r"\b(?:revis|final|correct|updat|better|improv|instead|actual|wait|new|mine)", re.IGNORECASE
)
_NO_PERSONALITY = re.compile(  # a placeholder, an apology, or no letter at all
    r"\[[^\]]*\]\Z|(?:I.m |I am )?sorry\b|I (?:apologi|can ?not|can.t)|[\W\d_]*\Z", re.IGNORECASE
)
_NOT_PROSE = ("diff", "patch", "json")
_WORDS_IN_A_MOVE, _LINES_IN_AN_EXAMPLE = 6, 3


def draft_in(reply: Reply, current: str) -> str | None:
    """What is between `<personality>` tags, or else in the fenced block that ends the reply.

    `current` is the personality that the coach was shown, which it may quote.
    """
    if reply.finish != "stop":
        return None
    answer = after_reasoning(encodable(reply.text)).replace("\r\n", "\n").strip()
    answer = _BOLD_TAG.sub(r"\1", answer)
    has_tags = any(not (tag[1] or is_mention(tag)) for tag in _TAG.finditer(answer))
    text = _tagged(answer, current) if has_tags else _fenced(answer, current)
    return text if text and not _NO_PERSONALITY.match(text) else None


def why_unfit(text: str | None, most_chars: int, tried: Collection[str]) -> str | None:
    """Why a draft cannot be tried, if it cannot."""
    if text is None:
        return "the coach gave no whole draft between <personality> tags, even when asked again"
    if len(text) > most_chars:
        return f"it has {len(text):,} characters, and the limit is {most_chars:,}"
    if text in tried:
        return "it is the same as the original or a draft that was kept"
    if not _is_plain(text):
        return "it is not plain text: it has front matter, template tags or control characters"
    return None


def _tagged(answer: str, current: str) -> str | None:
    """Of several drafts the last counts, if it is said to replace the others and ends the reply."""
    drafts, start, end = dict[str, str](), None, 0  # each draft, and the words that lead up to it
    for tag in _TAG.finditer(answer):
        if is_mention(tag):
            continue
        if bool(tag[1]) == (start is None):  # The tags do not pair up, so its ends are unknown.
            return None
        if start is None:
            start = tag
        else:
            drafts.pop(text := answer[start.end() : tag.start()].strip(), None)
            drafts[text] = answer[end : start.start()]
            start, end = None, tag.end()
    new = [d for d in drafts if d.split() != current.split() and not _NO_PERSONALITY.match(d)]
    if start is not None:
        return None
    if (fenced := _fenced(answer[end:], current)) and fenced not in drafts:
        return None if new else fenced
    last = (new or list(drafts))[-1]
    if len(new) > 1 and (answer[end:].strip("`~ \n") or not _REPLACES.search(drafts[last])):
        return None
    return (_FENCE.match(last) and _fenced(last, current)) or last


def _fenced(answer: str, current: str) -> str | None:
    """A fence inside a draft splits it into blocks, so each earlier block must be a quotation."""
    lines, before = answer.split("\n"), ""
    blocks, done = list[str](), 0
    for token in MarkdownIt().parse(answer):
        if token.type == "fence" and token.map:
            before, done = "\n".join(lines[done : token.map[0]]), token.map[1]
            is_closed = done - token.map[0] == token.content.count("\n") + 2
            is_closed &= not lines[done - 1].strip("`~ ")
            # Words after the opening fence would be lost, as would a fence opened in mid-line.
            if not is_closed or len(token.info.split()) > 1 or _FENCE.search(before):
                return None
            if token.info.strip().lower() in _NOT_PROSE and done == len(lines):
                return None
            blocks.append(token.content.strip())
    if not blocks or done < len(lines) or _INTRODUCES_A_QUOTATION.search(before):
        return None
    if _ADDRESSES_THE_PLAYER.search(before):  # The block is only a part of an unfenced draft.
        return None
    *quoted, last = blocks
    if _is_a_move(last) or not all(each in current or _is_a_move(each) for each in quoted):
        return None
    return last


def _is_a_move(block: str) -> bool:
    """Whether a block shows a move or a sample reply, and so is no personality."""
    lines = block.split("\n")
    if len(lines) <= _LINES_IN_AN_EXAMPLE and _ANSWER_LINE.match(lines[-1]):
        return True
    return not any(
        len(line.split()) > _WORDS_IN_A_MOVE or _SENTENCE_END.search(line) for line in lines
    )


def _is_plain(text: str) -> bool:
    """Whether a warrior file that held this text would send exactly this text, and set nothing."""
    try:
        read = read_warrior(text_document(text, "draft"), warn=lambda warning: None)
    except InputError:
        return False
    return read.personality == text == printable_block(text)
