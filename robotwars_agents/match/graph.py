"""A match as a LangGraph state graph: one node per warrior, and the engine."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Annotated, Any, TypedDict, cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Overwrite, Send

from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.match.driver import MatchDriver

ENGINE = "engine"

Update = dict[str, Any]


class Move(TypedDict):
    """A warrior's decision, and its memory after that."""

    decision: dict[str, Any]
    memory: Json


def by_player(so_far: dict[str, Any], more: dict[str, Any] | None) -> dict[str, Any]:
    """Gathers what the warriors write during a step. None clears it for the next."""
    return {} if more is None else so_far | more


class MatchState(TypedDict):
    """The graph's state: plain JSON, with no history in it."""

    steps: int
    position: Json
    memories: dict[str, Json]
    moves: Annotated[dict[str, Move], by_player]
    asking: list[str]


class NodeInput(TypedDict):
    """All that a warrior's node is sent."""

    step: int
    observation: Json
    memory: Json


async def decide(driver: MatchDriver, player: str, given: NodeInput) -> Update:
    """The work of a warrior's node. It writes nothing if the run has stopped."""
    made = await driver.decide(player, given["step"], given["observation"], given["memory"])
    if not made:
        return {}
    fields: Update = {name: getattr(made[0], name) for name in Decision.__match_args__}
    return {"moves": {player: Move(decision=fields, memory=made[1])}}


async def advance(driver: MatchDriver, state: MatchState) -> Update:
    """Steps the game if every move is in, and says whom to ask next."""
    position, moves, step = state["position"], state["moves"], state["steps"] + 1
    players, update = driver.game.to_act(position), Update()
    if moves and len(moves) == len(players):  # Else the match is new, or stopped in mid-step.
        decisions = {player: Decision(**moves[player]["decision"]) for player in players}
        if (position := driver.settle(step, position, decisions)) is None:
            return {"asking": []}
        memories = state["memories"] | {player: move["memory"] for player, move in moves.items()}
        update = {"steps": step, "position": position, "memories": memories, "moves": None}
        players, moves = driver.game.to_act(position), {}
    asking = [player for player in players if player not in moves]
    return update | {"asking": asking if driver.goes_on(position, asking) else []}


def node_input(game: AnyGame, state: MatchState, player: str) -> NodeInput:
    """A player's own observation and memory."""
    observation = game.observe(state["position"], player)
    return NodeInput(
        step=state["steps"] + 1, observation=observation, memory=state["memories"].get(player)
    )


def add_nodes(
    graph: StateGraph[Any, None, Any, Any],
    nodes: dict[str, str],
    warrior: Callable[[str], Any],
    engine: Any,
    **options: Any,
) -> None:
    """Adds the engine and the warriors, with an edge from each warrior to the engine."""
    graph.add_node(ENGINE, engine, input_schema=graph.state_schema, **options)
    for player, node in nodes.items():
        graph.add_node(node, warrior(player), input_schema=NodeInput)
        # One edge per warrior: a joint edge waits for every node, and dead warriors never run.
        graph.add_edge(node, ENGINE)


def build_graph(
    driver: MatchDriver, players: Sequence[str], instant: Collection[str] = ()
) -> CompiledStateGraph[MatchState]:
    """A match's graph. `instant` players get no node, which would cost more than their turn."""
    graph, nodes = StateGraph(MatchState), node_names([p for p in players if p not in instant])

    async def engine(state: MatchState) -> Command[str]:
        state = await _advance_with(driver, state, instant)
        while state["asking"] and nodes.keys().isdisjoint(state["asking"]):
            await asyncio.sleep(0)  # Lets the event loop handle Ctrl-C and other matches.
            state = await _advance_with(driver, state, instant)
        asked = (player for player in state["asking"] if player in nodes)
        return Command(
            update={**state, "moves": Overwrite(state["moves"])},
            goto=[Send(nodes[player], node_input(driver.game, state, player)) for player in asked],
        )

    drawn = (*nodes.values(), END)
    add_nodes(
        graph, nodes, lambda player: partial(decide, driver, player), engine, destinations=drawn
    )
    graph.add_edge(START, ENGINE)
    # No checkpointer, not even a host's: the record is this graph's storage.
    return graph.compile(checkpointer=False, name=driver.game.name)


async def _advance_with(
    driver: MatchDriver, state: MatchState, instant: Collection[str]
) -> MatchState:
    """The next state, with the moves of those `instant` players who are asked already in it."""
    state = cast(MatchState, {**state, **await advance(driver, state)})
    state["moves"] = dict(state["moves"] or {})
    for player in state["asking"]:
        if player in instant:
            made = await decide(driver, player, node_input(driver.game, state, player))
            state["moves"] |= made.get("moves", {})
    return state


def node_names(players: Sequence[str]) -> dict[str, str]:
    """Each player's id, changed only where LangGraph would refuse it."""
    names: dict[str, str] = {}
    for player in players:
        name = player.replace(":", "_").replace("|", "_")
        while name == ENGINE or name in names.values() or name[:2] == name[-2:] == "__":
            name += "~"
        names[player] = name
    return names
