"""A game's expert: what it must tell, the search that can make one, and its weaker levels."""
