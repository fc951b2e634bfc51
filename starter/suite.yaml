# Play it with: rwars-agents eval mine -w mine.md
description: Duels against the four strongest bots
# These are the settings of `hard`. With them, reports mark what known bots score.
settings: {width: 5, height: 5, life: 10, max_turns: 30}
opponents: [champion, ambusher, baiter, sweeper]
matches: 40
seed: 1
# gates: {min_score: 0.3, max_invalid_rate: 0.02} # Exit with 3 if a warrior misses one.
