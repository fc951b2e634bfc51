description: Three at a table, for warriors that talk. Name their rivals with --against.
game: robotwars
format: gauntlet
settings: {width: 5, height: 5, life: 10, max_turns: 20}
seats: 3 # A truce needs someone to be against.
matches: 24
seed: 1
