"""Chess on python-chess, with Stockfish as its expert.

It needs `pip install chess`, and Stockfish, as from `apt install stockfish`. Try it:
rwars-agents eval ladder --game examples/chess_game.py -w model:PROVIDER/MODEL
"""

import os
import shutil

import chess
import chess.engine
from pydantic import BaseModel, Field

from robotwars_agents import Game

# Debian puts it in /usr/games, which is not on every PATH.
STOCKFISH = shutil.which("stockfish", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/games")
MOST_MOVES = 300  # of each side


def board_after(moves):
    board = chess.Board()
    for move in moves:
        board.push_san(move)
    return board


def chances(score):
    """Only a mate gets exactly 0 or 1, which say that the result is proved.

    A slower mate is worth a little less, or the expert would have no reason to finish.
    """
    if score.is_mate():
        return 1 - (score.mate() - 1) / 5000 if score.mate() > 0 else 0
    return min(0.99, max(0.01, score.wdl(model="lichess").expectation()))


class Chess(Game):
    name = "chess"
    rules = f"""Chess. You are shown the position in FEN, and the moves so far. An action is a move
in standard algebraic notation, such as Nf3. It is a draw after {MOST_MOVES} moves each, after fifty
with no capture and no pawn's move, or once a position has occurred three times."""

    max_players = 2
    max_steps = 2 * MOST_MOVES
    has_secrets = False
    aliases = {"0-0": "O-O", "0-0-0": "O-O-O"}

    class Settings(BaseModel):
        # A limit on time would give other values on another machine.
        depth: int = Field(default=10, ge=1, le=30)

    def start(self, players, seed):
        return {"players": players, "moves": [], "fen": chess.STARTING_FEN}

    def to_act(self, state):
        return [state["players"][len(state["moves"]) % 2]]

    def observe(self, state, player):
        return state | {"you": ["white", "black"][state["players"].index(player)]}

    def legal_actions(self, observation):
        board = chess.Board(observation["fen"])
        return sorted(board.san(move) for move in board.legal_moves)

    def step(self, state, actions):
        [move] = actions.values()
        board = chess.Board(state["fen"])
        board.push_san(move)
        return state | {"moves": [*state["moves"], move], "fen": board.fen()}

    def ranks(self, state):
        board = board_after(state["moves"])
        if board.is_checkmate():
            return {name: 2 if [name] == self.to_act(state) else 1 for name in state["players"]}
        is_drawn = board.is_game_over() or board.is_repetition() or board.is_fifty_moves()
        if is_drawn or len(state["moves"]) == self.max_steps:
            return dict.fromkeys(state["players"], 1)
        return None

    def draw_board(self, shown):
        rows = chess.Board(shown["fen"]).unicode(empty_square=".").splitlines()
        return [[None if cell == "." else cell for cell in row.split()] for row in rows]

    def move_values(self, observation):
        if not STOCKFISH:
            raise FileNotFoundError("Stockfish is not installed")
        board = board_after(observation["moves"])
        limit = chess.engine.Limit(depth=self.settings.depth)
        # A new engine each time remembers nothing, so a position always gets the same values.
        with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as engine:
            lines = engine.analyse(board, limit, multipv=board.legal_moves.count())
        return {board.san(line["pv"][0]): chances(line["score"].relative) for line in lines}
