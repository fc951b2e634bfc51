"""A match's record as the frames that the page plays. It can follow a record that is growing."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from robotwars_agents.experiment.storing.match_names import current_names
from robotwars_agents.files.lock import is_locked
from robotwars_agents.games.drawing import Cell, Drawing, Effect, News, Piece
from robotwars_agents.games.protocol import Json
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.commentary import read_commentary, read_status
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import GrowingRecord
from robotwars_agents.match.state import Step
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import as_prompted, prompted_among
from robotwars_agents.report.blocks import Resume
from robotwars_agents.report.board import player_styles
from robotwars_agents.report.diff import word_diff
from robotwars_agents.report.web.measure import measure_of
from robotwars_agents.report.web.outline import outline
from robotwars_agents.report.web.present import FollowedReplay, Present
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.review import Reviewer

Object = dict[str, Any]

_NOT_SHOWN = {"type", "step", "player", "reminders", "reasked", "sent", "address"}  # of a reply


class Frames:
    """A match's frames. With `people`, they hold only what those players may know.

    `names` has each entrant's name by its id. Giving it saves a search of the schedule.
    """

    def __init__(
        self, folder: Path, people: tuple[str, ...] = (), names: Mapping[str, str] | None = None
    ) -> None:
        self._folder = folder
        self._people = people
        self.replay = FollowedReplay(GrowingRecord(folder))
        self.game = self.replay.game
        self._setup = self.replay.setup
        self._names = Names(self._setup, names or current_names(folder, self._setup))
        self._hides_secrets = bool(people) and self.game.has_secrets
        self._index = {player.id: index for index, player in enumerate(self._setup.players)}
        self._territory: dict[Cell, str] | None = None  # of the board that was packed last
        self._frames: list[Object] = []
        self._pieces: Mapping[Cell, Piece] | None = None  # of the last frame
        self._warriors = {p.id: p for p in prompted_among(self._setup.players)}
        self._notes = dict.fromkeys(self._warriors, "")
        self._pending_talk: list[Object] = []  # talk that no frame holds yet
        self._out: set[str] = set()  # the players that a frame has shown to be out
        self._position = self.replay.position
        self._reviewer = Reviewer.of_moves(self.replay)
        self._add(None)

    @property
    def is_over(self) -> bool:
        return self.replay.outcome is not None

    def catch_up(self) -> None:
        for step in self.replay:
            self._add(step)

    def since(self, frame: int) -> Object:
        # The lock is looked at first, or a match that had just ended could seem to be killed.
        is_playing = not self.is_over and is_locked(self._folder)
        self.catch_up()
        return {
            "kind": "match",
            "is_whole": not self._people,
            "header": None if frame else self._header(),
            "frames": self._frames[frame:],
            "commentary": [] if self._hides_secrets else read_commentary(self._folder),
            "announcer_status": None if self._hides_secrets else read_status(self._folder),
            "present": self._present(),
            **self._status(is_playing),
        }

    def _header(self) -> Object:
        drawing = self.game.draw(self._setup.start, [])
        gauge = drawing.panel.get(self._setup.players[0].id)
        return {
            "title": self.game.title,
            "seed": None if self._people else str(self._setup.seed),  # too long for a JS number
            "columns": drawing.columns,
            "rows": drawing.rows,
            "regions": [[*cell, name] for cell, name in drawing.regions.items()],
            "legend": dict(self.game.legend),
            "has_luck": bool(self.game.expert and self.game.expert.luck),
            "hides_secrets": self._hides_secrets,
            "unit": gauge.unit if gauge else None,
            "full": gauge.full if gauge else None,
            "players": self._players(),
        }

    def _players(self) -> list[Object]:
        names = [self._names.by_id[player] for player in self._index]
        styles = player_styles(self.game, names, self._setup.start)
        seats = dict(enumerate(self.game.seats))
        players = []
        for index, player in enumerate(self._setup.players):
            name = self._names.by_id[player.id]
            entry: Object = {
                "id": player.id,
                "name": name,
                "bare_name": _without_side(name),
                "symbol": styles[name].symbol,
                "look": index,
                "seat": seats.get(index),
            }
            if self._people:
                entry["is_yours"] = player.id in self._people
            else:
                entry |= _about(player)
            players.append(entry)
        return players

    def _present(self) -> Object:
        present = Present(self.replay, self._people, self._names.by_id)
        chosen = []
        for person, action in present.chosen().items():
            intent = self._effects(self.game.intent(self.replay.observe(person), action))
            chosen.append({"player": self._index[person], "action": action, "intent": intent})
        return {
            "when": present.when(),
            "chosen": chosen,
            "awaited": present.awaited(),
            "trouble": present.trouble(),
        }

    def _status(self, is_playing: bool) -> Object:
        outcome = self.replay.outcome
        result = self.replay.result()
        state = "playing" if is_playing and not self.replay.stopped else "stopped"
        status: Object = {
            "state": "finished" if outcome else state,
            "resume": asdict(Resume(result.reason or "", None)) if state == "stopped" else None,
            "summary": None,
            "standings": None,
            "winners": [],
            "is_paid": False,
            "measure": asdict(measure_of(self.game, len(self._index), outcome)),
        }
        if self._people:
            return status
        summary = outcome.summary if outcome else None
        if outcome and not self._setup.puzzle:  # A puzzle's summary is its author's own text.
            summary = self._names.put_into(outcome.summary)
        standings = [asdict(result.players[player]) for player in self._index]
        winners = [self._index[player] for player in result.winners]
        return status | {
            "summary": summary,
            "standings": standings,
            "winners": winners,
            "is_paid": bool(outcome and outcome.payoffs),
        }

    def _add(self, step: Step | None) -> None:
        """Adds the frame for a step, or for the start of the match if `step` is None."""
        game = self.game
        before = self._position
        after = self.replay.position
        self._position = after
        if step:
            self._pending_talk += map(self._speech, filter(self._may_show, step.line.said))
        if not self._hides_secrets:
            events = step.line.events if step else []
            told = self._narrated(events)
            drawing = self._readable(game.draw(after, events), game.own_state(after))
            self._add_frame(step, drawing, game.effects(before, events), told)
        elif shown := self._own_view(step):
            drawing, news = shown
            effects = (each.effect for each in news if each.effect)
            self._add_frame(step, drawing, effects, (each.sentence for each in news))

    def _own_view(self, step: Step | None) -> tuple[Drawing, list[News]] | None:
        """What a person in a game with secrets sees after this step, if it changed for them."""
        game = self.game
        position = self._position
        [me] = self._people
        panel = game.draw(position, []).panel  # Every player is told who is out.
        out = {player: gauge for player, gauge in panel.items() if gauge.value is None}
        if me in game.to_act(position) and not self.is_over:
            seen = game.observe(position, me)
            drawing = self._readable(game.draw_observation(seen), seen)
            return replace(drawing, panel=drawing.panel | out), list(game.news(seen))
        if not step:
            return Drawing(game.title, text="You see the position when it is your move."), []
        if me not in step.observations:
            return None
        seen = step.observations[me]
        drawing = self._readable(game.draw_observation(seen), seen)
        if me in out:
            return replace(drawing, pieces={}, panel=out), [News("You are out. The match goes on.")]
        return drawing, []

    def _readable(self, drawing: Drawing, shown: Json) -> Drawing:
        """In a game with no board, a person is shown an outline where a spectator gets JSON."""
        if drawing.rows or not self._people:
            return drawing
        return replace(drawing, text=outline(shown, self._index))

    def _add_frame(
        self,
        step: Step | None,
        drawing: Drawing,
        effects: Iterable[Effect],
        told: Iterable[str],
    ) -> None:
        # Boards are packed in the order in which the page unpacks them.
        decisions = self._decisions(step) if step else []
        if self.game.source:  # A user's game draws no moves, so the cells that changed are marked.
            effects = self._changes(step, drawing)
        gauges = [drawing.panel.get(player) for player in self._index]
        self._frames.append(
            {
                "turn": step.line.turn if step else 0,
                "decisions": decisions,
                "board": self._board(drawing),
                "panel": [[gauge.value, gauge.note] if gauge else None for gauge in gauges],
                "effects": self._effects(effects),
                "told": list(told),
                "out": self._newly_out(step, drawing),
                "said": self._pending_talk,
            }
        )
        self._pending_talk = []

    def _narrated(self, events: Iterable[Json]) -> list[str]:
        sentences = filter(None, map(self.game.narrate, events))
        return list(map(self._names.put_into, sentences))

    def _newly_out(self, step: Step | None, drawing: Drawing) -> list[Object]:
        """The players that this step put out of the match, each with what befell it."""
        if not step:
            return []
        newly_out = []
        for player, gauge in drawing.panel.items():
            if gauge.value is not None or player in self._out:
                continue
            self._out.add(player)
            events = [event for event in step.line.events if player in self.game.harmed(event)]
            why = [] if self._hides_secrets else self._narrated(events)
            newly_out.append({"player": self._index[player], "why": why})
        return newly_out

    def _may_show(self, speech: Speech) -> bool:
        return not self._people or any(map(speech.is_known_to, self._people))

    def _speech(self, speech: Speech) -> Object:
        """A message for the page. A person is not told who heard it, which can give a role away."""
        to = self._names.by_id.get(speech.to, speech.to) if speech.to else speech.to
        return {
            "player": self._index[speech.player],
            "to": to,
            "text": speech.text,
            "is_cut": speech.is_cut,
            "is_undelivered": speech.is_undelivered,
            "heard_by": None if self._people else [self._index[p] for p in speech.heard_by],
        }

    def _changes(self, step: Step | None, drawing: Drawing) -> list[Effect]:
        """A mark for each cell whose piece differs from the last frame's."""
        before = self._pieces
        now = drawing.pieces
        self._pieces = now if drawing.rows else None
        if not (step and drawing.rows) or before is None:
            return []
        mover = next(iter(step.line.decisions))
        cells = [at for at in {**before, **now} if before.get(at) != now.get(at)]
        return [Effect("changed", mover, at) for at in cells]

    def _decisions(self, step: Step) -> list[Object]:
        mistakes = self._reviewer.add(step)
        decisions = []
        for player, decision in step.line.decisions.items():
            made: Object = {"player": self._index[player], "action": str(decision)}
            if not self._people or player in self._people:
                made |= self._details(step, player) | {"mistake": mistakes.get(player)}
            elif self._hides_secrets:
                continue
            judged = self._reviewer.judgements.get(player)
            if judged and not self._people:
                made["review"] = self._review(judged, step.observations[player])
            made["is_bad"] = not decision.action or _shows_a_fault(made)
            decisions.append(made)
        return decisions

    def _review(self, judged: Judgement, seen: Json) -> Object:
        """The chances before and after a move, and the better move if this one was costly.

        The better move is drawn on the board as the player knew it.
        """
        review: Object = {"before": round(judged.before, 4), "after": round(judged.after, 4)}
        expert = self.game.expert
        if judged.is_costly and expert:
            review["better"] = {
                "advice": judged.better_kind.advice if expert.values_kinds else None,
                "action": judged.better,
                "is_certain": judged.blunder is not None,
                "intent": self._effects(self.game.intent(seen, judged.better)),
            }
        return review

    def _details(self, step: Step, player: str) -> Object:
        """What a player knew and said at this step."""
        game = self.game
        decision = step.line.decisions[player]
        seen = step.observations[player]
        answers = step.answers[player]
        warrior = self._warriors.get(player)
        is_brief = warrior is not None and warrior.edition == "brief"
        # Each later reply stores how the one before it was read. The last was read as the decision.
        readings = [*(answer.reasked or decision for answer in answers[1:]), decision]
        failures = [failure for failure in step.failures if failure.player == player]
        details = {
            "why": decision.why,
            "is_scripted": bool(self._setup.scripted(step.line.step, player)),
            "knew": self._board(game.draw_brief(seen) if is_brief else game.draw_observation(seen)),
            "intent": self._effects(game.intent(seen, decision.action) if decision.action else ()),
            "replies": [
                answer.model_dump(exclude=_NOT_SHOWN) | {"invalid": read.invalid, "why": read.why}
                for answer, read in zip(answers, readings, strict=False)
            ],
            "failures": [f"{failure.kind}: {failure.message}" for failure in failures],
        }
        failed_steps: list[Object] = []
        for failure in failures:
            if failure.usage:
                failed_steps += [each.model_dump() for each in failure.usage.inner]
        if failed_steps:
            details["failed_steps"] = failed_steps
        if warrior and warrior.notes:
            before = self._notes[player]
            after = warrior.notes_after(before, answers)
            self._notes[player] = after
            was_edited = before not in ("", after)
            details["notes"] = after
            details["notes_diff"] = list(word_diff(before, after)) if was_edited else None
            details["kept_notes"] = before == after
        return details

    def _effects(self, effects: Iterable[Effect]) -> Json:
        return [[e.kind, self._index[e.player], e.at, e.to, e.text] for e in effects]

    def _board(self, drawing: Drawing) -> Json:
        """A board packed for the page. Its territory is None if that is the previous board's."""
        territory = None
        if drawing.territory != self._territory:
            self._territory = drawing.territory
            territory = [[*cell, self._index[owner]] for cell, owner in drawing.territory.items()]
        pieces = drawing.pieces.items()
        return {
            "size": [len(drawing.columns), len(drawing.rows)],
            "text": drawing.text,
            "territory": territory,
            "pieces": [
                [*at, self._index[piece.player], piece.label]
                for at, piece in pieces
                if piece.player in self._index
            ],
            "words": [
                [*at, piece.player] for at, piece in pieces if piece.player not in self._index
            ],
            "marks": [[*cell, mark] for cell, mark in drawing.marks.items()],
        }


def _shows_a_fault(decision: Object) -> bool:
    """Whether the page's data for a decision has an invalid reply, a mistake or a better move."""
    if any(reply["invalid"] for reply in decision.get("replies", ())):
        return True
    return bool(decision.get("mistake") or decision.get("review", {}).get("better"))


def _without_side(name: str) -> str:
    """A name without the letter that a comparison puts before each side's."""
    return name.removeprefix("A: ").removeprefix("B: ")


def _about(player: Entrant) -> Object:
    prompted = as_prompted(player)
    if not prompted:
        return {"model": player.origin, "hears": player.hears}
    keys = "model", "description", "system", "lead_in", "hears"
    return {key: getattr(prompted, key) for key in keys}


class Names:
    """The names that the page shows. In an evaluation the game has only ids, as in `player-1`."""

    def __init__(self, setup: Setup, entrants: Mapping[str, str]) -> None:
        self.by_id: dict[str, str] = {}
        copies: Counter[str] = Counter()
        # Among players with one name, a scored one comes first and so gets no number.
        for player in sorted(setup.players, key=lambda each: each.id not in setup.scored):
            name = entrants.get(player.id, player.name)
            copies[name] += 1
            self.by_id[player.id] = name if copies[name] == 1 else f"{name} ({copies[name]})"
        renamed = [re.escape(player) for player, name in self.by_id.items() if name != player]
        self._ids = re.compile(rf"(?<![\w-])(?:{'|'.join(renamed)})(?![\w-])") if renamed else None

    def put_into(self, sentence: str) -> str:
        """One of the game's sentences, with names in place of ids."""
        if not self._ids:
            return sentence
        return self._ids.sub(lambda found: self.by_id[found[0]], sentence)
