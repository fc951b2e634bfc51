description: A first look at Rock War, against each baseline from each seat
game: rockwar
opponents: [random, greedy, lookahead]
matches: 6
seed: 1
