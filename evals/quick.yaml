description: A first look, small enough for the embedded model
game: robotwars
format: gauntlet
# A small board and little life, so that ten turns can decide a duel.
settings: {width: 6, height: 6, life: 20, max_turns: 10}
opponents: [idle, sniper, porcupine, ghost, random]
matches: 10
seed: 1
