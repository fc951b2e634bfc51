description: Twenty duels against each baseline
game: robotwars
format: gauntlet
# Long enough for a robot that only defends to run out of life.
settings: {width: 10, height: 10, life: 100, max_turns: 150}
opponents: [random, idle, settler, porcupine, sniper, ghost, hunter]
matches: 140
seed: 1
