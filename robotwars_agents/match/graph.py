"""A match as a LangGraph state graph: one node per warrior, and the engine."""

from collections.abc import Awaitable, Callable, Container, Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any, NotRequired, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send

from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.talk import Speech
from robotwars_agents.match.driver import MatchDriver, Move
from robotwars_agents.match.state import MatchState

ENGINE = "engine"

Update = dict[str, Any]


class StoredMove(TypedDict):
    """A Move as JSON."""

    decision: dict[str, Any]
    memory: Json
    said: NotRequired[list[dict[str, Any]]]


def by_player(so_far: dict[str, Any], more: dict[str, Any] | None) -> dict[str, Any]:
    """Gathers what the warriors write during a step. None clears it for the next."""
    return {} if more is None else so_far | more


class GraphState(TypedDict):
    """The graph's state: plain JSON, with no history in it."""

    steps: int
    position: Json
    memories: dict[str, Json]
    inboxes: dict[str, Json]  # an Inbox for each player that has one
    moves: Annotated[dict[str, StoredMove], by_player]
    asking: list[str]


class NodeInput(TypedDict):
    """All that a warrior's node is sent."""

    step: int
    observation: Json
    memory: Json
    heard: Json  # its Inbox, or None


def graph_state(match: MatchState, memories: dict[str, Json]) -> GraphState:
    """The state of a match in which nobody has been asked for the next step."""
    return GraphState(
        steps=match.steps,
        position=match.position,
        memories=memories,
        inboxes=match.conversation.inboxes,
        moves={},
        asking=[],
    )


async def decide(driver: MatchDriver, player: str, given: NodeInput) -> Update:
    """The work of a warrior's node. It writes nothing if the run has stopped."""
    move = await driver.decide(
        player, given["step"], given["observation"], given["memory"], given["heard"]
    )
    if not move:
        return {}
    decision: Update = {name: getattr(move.decision, name) for name in Decision.__match_args__}
    stored = StoredMove(decision=decision, memory=move.memory)
    if move.said:
        stored["said"] = list(map(asdict, move.said))
    return {"moves": {player: stored}}


def _restored_move(stored: StoredMove) -> Move:
    said = [Speech(**fields) for fields in stored.get("said", [])]
    return Move(Decision(**stored["decision"]), stored["memory"], said)


async def advance(driver: MatchDriver, state: GraphState, with_nodes: Container[str]) -> Update:
    """The work of the engine's node. It steps once every move is in, and says whom to ask next."""
    match = driver.match
    memories = dict(state["memories"])
    moves = {player: _restored_move(stored) for player, stored in state["moves"].items()}
    update: Update = {"asking": await driver.advance(moves, memories, with_nodes)}
    if match.steps == state["steps"]:
        return update
    return update | {
        "steps": match.steps,
        "position": match.position,
        "memories": memories,
        "inboxes": match.conversation.inboxes,
        "moves": None,
    }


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


def build_graph(driver: MatchDriver, players: Sequence[str]) -> CompiledStateGraph[GraphState]:
    """A match's graph, with a node for each of these players. The engine asks any others."""
    graph = StateGraph(GraphState)
    nodes = node_names(players)
    match = driver.match

    def warrior(player: str) -> Callable[[NodeInput], Awaitable[Update]]:
        return partial(decide, driver, player)

    async def engine(state: GraphState) -> Command[str]:
        update = await advance(driver, state, nodes)
        memories = update.get("memories", state["memories"])
        sends = []
        for player in update["asking"]:
            given = NodeInput(
                step=match.steps + 1,
                observation=match.observe(player),
                memory=memories.get(player),
                heard=match.conversation.inboxes.get(player),
            )
            sends.append(Send(nodes[player], given))
        return Command(update=update, goto=sends)

    # LangGraph uses the destinations only to draw the graph.
    add_nodes(graph, nodes, warrior, engine, destinations=(*nodes.values(), END))
    graph.add_edge(START, ENGINE)
    # No checkpointer, not even a host's: the record is this graph's storage.
    return graph.compile(checkpointer=False, name=match.game.name)


def node_names(players: Sequence[str]) -> dict[str, str]:
    """Each player's id, changed only where LangGraph would refuse it."""
    names: dict[str, str] = {}
    for player in players:
        name = player.replace(":", "_").replace("|", "_")
        while _is_reserved(name) or name in names.values():
            name += "~"
        names[player] = name
    return names


def _is_reserved(name: str) -> bool:
    return name == ENGINE or (name.startswith("__") and name.endswith("__"))
