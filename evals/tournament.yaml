description: The entrants duel one another
game: robotwars
format: tournament
settings: {width: 10, height: 10, life: 100, max_turns: 150}
seats: 2
matches: 60
seed: 1
