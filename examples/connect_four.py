"""Connect Four. Try it: rwars-agents run --game examples/connect_four.py -w human -w bot:expert"""

from robotwars_agents import Game

COLUMNS, ROWS = 7, 6
# With its rows joined by a bar, the grid is one text. A line's cells are then evenly spaced in it.
STRIDES = 1, COLUMNS + 1, COLUMNS + 2, COLUMNS  # across, down, and along the two diagonals


def lines(grid):
    """Every row, column and diagonal, with bars between them."""
    text = "|".join(grid) + "|"
    return "|".join(text[start::stride] for stride in STRIDES for start in range(stride))


def dropped(grid, column, disc):
    """A new grid, with the disc in the lowest empty cell of that column."""
    x = int(column) - 1
    y = max(y for y in range(ROWS) if grid[y][x] == ".")
    return [*grid[:y], grid[y][:x] + disc + grid[y][x + 1 :], *grid[y + 1 :]]


def open_columns(grid):
    return [str(x + 1) for x in range(COLUMNS) if grid[0][x] == "."]


def winning_columns(grid, disc):
    return [c for c in open_columns(grid) if disc * 4 in lines(dropped(grid, c, disc))]


def promise(grid, disc):
    """Points for each line that is one or two discs short, and for holding the centre."""
    text = lines(grid).replace(disc, "#")
    threes = sum(text.count(line) for line in ("###.", "##.#", "#.##", ".###"))
    twos = sum(text.count(line) for line in ("##..", ".##.", "..##", "#.#.", ".#.#", "#..#"))
    return 4 * threes + twos + 2 * sum(row[COLUMNS // 2] == disc for row in grid)


def greedy(seen, actions, random):
    """Wins if it can, blocks if it must, and otherwise plays anywhere."""
    wins, blocks = (winning_columns(seen["grid"], seen[who]) for who in ("you", "rival"))
    return random.choice(wins or blocks or actions)


def centre(seen, action):
    """Plays the centre"""
    return action == "4"


class ConnectFour(Game):
    name = "connect_four"
    rules = """Connect Four, on a grid of 7 columns and 6 rows. X and O take turns to drop a disc
into a column, where it falls to the lowest empty cell. Four of yours in a line win: across, down
or diagonally. A full grid is a draw. The grid is listed from its top row down, with a dot for an
empty cell. An action is a column's number, from 1 on the left to 7."""
    max_players = 2
    max_steps = COLUMNS * ROWS
    has_secrets = False
    bots = {"greedy": greedy}
    figures = {"centre": centre}

    def start(self, players, seed):
        return {"grid": ["." * COLUMNS] * ROWS, "players": {"X": players[0], "O": players[1]}}

    def to_act(self, state):
        cells = "".join(state["grid"])
        return [state["players"]["X" if cells.count("X") == cells.count("O") else "O"]]

    def observe(self, state, player):
        you, rival = "XO" if state["players"]["X"] == player else "OX"
        return state | {"you": you, "rival": rival}

    def legal_actions(self, observation):
        return open_columns(observation["grid"])

    def step(self, state, actions):
        [(player, column)] = actions.items()
        return state | {"grid": dropped(state["grid"], column, self.observe(state, player)["you"])}

    def ranks(self, state):
        text = lines(state["grid"])
        won = {name: disc * 4 in text for disc, name in state["players"].items()}
        if any(won.values()):
            return {name: 1 if won[name] else 2 for name in won}
        return None if open_columns(state["grid"]) else dict.fromkeys(won, 1)

    def draw_board(self, shown):
        discs = [[shown["players"].get(cell) for cell in row] for row in shown["grid"]]
        return [*discs, [str(x + 1) for x in range(COLUMNS)]]

    def action_for_click(self, observation, column, row):
        return str(column + 1)

    def imagine(self, observation, random):  # Nothing is hidden or random, so only one state fits.
        return {"grid": observation["grid"], "players": observation["players"]}

    def estimate(self, state, player):
        seen = self.observe(state, player)
        lead = promise(seen["grid"], seen["you"]) - promise(seen["grid"], seen["rival"])
        return 0.5 + 0.5 * lead / (15 + abs(lead))
