"""One call of ours: its route, its attempt, and reading its reply or its failure."""
