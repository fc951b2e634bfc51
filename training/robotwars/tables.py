"""Draws the settings and the rivals of the matches that the expert learns from."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.games.robotwars.bots import BOTS
from robotwars_agents.games.robotwars.expert.limits import LIVES, MOST_PLAYERS, SIDES
from robotwars_agents.games.robotwars.state import Settings

HARD = load_suite("hard")
HARD_SETTINGS = Settings(**HARD.settings)
SIMPLE_BOTS = [name for name, bot in BOTS.items() if bot.is_default]
HARD_BOTS = [name for name, bot in BOTS.items() if not bot.is_default]
# Rivals that are networks: the learner, the same with a liking for some tactics, and a member of
# the league, which is the champion or a policy that was trained to beat an earlier expert.
ITSELF, QUIRKY, MEMBER = "itself", "quirky", "member"
STYLES = [*BOTS, ITSELF, QUIRKY, MEMBER]

_WEIGHTED_SIMPLE_BOTS = [*SIMPLE_BOTS, "hunter", "hunter", "hunter", "ghost", "sniper"]
_LIMITS = 5, 10, 10, 20, 20, 30, 40, 60, 60, 100, 150, 300, 500


class Table(NamedTuple):
    """One match to play. Each rival is one of `STYLES`."""

    settings: Settings
    rivals: list[str]


Draw = Callable[[Random], Table]


def hard_suite(random: Random) -> Table:
    """One of `hard`'s line-ups."""
    return Table(HARD_SETTINGS, random.choice(HARD.opponents))


def hard_crowd(random: Random) -> Table:
    """One of its crowds, where luck is hardest to measure."""
    return Table(HARD_SETTINGS, random.choice([each for each in HARD.opponents if len(each) > 1]))


def hard_league(random: Random) -> Table:
    """`hard`'s settings and sizes of table, against the league and the simple bots."""
    rivals = len(random.choice(HARD.opponents))
    styles = [ITSELF, QUIRKY, MEMBER, random.choice(_WEIGHTED_SIMPLE_BOTS)]
    return Table(HARD_SETTINGS, random.choices(styles, [2, 1, 5, 3], k=rivals))


def hard_members(random: Random) -> Table:
    """`hard`'s sizes of table, with members of the league in place of its bots."""
    return Table(HARD_SETTINGS, [MEMBER] * len(random.choice(HARD.opponents)))


def hard_duel(random: Random) -> Table:
    """One member of the league. The expert's faults show in a duel, and hardly in a crowd."""
    return Table(HARD_SETTINGS, [MEMBER])


def any_table(random: Random) -> Table:
    """Anywhere within the expert's limits, with more small boards than large."""
    width = min(random.choice(SIDES), random.choice([*SIDES, SIDES[-1]]))
    height = width if random.random() < 0.8 else random.choice(SIDES)
    life = random.choice([5, 10, 20, 100, random.randint(5, 30), random.choice(LIVES)])
    settings = Settings(width=width, height=height, life=life, max_turns=random.choice(_LIMITS))
    players = random.choice([2, 2, 2, 3, 4, 5, random.randint(2, MOST_PLAYERS)])
    if random.random() < 0.5:
        return Table(settings, [_any_style(random)] * (players - 1))
    return Table(settings, [_any_style(random) for _ in range(players - 1)])


def default_duel(random: Random) -> Table:
    """The default board and life, as in the suites `standard` and `tournament`."""
    settings = Settings(max_turns=random.choice([150, 150, 500]))
    return Table(settings, [_any_style(random)])


def default_sniper(random: Random) -> Table:
    """Without this, it learns to hide on a large board while a sniper shells that at random."""
    return Table(Settings(max_turns=random.choice([150, 500])), ["sniper"])


def default_crowd(random: Random) -> Table:
    """The default settings, with five players."""
    return Table(Settings(), [random.choice(_WEIGHTED_SIMPLE_BOTS)] * 4)


def _any_style(random: Random) -> str:
    kind = random.random()
    if kind < 0.55:
        return random.choice(_WEIGHTED_SIMPLE_BOTS)
    if kind < 0.8:
        return random.choice(HARD_BOTS)
    return random.choice([ITSELF, QUIRKY, MEMBER])
