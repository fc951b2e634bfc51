"""Rock War's expert: a trained network that values positions, for the search to use."""
