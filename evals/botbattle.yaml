description: A first look at Bot Battle, in duels and in a crowd
game: botbattle
settings: {width: 6, height: 6, max_turns: 30}
opponents: [random, chaser, coward, [random, chaser, coward]]
matches: 12
seed: 1
