"""Intervals for a mean score over a fixed number of matches."""

Interval = tuple[float, float]


def score_interval(total: float, matches: float, level: float = 0.95) -> Interval:
    """Clopper and Pearson's interval, with draws as fractions of a win.

    Wins and losses are the most variable scores there can be, so it errs on the wide side for any
    others. Unlike a normal interval, it keeps its coverage for few matches and for a clean sweep.
    """
    from scipy.special import betaincinv  # It takes a second to import.

    tail, lost = (1 - level) / 2, matches - total
    low = betaincinv(total, lost + 1, tail) if total > 0 else 0
    high = betaincinv(total + 1, lost, 1 - tail) if lost > 0 else 1
    return float(low), float(high)


def rank_range(mine: Interval, others: list[Interval]) -> tuple[int, int]:
    """The best and worst rank that these intervals leave open."""
    surely_above = sum(other[0] > mine[1] for other in others)
    maybe_above = sum(other[1] >= mine[0] for other in others)
    return 1 + surely_above, 1 + maybe_above
