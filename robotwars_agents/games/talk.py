"""What players say to each other: reading it from a reply, and getting it to those who hear it.

Talk is no part of a game's state, so no game has to know of it and no word can change a result.
"""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

from robotwars_agents.games.grammar.wrapping import SPEECH, text_after_label, without_quotes
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.replies import answer_in

MAX_TALK = 5000  # the most characters that a player may be allowed in one decision
MOST_MESSAGES = 10  # in one decision. With no limit, many short ones could flood a rival's prompt.
CUT_MARK = "\u2026"

_MOST_WAITING = 500  # messages in one inbox, so that a match's state cannot grow with its length
_LONGEST_UNKNOWN_NAME = 60
_MOST_HEARERS_NAMED = 3
_EVERYONE = ("all", "everyone", "everybody")
_ALONE = re.compile(r" \(?(?:alone|only|privately)\b", re.IGNORECASE)
_AROUND_A_NAME = " *_`\"'@()\u201c\u201d"


@dataclass(frozen=True, slots=True)
class Speech:
    """One thing that a player said with a decision."""

    player: str
    to: str | None  # None is everyone who can hear
    text: str
    is_cut: bool = False  # If so, `text` ends in CUT_MARK.
    is_undelivered: bool = False  # whether nobody that it was meant for was there
    heard_by: list[str] = field(default_factory=list)  # A bot is there, but hears nothing.

    @property
    def characters(self) -> int:
        return len(self.text) - len(CUT_MARK) if self.is_cut else len(self.text)

    @property
    def as_written(self) -> str:
        """The line of a reply that says it."""
        return f"Say: {self.text}" if self.to is None else f"Say to {self.to}: {self.text}"

    @property
    def in_words(self) -> str:
        """One line for a spectator. The words are escaped, so they cannot close their quotes."""
        if self.to is not None:
            to = f" to {_quoted(self.to) if self.is_undelivered else self.to} alone"
        elif len(self.heard_by) > _MOST_HEARERS_NAMED:
            to = f" to {len(self.heard_by)} players"
        else:
            to = f" to {', '.join(self.heard_by)}" if self.heard_by else ""
        line = f"{self.player} says{to}: {_quoted(self.text)}"
        if self.is_undelivered:
            return f"{line} (not delivered)"
        return line if self.heard_by else f"{line} (heard by nobody)"

    def is_known_to(self, player: str) -> bool:
        return player == self.player or player in self.heard_by


class Message(TypedDict):
    """A Speech as one player knows it, which is without its other hearers."""

    speaker: str | None  # None is the player itself.
    to: str | None
    text: str
    is_cut: bool
    is_undelivered: bool


class Inbox(TypedDict):
    """What a player said with its last decision, and what it has heard since."""

    messages: list[Message]
    left_out: int  # older ones, for which there was no room


def speech_lines(reply: str) -> list[str]:
    """The reply's `Say:` and `Say to NAME:` lines, outside its reasoning."""
    return [found[0] for found in SPEECH.finditer(answer_in(reply))]


def read_speech(reply: str, speaker: str, limit: int, players: Collection[str]) -> list[Speech]:
    """What a reply says, in at most `limit` characters. The line that passes that is cut."""
    if not limit:
        return []
    said: list[Speech] = []
    room = limit
    for line in SPEECH.finditer(answer_in(reply)):
        to, written = _addressee_and_text(line, players)
        text = without_quotes(text_after_label(line["label"], written))
        if not text:
            continue
        if room == 0 or len(said) == MOST_MESSAGES:
            return _with_last_marked_as_cut(said)
        said.append(Speech(speaker, to, text[:room]))
        if len(text) > room:
            return _with_last_marked_as_cut(said)
        room -= len(text)
    return said


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _with_last_marked_as_cut(said: list[Speech]) -> list[Speech]:
    *earlier, last = said
    return [*earlier, replace(last, text=last.text + CUT_MARK, is_cut=True)]


def _addressee_and_text(line: re.Match[str], players: Collection[str]) -> tuple[str | None, str]:
    name = line["name"]
    text = line["text"]
    if name is None:
        return None, text
    # An id may hold a colon, as `llama3:8b` does. The longest one that fits is meant.
    for player in sorted((each for each in players if ":" in each), key=len, reverse=True):
        *parts, rest = f"{name}:{text}".split(":", player.count(":") + 1)
        if _player_called(":".join(parts), [player]):
            return player, rest
    known = _player_called(name, players) or _player_called(_ALONE.sub("", name), players)
    if known:
        return known, text
    name = " ".join(name.split()).strip(_AROUND_A_NAME)
    if name.casefold() in _EVERYONE:
        return None, text
    return name[:_LONGEST_UNKNOWN_NAME], text


def _player_called(name: str, players: Collection[str]) -> str | None:
    """The player of this name. Wrapping and case are ignored only if that leaves one player."""
    if name.strip() in players:
        return name.strip()
    bare = name.strip(_AROUND_A_NAME)
    if bare in players:
        return bare
    alike = [each for each in players if each.strip(_AROUND_A_NAME).casefold() == bare.casefold()]
    return alike[0] if len(alike) == 1 else None


class Conversation:
    """The talk of one match. `listeners` are the players that are no bots."""

    def __init__(self, game: AnyGame, listeners: Collection[str]) -> None:
        self._game = game
        self._listeners = set(listeners)
        # Graphs store this dict, so it is replaced and never changed.
        self.inboxes: dict[str, Inbox] = {}

    def with_hearers(self, position: Json, said: Sequence[Speech]) -> list[Speech]:
        """The speeches, each with who hears it. `position` is the one before the step."""
        speakers = dict.fromkeys(speech.player for speech in said)
        audiences = {speaker: self._game.audience(position, speaker) for speaker in speakers}
        spoken = []
        for speech in said:
            audience = audiences[speech.player]
            addressed = [p for p in audience if p != speech.player and speech.to in (None, p)]
            heard_by = [player for player in addressed if player in self._listeners]
            spoken.append(replace(speech, is_undelivered=not addressed, heard_by=heard_by))
        return spoken

    def deliver(self, decided: Collection[str], spoken: Sequence[Speech]) -> None:
        """Empties the inboxes of those who have just decided, and then adds that step's talk."""
        if not (self.inboxes or spoken):
            return
        inboxes = {player: kept for player, kept in self.inboxes.items() if player not in decided}
        arrivals: dict[str, list[Message]] = {}
        for speech in spoken:
            for player in (speech.player, *speech.heard_by):
                arrivals.setdefault(player, []).append(_message_for(player, speech))
        for player, arrived in arrivals.items():
            inbox = inboxes.get(player) or Inbox(messages=[], left_out=0)
            messages = inbox["messages"] + arrived
            extra = max(0, len(messages) - _MOST_WAITING)
            inboxes[player] = Inbox(messages=messages[extra:], left_out=inbox["left_out"] + extra)
        self.inboxes = inboxes


def _message_for(player: str, speech: Speech) -> Message:
    return Message(
        speaker=None if speech.player == player else speech.player,
        to=speech.to,
        text=speech.text,
        is_cut=speech.is_cut,
        is_undelivered=speech.is_undelivered,
    )
