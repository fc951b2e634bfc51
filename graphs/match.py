"""The plain match: the shipped roster, on the embedded model unless RWARS_MODEL names another.

python graphs/match.py
"""

from robotwars_agents import match_graph

graph = match_graph(max_turns=20)

if __name__ == "__main__":
    for mode, event in graph.stream({"seed": 7}, stream_mode=["custom", "values"]):
        if mode == "custom" and event["type"] == "decision":
            print(f"Turn {event['turn']}: {event['player']} {event['action'] or 'fumbles'}")
        elif mode == "values" and (result := event.get("result")):
            print(result["reason"] or f"Winner: {result['winner'] or 'nobody'}")
