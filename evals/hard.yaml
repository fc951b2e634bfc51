description: The champion, and three bots that each punish a habit
game: robotwars
format: gauntlet
# Small and short, so that hiding is risky and a match is cheap. docs/measurements.md has figures.
settings: {width: 5, height: 5, life: 10, max_turns: 30}
opponents:
  - champion
  - ambusher
  - champion
  - baiter
  - champion
  - sweeper
  - [champion, champion]
  - [ambusher, baiter, sweeper]
matches: 160
seed: 1
