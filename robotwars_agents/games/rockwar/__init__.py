"""Rock War: two players, no chance, nothing hidden, and many choices a turn."""
