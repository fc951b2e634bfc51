"""Many matches: who plays whom, running them, and what their records say."""
