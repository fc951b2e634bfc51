"""The cap under which a run that stopped at the default one would finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, inf, log10

from robotwars_agents.errors import CapReached, DefaultCapReached, Stop, option
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.prompted import PromptedEntrant, prompted_among

_MARGIN = 1.25  # Later prompts are longer, and later replies may be.


@dataclass
class Progress:
    """What one player has spent on its decisions, and how many are left if every match is long."""

    model: str
    spent: Spend
    decisions: int
    decisions_left: int
    is_cost_known: bool  # of the calls that it has made

    def is_priced(self, pool: ModelPool) -> bool:
        return self.is_cost_known if self.spent.calls else pool.has_price(self.model)


def with_cap_to_finish(stop: Stop, players: Sequence[Progress], pool: ModelPool) -> Stop:
    """The same stop, with a remedy that lets every player make all the decisions that are left."""
    spent = pool.limiter.spent
    if not spent.calls:
        return stop
    calls = 0.0
    cost = 0.0
    for each in players:
        if each.spent.calls:
            basis = each.spent
            decisions = each.decisions
        else:  # A player that has not been called yet is taken to cost what the others have.
            basis = spent
            decisions = spent.calls
        times = _MARGIN * each.decisions_left / max(1, decisions)
        calls += basis.calls * times
        cost += basis.cost * times
    caps: dict[str, float] = {"max_cost": _rounded_up(spent.cost + cost)}
    if not all(each.is_priced(pool) for each in players):  # Then a dollar cap would be refused.
        caps = {"max_cost": inf}
        if pool.limits.max_calls is None:
            caps["max_calls"] = _rounded_up(spent.calls + calls)
    enough = " ".join(option(name, cap) for name, cap in caps.items())
    flags = " ".join(f"--{name.replace('_', '-')} {cap}" for name, cap in caps.items())
    return CapReached(f"{stop} ({enough} is enough to finish, even with long matches)", flags)


def to_finish_match(stop: Stop | None, state: MatchState, pool: ModelPool) -> Stop | None:
    """A match's stop, with a cap that would finish the match if it stopped at the default."""
    if state.outcome or not isinstance(stop, DefaultCapReached):
        return stop
    game = state.game
    tally = state.tally
    playing = {player.id for player in still_playing(state)}
    players = []
    for player in prompted_among(state.setup.players):
        standing = tally.standing(player.id)
        left = min(game.most_decisions() - standing.decisions, game.decisions_to_budget_for())
        progress = Progress(
            player.model,
            spent=tally.bill(player.id).spent,
            decisions=standing.decisions,
            decisions_left=left if player.id in playing else 0,
            is_cost_known=standing.cost_usd is not None,
        )
        players.append(progress)
    return with_cap_to_finish(stop, players, pool)


def still_playing(state: MatchState) -> list[PromptedEntrant]:
    """The players that read prompts and may yet be asked."""
    if state.outcome:
        return []
    players = prompted_among(state.setup.players)
    return [each for each in players if not state.game.decided(state.position, [each.id])]


def _rounded_up(figure: float) -> int:
    """The figure, rounded up to a whole number with at most two significant digits."""
    unit: int = 10 ** max(0, floor(log10(figure)) - 1)
    return ceil(figure / unit) * unit
