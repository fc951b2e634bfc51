"""A match's record as the frames that the page plays. It can follow a record that is growing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from robotwars_agents.analysis.review import Reviewer
from robotwars_agents.games.drawing import Cell, Drawing
from robotwars_agents.games.protocol import Json
from robotwars_agents.match.record import GrowingRecord
from robotwars_agents.match.replay import Replay, Replayed
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.views.board import player_styles
from robotwars_agents.views.commentary import read_commentary

Object = dict[str, Any]

_NOT_SHOWN = {"type", "step", "player", "reminders"}  # of a reply


class Frames:
    """A match's frames. With `people`, they hold only what those players may know."""

    def __init__(self, folder: Path, people: tuple[str, ...] = ()) -> None:
        self._folder, self._people = folder, people
        self._replay = Replay(GrowingRecord(folder))
        self.game, self._setup = self._replay.game, self._replay.setup
        self._is_blind = bool(people) and not self.game.is_open
        self._index = {player.id: index for index, player in enumerate(self._setup.players)}
        self._territory: dict[Cell, str] | None = None
        self._frames: list[Object] = []
        self._writers = {p.id: p for p in self._setup.players if p.kind == "warrior" and p.notes}
        self._notes = dict.fromkeys(self._writers, "")
        self._position, self._reviewer = self._replay.position, Reviewer(self._setup, self.game)
        self._add_frame(None)

    @property
    def is_over(self) -> bool:
        return self._replay.outcome is not None

    def catch_up(self) -> None:
        for step in self._replay:
            self._add_frame(step)

    def since(self, frame: int) -> Object:
        self.catch_up()
        return {
            "kind": "match",
            "is_whole": not self._people,
            "header": None if frame else self._header(),
            "frames": self._frames[frame:],
            "commentary": [] if self._is_blind else read_commentary(self._folder),
            **self._status(),
        }

    def _header(self) -> Object:
        drawing, players = self.game.draw(self._setup.start, []), self._setup.players
        symbols = player_styles(self.game, list(self._index))
        gauge = drawing.panel.get(players[0].id)
        return {
            "title": self.game.title,
            "seed": None if self._people else str(self._setup.seed),  # too long for a JS number
            "columns": drawing.columns,
            "rows": drawing.rows,
            "regions": [[*cell, name] for cell, name in drawing.regions.items()],
            "unit": gauge and gauge.unit,
            "full": gauge and gauge.full,
            "players": [
                {"id": player.id, "name": player.id, "symbol": symbols[player.id].symbol}
                | ({"is_yours": player.id in self._people} if self._people else _about(player))
                for player in players
            ],
        }

    def _status(self) -> Object:
        outcome, result = self._replay.outcome, self._replay.result()
        state = "finished" if outcome else "stopped" if self._replay.stop_reason else "playing"
        if self._people:
            return {"state": state, "summary": None, "standings": None}
        summary = outcome.summary if outcome else result.reason if state == "stopped" else None
        standings = [vars(result.players[player]) for player in self._index]
        return {"state": state, "summary": summary, "standings": standings}

    def _add_frame(self, step: Replayed | None) -> None:
        game, before, after = self.game, self._position, self._replay.position
        self._position = after
        events = step.line.events if step else []
        told = list(filter(None, map(game.narrate, [] if self._is_blind else events)))
        if not self._is_blind:
            drawing = game.draw(after, events)
        elif self._people[0] in game.to_act(after) and not self.is_over:
            drawing, events = game.draw_observation(game.observe(after, self._people[0])), []
        elif step and (seen := step.observations.get(me := self._people[0])):
            drawing, events = game.draw_observation(seen), []
            if (gauge := game.draw(after, []).panel.get(me)) and gauge.value is None:
                told = ["You are out. The match goes on."]
                drawing = replace(drawing, pieces={}, panel={me: gauge})
        else:
            return
        # Boards are packed in the order in which the page unpacks them.
        decisions = self._decisions(step) if step else []
        gauges = [drawing.panel.get(player) for player in self._index]
        self._frames.append(
            {
                "turn": step.line.turn if step else 0,
                "decisions": decisions,
                "board": self._board(drawing),
                "panel": [gauge and [gauge.value, gauge.note] for gauge in gauges],
                "effects": [
                    [effect.kind, self._index[effect.player], effect.at, effect.to, effect.text]
                    for effect in game.effects(before, events)
                ],
                "told": told,
            }
        )

    def _decisions(self, step: Replayed) -> list[Object]:
        decisions, mistakes = [], self._reviewer.add(step)
        for player, decision in step.line.decisions.items():
            made: Object = {"player": self._index[player], "action": str(decision)}
            if not self._people or player in self._people:
                made |= {
                    "why": decision.why,
                    "is_scripted": bool(self._setup.scripted(step.line.step, player)),
                    "mistake": mistakes.get(player),
                    "knew": self._board(self.game.draw_observation(step.observations[player])),
                    "replies": [
                        reply.model_dump(exclude=_NOT_SHOWN) for reply in step.answers[player]
                    ],
                    "failures": [
                        f"{f.kind}: {f.message}" for f in step.failures if f.player == player
                    ],
                }
                if writer := self._writers.get(player):
                    notes = writer.notes_after(self._notes[player], step.answers[player])
                    made["notes"] = self._notes[player] = notes
            elif self._is_blind:
                continue
            decisions.append(made | {"is_bad": not decision.action or bool(made.get("mistake"))})
        return decisions

    def _board(self, drawing: Drawing) -> Json:
        """Its territory is None when it is that of the board packed last."""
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


def _about(player: Entrant) -> Object:
    if player.kind != "warrior":
        return {"name": player.name, "model": player.origin}
    facts = {"model", "description", "system", "lead_in"}
    return {"name": player.name} | player.model_dump(include=facts)
