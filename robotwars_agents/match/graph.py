"""A match as a LangGraph state graph: one node per warrior, and the engine."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Protocol, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from robotwars_agents.games.protocol import AnyGame, Decision, Json

ENGINE = "engine"


class Table(Protocol):
    """What the nodes play at. Neither method raises for a stop: it gives None instead."""

    @property
    def game(self) -> AnyGame: ...

    def opens(self, position: Json, players: Sequence[str]) -> bool:
        """Whether the match goes on, so that these players may now be asked."""

    async def decide(
        self, player: str, step: int, observation: Json, memory: Json
    ) -> tuple[Decision, Json] | None: ...

    def settle(self, step: int, position: Json, decisions: dict[str, Decision]) -> Json | None: ...


class Move(TypedDict):
    player: str
    decision: dict[str, Any]
    memory: Json


def _collect(moves: list[Move], more: list[Move] | None) -> list[Move]:
    return [] if more is None else moves + more


class MatchState(TypedDict):
    """Plain JSON, with no history in it."""

    steps: int
    position: Json
    memories: dict[str, Json]
    moves: Annotated[list[Move], _collect]


class Seat(TypedDict):
    """All that a warrior's node is sent."""

    step: int
    observation: Json
    memory: Json


def build_graph(table: Table, players: Sequence[str]) -> CompiledStateGraph[MatchState]:
    game, nodes = table.game, node_names(players)

    def warrior(player: str) -> Callable[[Seat], Awaitable[dict[str, object]]]:
        async def decide(seat: Seat) -> dict[str, object]:
            made = await table.decide(player, seat["step"], seat["observation"], seat["memory"])
            if made is None:
                return {}
            return {"moves": [Move(player=player, decision=asdict(made[0]), memory=made[1])]}

        return decide

    async def engine(state: MatchState) -> dict[str, object]:
        moves, step = {move["player"]: move for move in state["moves"]}, state["steps"] + 1
        players = game.to_act(state["position"])
        if not moves or len(moves) < len(players):  # Just begun, or stopped in mid-step.
            return {"moves": None}
        decisions = {player: Decision(**moves[player]["decision"]) for player in players}
        position = table.settle(step, state["position"], decisions)
        if position is None:
            return {"moves": None}
        memories = state["memories"] | {player: move["memory"] for player, move in moves.items()}
        return {"steps": step, "position": position, "memories": memories, "moves": None}

    async def fan_out(state: MatchState) -> list[Send] | str:
        position, memories, step = state["position"], state["memories"], state["steps"] + 1
        if not table.opens(position, players := game.to_act(position)):
            return END
        return [
            Send(
                nodes[player],
                Seat(
                    step=step,
                    observation=game.observe(position, player),
                    memory=memories.get(player),
                ),
            )
            for player in players
        ]

    graph = StateGraph(MatchState)
    graph.add_node(ENGINE, engine)
    graph.add_edge(START, ENGINE)
    for player, node in nodes.items():
        graph.add_node(node, warrior(player), input_schema=Seat)  # type: ignore[arg-type]
        graph.add_edge(node, ENGINE)  # A joint edge would wait for the dead.
    graph.add_conditional_edges(ENGINE, fan_out, [*nodes.values(), END])
    # No checkpointer, not even a host's: the record is this graph's storage.
    return graph.compile(checkpointer=False, name=game.name)


def node_names(players: Sequence[str]) -> dict[str, str]:
    """Each player's id, changed only where LangGraph would refuse it."""
    names: dict[str, str] = {}
    for player in players:
        name = player.replace(":", "_").replace("|", "_")
        while name == ENGINE or name in names.values() or name[:2] == name[-2:] == "__":
            name += "~"
        names[player] = name
    return names
