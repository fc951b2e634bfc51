"""The garbage collector's settings, for a process that is ours alone."""

import gc


def collect_less() -> None:
    gc.freeze()  # Sweeping all that LiteLLM imported would stall the calls in flight.
    gc.set_threshold(20_000)  # Most of what a call allocates lives until its reply.
