"""The course of a game: applies one choice, then every forced choice that follows."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from sys import intern

from robotwars_agents.games.rockwar import abilities, combat, upkeep
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import (
    ELEMENTS,
    OTHER,
    SIDES,
    Contingent,
    Side,
    State,
    Strike,
)


def blank(rules: Settings, players: dict[Side, str]) -> State:
    """The state before any piece is placed."""
    return State(
        players=players,
        phase="place",
        turn=0,
        board={},
        sideboards={side: list(rules.supply) for side in SIDES},
        contingents=[],
        current=0,
        pools=dict.fromkeys(ELEMENTS, 0),
        cast=[],
        strikes=[],
        unanswered=[],
        winner=None,
        ending=None,
        legal=[],
        recent=[],
        problems={},
    )


def legal(position: Position) -> list[str]:
    """Every choice in the phase that the position is in."""
    choices: Iterable[str] = ()
    match position.state["phase"]:
        case "act":
            actions = _actions(position, position.acting, allies=True)
            actions.append("PASS")
            actions.sort()
            return actions
        case "react":
            choices = "PASS", *abilities.options(position, OTHER[position.mover], position.board)
        case "retreat":
            choices = combat.answers(position)
        case "place":
            choices = [f"PLACE {cell}" for cell in position.map.cells if cell not in position.board]
        case "lead":
            groups = position.groups("A")
            picked = position.state["contingents"]
            choices = [f"LEAD {group['zone'][0]}" for group in groups if group not in picked]
    return sorted(set(choices))


def choose(position: Position, choice: str) -> None:
    """Applies a choice and the forced ones that follow, and lists the next legal choices."""
    advance(position, choice)
    position.state["legal"] = legal(position)
    position.state["levels"] = position.all_levels()


def advance(position: Position, choice: str) -> None:
    """Applies a choice and the forced ones that follow.

    Unlike `choose`, it does not list the next choices, which a search needs for few positions.
    """
    apply(position, choice)
    while forced := _forced_choice(position):
        if forced == "PASS":  # Having nothing to do is not worth an event.
            _pass(position)
        else:
            apply(position, forced)


def apply(position: Position, choice: str) -> None:
    """Applies one legal choice, without the forced ones that may follow."""
    verb, words = _split(choice)
    match verb:
        case "MOVE":
            upkeep.move(position, int(words[0]), words[1], words[2])
            _after_action(position)
        case "PLACE":
            _place(position, words[0])
        case "LEAD":
            _lead(position, words[0])
        case "PASS":
            position.tell("passed", position.chooser)
            _pass(position)
        case "ATTACK":
            combat.declare(position, _strikes(words))
            position.state["phase"] = "retreat"
        case "STAND" | "RETREAT":
            pieces = map(int, words[::2])
            destinations = words[1::2]
            combat.answer(position, list(zip(pieces, destinations, strict=True)))
            if not position.state["unanswered"]:
                combat.resolve(position)
                _after_action(position)
        case _:
            _spawn_evolve_or_cast(position, position.chooser, verb, words)
            _after_action(position)


def end(position: Position, winner: Side | None, ending: str) -> None:
    """Ends the game."""
    position.state.update({"phase": "over", "winner": winner, "ending": ending, "legal": []})


@lru_cache(maxsize=4096)
def _split(choice: str) -> tuple[str, tuple[str, ...]]:
    # Interning makes its cells the geometry's own strings, which are quicker to look up.
    verb, *words = map(intern, choice.split())
    return verb, tuple(words)


def _strikes(words: Sequence[str]) -> list[Strike]:
    """The one or two strikes that the words after ATTACK spell."""
    spelled = [words[:3], words[4:]] if "AND" in words else [words]
    return [
        Strike(piece=int(piece), origin=origin, target=target) for piece, origin, target in spelled
    ]


def _forced_choice(position: Position) -> str | None:
    """The only legal choice, or None if there are several or none."""
    phase = position.state["phase"]
    if phase == "react":
        if not position.control:
            return "PASS"
        casts = abilities.options(position, OTHER[position.mover], position.board)
        return None if any(casts) else "PASS"
    if phase == "act":
        acting = position.acting
        if upkeep.can_step(position, acting) or _actions(position, acting, allies=True):
            return None
        return "PASS"
    choices = legal(position)
    return choices[0] if len(choices) == 1 else None


def _spawn_evolve_or_cast(position: Position, side: Side, verb: str, words: Sequence[str]) -> None:
    if verb == "SPAWN":
        upkeep.spawn(position, words[0])
    elif verb == "EVOLVE":
        upkeep.evolve(position, words[0])
    else:
        if side == position.mover:
            position.revise(position.state["current"])["actions"] += 1
        element, fuel, source, *aim = words
        abilities.cast(position, side, element, int(fuel), source, aim)


def _actions(position: Position, contingent: Contingent, *, allies: bool) -> list[str]:
    """A contingent's actions. Each kind is looked for only if something could pay for it."""
    allowance = position.allowance(contingent)
    pools = position.state["pools"]
    choices = []
    if allowance or any(pools.values()):
        choices = upkeep.options(position, contingent, allowance)
        fire = allowance + pools["fire"]
        if fire >= position.rules.smallest_attacker:
            choices += combat.options(position, contingent, fire, allies=allies)
    if contingent["actions"] < position.cap and position.control:
        choices += set(abilities.options(position, position.mover, contingent["zone"]))
    return choices


def _can_act(position: Position, groups: list[Contingent]) -> bool:
    for group in groups:
        if upkeep.can_step(position, group):
            return True
    return any(_actions(position, group, allies=False) for group in groups)


def _after_action(position: Position) -> None:
    """Lets the other side react, unless the action has ended the game."""
    position.state["phase"] = "react"
    owner = None
    for stack in position.board.values():
        if owner and stack[0] != owner:
            break  # Both sides have pieces.
        owner = stack[0]
    else:  # At most one side is left.
        end(position, owner, "wipeout" if owner else "double-wipeout")
        return
    if len(position.control) < position.rules.obelisks_to_win:
        return
    held = [position.obelisks(side) for side in SIDES]
    # Only a goal of one or two can be met by both sides, and then they play on until one leads.
    winner = _leader(held)
    if winner and max(held) >= position.rules.obelisks_to_win:
        end(position, winner, "obelisks")


def _pass(position: Position) -> None:
    state = position.state
    if state["phase"] == "react":
        state["phase"] = "act"
    elif state["current"] + 1 < len(state["contingents"]):
        state["current"] += 1
    else:
        _next_turn(position)


def _place(position: Position, cell: str) -> None:
    side = position.chooser
    position.deploy(side, 1, cell)
    position.tell("placed", side, at=cell)
    if len(position.board) == 2 * position.rules.setup_scouts:
        _next_turn(position)


def _lead(position: Position, cell: str) -> None:
    state = position.state
    picked = state["contingents"]
    state["contingents"] = [
        group for group in position.groups("A") if group in picked or group["zone"][0] == cell
    ]
    position.tell("led", "A", at=cell)
    if len(state["contingents"]) == position.rules.first_turn_contingents:
        state["phase"] = "act"


def _next_turn(position: Position) -> None:
    state = position.state
    rules = position.rules
    position.set_turn(state["turn"] + 1)
    state["phase"] = "act"
    state["current"] = 0
    if state["cast"]:  # An empty list is shared, so that a run of states takes less memory.
        state["cast"] = []
    if state["turn"] > rules.max_turns:
        _end_at_limit(position)
        return
    side = position.mover
    groups = state["contingents"] = position.groups(side)
    state["pools"] = position.levels(side)
    if not _can_act(position, groups):
        end(position, OTHER[side], "stuck")
    elif state["turn"] == 1 and len(groups) > rules.first_turn_contingents:
        state.update({"phase": "lead", "contingents": []})


def _end_at_limit(position: Position) -> None:
    if position.rules.tiebreak:
        tiebreaks = {"limit-strength": position.strength, "limit-obelisks": position.obelisks}
        for ending, measure in tiebreaks.items():
            if winner := _leader([measure(side) for side in SIDES]):
                end(position, winner, ending)
                return
    end(position, None, "limit-draw")


def _leader(amounts: list[int]) -> Side | None:
    """The side with the larger amount, or None if they are level."""
    of_a, of_b = amounts
    if of_a == of_b:
        return None
    return "A" if of_a > of_b else "B"
