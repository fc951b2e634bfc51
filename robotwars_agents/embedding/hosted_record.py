"""The record that a hosted match leaves, if its graph was asked to keep them."""

from contextlib import ExitStack, suppress
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.match.lines import Resumed, Setup
from robotwars_agents.match.plan import new_setup
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay

NOT_RECORDED = (
    "There is no record, since this run went on from another point than its record's end."
)


def continued_record(
    records: Path, setup: Setup, step: int | None, held: ExitStack
) -> FileRecord | None:
    """Opens the match's record until `held` closes. `step` is the next one, or None in a new match.

    A fork gets None: it has other players, or would repeat steps that the record already has.
    """
    record = FileRecord(records / setup.id)
    if step is None:
        held.enter_context(record.writing())
        start = new_setup(setup, setup.load_game(), setup.players, setup.seed)
        record.write(start.model_copy(update={"id": setup.id}))
        return record
    with suppress(BadRecord, InputError), ExitStack() as trying:
        if record.exists():
            trying.enter_context(record.writing())
            replay = Replay(record).to_end()
            is_same = setup.is_same_match(replay.setup, objects=False)
            if is_same and replay.steps + 1 == step and not replay.outcome:
                record.write(Resumed(limits=setup.limits, models_file=setup.models_file))
                held.push(trying.pop_all())
                return record
    return None
