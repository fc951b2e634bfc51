"""A match as a part of someone else's program: a graph in their graph, a tool for their agent."""
