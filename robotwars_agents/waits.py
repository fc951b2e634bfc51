"""How long the program waits, and how much it works while a user waits. Tests shorten these."""

from dataclasses import dataclass


@dataclass(slots=True)
class Waits:
    """The times are in seconds. What a user may choose is in `Limits` instead."""

    first_back_off: float = 0.25  # before a failed call is tried again; it then doubles
    longest_pause: float = 8  # between the calls to a model that keeps failing
    noticeable_retries: float = 5  # Retries that take longer than this are warned of.
    slow_cut: float = 1  # A connection that is cut after this may have had a model at work.
    long_call: float = 5  # A call that has been out for this long is noted in the record.
    suspension: float = 1  # A deadline that is seen this late was missed by a suspended process.
    after_ctrl_c: float = 5  # for the replies that are under way
    before_a_progress_line: float = 10  # in a log
    for_the_page: float = 3  # to fetch a match's ending before the server goes
    for_the_announcer: float = 20  # to finish once the match has
    silent_announcer: float = 60  # A comment that takes longer is reported as overdue.
    luck_worth_a_process: float = 0.1  # A run measures luck in its own process for this long.

    # A bot can play a hundred matches in the time that one takes to review. So a run reviews its
    # matches only until they hold this many of its decisions. A model's are always reviewed.
    bot_decisions_reviewed: int = 300
    # Trials of advice are measured in steps of the game, and these are for one entrant.
    trial_steps_for_a_decision: int = 200  # A copy of few decisions is too rough to be worth more.
    most_trial_steps: int = 100_000
    quick_trial_steps: int = 15_000  # in a run, for an entrant whose decisions are fast
    fast_decision: float = 1
    trial_steps_worth_a_process: int = 8000  # Fewer take no longer than starting one.


WAITS = Waits()
