description: Finds each entrant's level, against the eight levels of the game that is named
format: ladder
seed: 1
