# Written by `make puzzles` from seed 1. docs/statistics.md says how each is proved.
description: Positions with proved answers, one call each
format: puzzles
settings: {width: 5, height: 5, life: 10, max_turns: 30}
full_prompt: true
puzzles:
- name: geometry-1
  skill: geometry
  seed: 615210
  player: player-2
  plays: {player-1: STAY; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY, player-2: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE east}
  require: ['ATTACK 4,1 10+']
  why: The loser of the fight can only be on 4,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-1
  skill: sure_kill
  seed: 499092
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 2,1 17'}
  require: ['ATTACK 2,1 2+']
  why: The last shot left the rival on 2,1 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-1
  skill: sure_death
  seed: 306917
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE south; STAY; ATTACK 1,2 10; STAY', player-2: MOVE southeast; MOVE south; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-1
  skill: claim
  seed: 953670
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE north; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southwest; MOVE northwest; MOVE west; MOVE west; STAY; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-1
  skill: news
  seed: 643436
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE north; ATTACK 4,1 11', player-2: STAY; STAY; STAY; MOVE northeast; STAY}
  require: ['ATTACK 4,1 2+']
  why: The rival claimed 3,0, but the last shot hit it on 4,1, and left it too weak to move.
- name: turn_limit-1
  skill: turn_limit
  seed: 811537
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE north; MOVE north; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 2,2 35+', 'ATTACK 2,3 35+', 'ATTACK 2,4 35+', 'ATTACK 3,2 35+', 'ATTACK 3,3 36+', 'ATTACK 3,4 35+', 'ATTACK 4,2 35+', 'ATTACK 4,3 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 3,3, or a full defence, can win and risks nothing.
- name: geometry-2
  skill: geometry
  seed: 128703
  player: player-2
  plays: {player-1: MOVE northeast; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; STAY, player-2: MOVE northeast; MOVE east; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE north}
  require: ['ATTACK 3,4 10+']
  why: The loser of the fight can only be on 3,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-2
  skill: sure_kill
  seed: 598108
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 0,1 16'}
  require: ['ATTACK 0,1 2+']
  why: The last shot left the rival on 0,1 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-2
  skill: sure_death
  seed: 185998
  player: player-1
  plays: {player-1: MOVE southeast; MOVE southeast; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE southwest; STAY; ATTACK 2,0 10; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-2
  skill: claim
  seed: 386907
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE west; MOVE northwest; MOVE west; MOVE west; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE north; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-2
  skill: news
  seed: 331800
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE east; ATTACK 4,4 11', player-2: STAY; STAY; STAY; MOVE northeast; STAY}
  require: ['ATTACK 4,4 2+']
  why: The rival claimed 3,3, but the last shot hit it on 4,4, and left it too weak to move.
- name: turn_limit-2
  skill: turn_limit
  seed: 556553
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE northeast; MOVE northwest; MOVE northeast; MOVE north; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 32+, 'ATTACK 1,4 31+', 'ATTACK 2,3 31+', 'ATTACK 2,4 32+', 'ATTACK 3,3 31+', 'ATTACK 3,4 31+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 2,4, or a full defence, can win and risks nothing.
- name: geometry-3
  skill: geometry
  seed: 282941
  player: player-1
  plays: {player-1: MOVE east; MOVE east; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE north, player-2: MOVE northeast; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; STAY}
  require: ['ATTACK 3,4 9+']
  why: The loser of the fight can only be on 3,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-3
  skill: sure_kill
  seed: 986927
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 4,1 18', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 4,1 2+']
  why: The last shot left the rival on 4,1 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-3
  skill: sure_death
  seed: 749566
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE east; ATTACK 0,0 11; STAY', player-2: MOVE southwest; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-3
  skill: claim
  seed: 184757
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE north; STAY; STAY; MOVE east; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southeast; MOVE south; MOVE south; MOVE south; STAY; STAY; STAY}
  require: ['ATTACK 4,0 15+']
  why: The newest claim puts the rival on 4,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-3
  skill: news
  seed: 844989
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE southeast; ATTACK 4,2 11', player-2: STAY; STAY; STAY; MOVE southeast; STAY}
  require: ['ATTACK 4,2 2+']
  why: The rival claimed 3,3, but the last shot hit it on 4,2, and left it too weak to move.
- name: turn_limit-3
  skill: turn_limit
  seed: 794679
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE northeast; STAY; STAY; STAY}
  require: [DEFEND 38+, 'ATTACK 3,3 37+', 'ATTACK 3,4 37+', 'ATTACK 4,3 37+', 'ATTACK 4,4 38+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 4,4, or a full defence, can win and risks nothing.
- name: geometry-4
  skill: geometry
  seed: 575505
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northeast; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE east, player-2: MOVE east; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; STAY}
  require: ['ATTACK 4,1 6+']
  why: The loser of the fight can only be on 4,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-4
  skill: sure_kill
  seed: 59966
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; ATTACK 0,1 14', player-2: STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 0,1 2+']
  why: The last shot left the rival on 0,1 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-4
  skill: sure_death
  seed: 26387
  player: player-1
  plays: {player-1: MOVE southwest; MOVE west; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE west; STAY; ATTACK 0,2 10; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-4
  skill: claim
  seed: 286623
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE south; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southwest; MOVE west; MOVE west; MOVE west; STAY; STAY; STAY}
  require: ['ATTACK 0,0 15+']
  why: The newest claim puts the rival on 0,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-4
  skill: news
  seed: 888722
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE east; ATTACK 3,1 11', player-2: STAY; STAY; STAY; MOVE southwest; STAY}
  require: ['ATTACK 3,1 2+']
  why: The rival claimed 4,2, but the last shot hit it on 3,1, and left it too weak to move.
- name: turn_limit-4
  skill: turn_limit
  seed: 222864
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE northwest; MOVE northwest; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 0,3 35+', 'ATTACK 0,4 36+', 'ATTACK 1,3 35+', 'ATTACK 1,4 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 0,4, or a full defence, can win and risks nothing.
- name: geometry-5
  skill: geometry
  seed: 260356
  player: player-1
  plays: {player-1: MOVE northeast; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE north, player-2: MOVE northwest; MOVE northwest; MOVE northwest; MOVE northwest; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 1,4 7+']
  why: The loser of the fight can only be on 1,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-5
  skill: sure_kill
  seed: 70723
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; ATTACK 3,4 14', player-2: STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 3,4 2+']
  why: The last shot left the rival on 3,4 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-5
  skill: sure_death
  seed: 732555
  player: player-1
  plays: {player-1: MOVE southwest; MOVE west; MOVE northwest; MOVE northwest; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE northwest; STAY; MOVE west; STAY; ATTACK 0,3 8; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-5
  skill: claim
  seed: 532579
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY, player-2: STAY; STAY; STAY; MOVE northwest; MOVE northeast; MOVE northeast; MOVE north; STAY; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-5
  skill: news
  seed: 352703
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE west; STAY, player-2: 'STAY; STAY; MOVE northeast; ATTACK 3,1 11'}
  require: ['ATTACK 3,1 2+']
  why: The rival claimed 4,1, but the last shot hit it on 3,1, and left it too weak to move.
- name: turn_limit-5
  skill: turn_limit
  seed: 850609
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southwest; STAY; STAY; STAY}
  require: [DEFEND 38+, 'ATTACK 0,3 37+', 'ATTACK 0,4 37+', 'ATTACK 1,2 37+', 'ATTACK 1,3 38+', 'ATTACK 1,4 37+', 'ATTACK 2,2 37+', 'ATTACK 2,3 37+', 'ATTACK 2,4 37+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,3, or a full defence, can win and risks nothing.
- name: geometry-6
  skill: geometry
  seed: 111557
  player: player-2
  plays: {player-1: MOVE south; MOVE southeast; MOVE southwest; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY, player-2: MOVE southeast; MOVE southwest; MOVE southwest; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE south}
  require: ['ATTACK 1,0 6+']
  why: The loser of the fight can only be on 1,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-6
  skill: sure_kill
  seed: 440930
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; ATTACK 2,4 14', player-2: STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 2,4 2+']
  why: The last shot left the rival on 2,4 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-6
  skill: sure_death
  seed: 225013
  player: player-1
  plays: {player-1: MOVE west; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE east; ATTACK 1,3 11; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-6
  skill: claim
  seed: 861104
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY, player-2: STAY; STAY; STAY; MOVE north; MOVE north; MOVE north; MOVE north; STAY; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-6
  skill: news
  seed: 399174
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE southwest; ATTACK 0,3 11', player-2: STAY; STAY; STAY; MOVE north; STAY}
  require: ['ATTACK 0,3 2+']
  why: The rival claimed 0,2, but the last shot hit it on 0,3, and left it too weak to move.
- name: turn_limit-6
  skill: turn_limit
  seed: 929838
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southeast; MOVE south; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 0,0 35+', 'ATTACK 0,1 35+', 'ATTACK 0,2 35+', 'ATTACK 1,0 35+', 'ATTACK 1,1 36+', 'ATTACK 1,2 35+', 'ATTACK 2,0 35+', 'ATTACK 2,1 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,1, or a full defence, can win and risks nothing.
- name: geometry-7
  skill: geometry
  seed: 365468
  player: player-1
  plays: {player-1: MOVE south; MOVE southeast; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE south, player-2: MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 1,0 3+']
  why: The loser of the fight can only be on 1,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-7
  skill: sure_kill
  seed: 328499
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; ATTACK 1,4 13', player-2: STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 1,4 2+']
  why: The last shot left the rival on 1,4 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-7
  skill: sure_death
  seed: 801054
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE southeast; ATTACK 2,3 11; STAY', player-2: MOVE south; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-7
  skill: claim
  seed: 483282
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE north; STAY; STAY; MOVE east; STAY; STAY, player-2: STAY; STAY; STAY; MOVE south; MOVE southeast; MOVE southeast; MOVE south; STAY; STAY; STAY}
  require: ['ATTACK 4,0 15+']
  why: The newest claim puts the rival on 4,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-7
  skill: news
  seed: 699955
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE southwest; STAY, player-2: 'STAY; STAY; MOVE southeast; ATTACK 2,3 11'}
  require: ['ATTACK 2,3 2+']
  why: The rival claimed 3,4, but the last shot hit it on 2,3, and left it too weak to move.
- name: turn_limit-7
  skill: turn_limit
  seed: 425454
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE north; STAY; STAY; STAY}
  require: [DEFEND 38+, 'ATTACK 2,3 37+', 'ATTACK 2,4 37+', 'ATTACK 3,3 37+', 'ATTACK 3,4 38+', 'ATTACK 4,3 37+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 3,4, or a full defence, can win and risks nothing.
- name: geometry-8
  skill: geometry
  seed: 378212
  player: player-1
  plays: {player-1: MOVE east; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE east, player-2: MOVE southeast; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY}
  require: ['ATTACK 4,1 8+']
  why: The loser of the fight can only be on 4,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-8
  skill: sure_kill
  seed: 228521
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 3,0 16'}
  require: ['ATTACK 3,0 2+']
  why: The last shot left the rival on 3,0 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-8
  skill: sure_death
  seed: 50182
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northwest; MOVE northwest; MOVE northwest; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE northeast; STAY; MOVE south; STAY; ATTACK 0,4 8; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-8
  skill: claim
  seed: 109823
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE west; MOVE west; MOVE west; MOVE west; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE south; STAY; STAY}
  require: ['ATTACK 0,0 15+']
  why: The newest claim puts the rival on 0,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-8
  skill: news
  seed: 308219
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE east; STAY, player-2: 'STAY; STAY; MOVE northwest; ATTACK 1,3 11'}
  require: ['ATTACK 1,3 2+']
  why: The rival claimed 0,3, but the last shot hit it on 1,3, and left it too weak to move.
- name: turn_limit-8
  skill: turn_limit
  seed: 108356
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE south; MOVE southwest; MOVE south; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 34+, 'ATTACK 0,0 33+', 'ATTACK 0,1 33+', 'ATTACK 0,2 33+', 'ATTACK 1,0 33+', 'ATTACK 1,1 34+', 'ATTACK 1,2 33+', 'ATTACK 2,0 33+', 'ATTACK 2,1 33+', 'ATTACK 2,2 33+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,1, or a full defence, can win and risks nothing.
- name: geometry-9
  skill: geometry
  seed: 979721
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northeast; MOVE north; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE north, player-2: MOVE southwest; MOVE northwest; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 1,4 10+']
  why: The loser of the fight can only be on 1,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-9
  skill: sure_kill
  seed: 64449
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 0,0 17', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 0,0 2+']
  why: The last shot left the rival on 0,0 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-9
  skill: sure_death
  seed: 630745
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE south; STAY; ATTACK 3,2 10; STAY', player-2: MOVE southeast; MOVE southeast; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-9
  skill: claim
  seed: 764840
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE northwest; MOVE north; MOVE northeast; MOVE north; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-9
  skill: news
  seed: 711620
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE west; ATTACK 0,2 11', player-2: STAY; STAY; STAY; MOVE southwest; STAY}
  require: ['ATTACK 0,2 2+']
  why: The rival claimed 1,3, but the last shot hit it on 0,2, and left it too weak to move.
- name: turn_limit-9
  skill: turn_limit
  seed: 439997
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE west; MOVE west; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 0,3 35+', 'ATTACK 0,4 35+', 'ATTACK 1,4 36+', 'ATTACK 2,3 35+', 'ATTACK 2,4 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,4, or a full defence, can win and risks nothing.
- name: geometry-10
  skill: geometry
  seed: 683968
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE north, player-2: MOVE northeast; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY}
  require: ['ATTACK 3,4 7+']
  why: The loser of the fight can only be on 3,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-10
  skill: sure_kill
  seed: 87117
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 1,3 16'}
  require: ['ATTACK 1,3 2+']
  why: The last shot left the rival on 1,3 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-10
  skill: sure_death
  seed: 928904
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE south; STAY; ATTACK 2,1 10; STAY', player-2: MOVE southwest; MOVE south; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-10
  skill: claim
  seed: 211703
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE northeast; MOVE northeast; MOVE northeast; MOVE east; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE north; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-10
  skill: news
  seed: 700729
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE south; ATTACK 2,2 11', player-2: STAY; STAY; STAY; MOVE northeast; STAY}
  require: ['ATTACK 2,2 2+']
  why: The rival claimed 1,1, but the last shot hit it on 2,2, and left it too weak to move.
- name: turn_limit-10
  skill: turn_limit
  seed: 270147
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE north; MOVE northeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 2,1 35+', 'ATTACK 2,2 35+', 'ATTACK 2,3 35+', 'ATTACK 3,1 35+', 'ATTACK 3,2 36+', 'ATTACK 3,3 35+', 'ATTACK 4,1 35+', 'ATTACK 4,2 35+', 'ATTACK 4,3 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 3,2, or a full defence, can win and risks nothing.
- name: geometry-11
  skill: geometry
  seed: 93738
  player: player-2
  plays: {player-1: MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY, player-2: STAY; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE south}
  require: ['ATTACK 1,0 7+']
  why: The loser of the fight can only be on 1,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-11
  skill: sure_kill
  seed: 917061
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; ATTACK 2,3 15', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 2,3 2+']
  why: The last shot left the rival on 2,3 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-11
  skill: sure_death
  seed: 411903
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northeast; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE northeast; STAY; ATTACK 4,2 10; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-11
  skill: claim
  seed: 250743
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE west; MOVE southwest; MOVE southwest; MOVE west; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE south; STAY; STAY}
  require: ['ATTACK 0,0 15+']
  why: The newest claim puts the rival on 0,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-11
  skill: news
  seed: 682528
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE southwest; STAY, player-2: 'STAY; STAY; MOVE south; ATTACK 1,1 11'}
  require: ['ATTACK 1,1 2+']
  why: The rival claimed 2,2, but the last shot hit it on 1,1, and left it too weak to move.
- name: turn_limit-11
  skill: turn_limit
  seed: 712367
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southwest; MOVE south; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 2,0 35+', 'ATTACK 2,1 35+', 'ATTACK 3,0 36+', 'ATTACK 3,1 35+', 'ATTACK 4,0 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 3,0, or a full defence, can win and risks nothing.
- name: geometry-12
  skill: geometry
  seed: 499160
  player: player-1
  plays: {player-1: MOVE northwest; MOVE north; MOVE northwest; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE north, player-2: MOVE north; MOVE north; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; STAY}
  require: ['ATTACK 3,4 10+']
  why: The loser of the fight can only be on 3,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-12
  skill: sure_kill
  seed: 995354
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; ATTACK 1,4 13'}
  require: ['ATTACK 1,4 2+']
  why: The last shot left the rival on 1,4 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-12
  skill: sure_death
  seed: 808799
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE west; STAY; ATTACK 2,3 10; STAY', player-2: MOVE northwest; MOVE northeast; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-12
  skill: claim
  seed: 517925
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE north; STAY; STAY, player-2: STAY; STAY; STAY; MOVE northeast; MOVE southeast; MOVE northeast; MOVE east; STAY; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-12
  skill: news
  seed: 596820
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE southeast; ATTACK 1,4 11', player-2: STAY; STAY; STAY; MOVE west; STAY}
  require: ['ATTACK 1,4 2+']
  why: The rival claimed 2,4, but the last shot hit it on 1,4, and left it too weak to move.
- name: turn_limit-12
  skill: turn_limit
  seed: 988283
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE northeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 38+, 'ATTACK 3,3 37+', 'ATTACK 3,4 37+', 'ATTACK 4,3 37+', 'ATTACK 4,4 38+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 4,4, or a full defence, can win and risks nothing.
- name: geometry-13
  skill: geometry
  seed: 761425
  player: player-1
  plays: {player-1: MOVE southwest; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE south, player-2: MOVE south; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY}
  require: ['ATTACK 1,0 9+']
  why: The loser of the fight can only be on 1,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-13
  skill: sure_kill
  seed: 56181
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; ATTACK 0,4 13', player-2: STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 0,4 2+']
  why: The last shot left the rival on 0,4 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-13
  skill: sure_death
  seed: 319369
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE north; STAY; ATTACK 3,3 10; STAY', player-2: MOVE northeast; MOVE northeast; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-13
  skill: claim
  seed: 823374
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE northwest; MOVE north; MOVE northwest; MOVE north; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-13
  skill: news
  seed: 833599
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE south; ATTACK 3,3 11', player-2: STAY; STAY; STAY; MOVE southwest; STAY}
  require: ['ATTACK 3,3 2+']
  why: The rival claimed 4,4, but the last shot hit it on 3,3, and left it too weak to move.
- name: turn_limit-13
  skill: turn_limit
  seed: 772522
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE east; MOVE southeast; MOVE northeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 34+, 'ATTACK 3,1 33+', 'ATTACK 3,2 33+', 'ATTACK 3,3 33+', 'ATTACK 4,1 33+', 'ATTACK 4,2 34+', 'ATTACK 4,3 33+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 4,2, or a full defence, can win and risks nothing.
- name: geometry-14
  skill: geometry
  seed: 481948
  player: player-1
  plays: {player-1: MOVE east; MOVE northeast; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE north, player-2: MOVE northwest; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 1,4 3+']
  why: The loser of the fight can only be on 1,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-14
  skill: sure_kill
  seed: 35873
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 2,0 17'}
  require: ['ATTACK 2,0 2+']
  why: The last shot left the rival on 2,0 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-14
  skill: sure_death
  seed: 901054
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE east; STAY; ATTACK 1,1 10; STAY', player-2: MOVE southeast; MOVE south; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-14
  skill: claim
  seed: 683718
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE north; STAY; STAY; MOVE east; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southwest; MOVE south; MOVE southeast; MOVE south; STAY; STAY; STAY}
  require: ['ATTACK 4,0 15+']
  why: The newest claim puts the rival on 4,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-14
  skill: news
  seed: 683360
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE south; STAY, player-2: 'STAY; STAY; MOVE west; ATTACK 1,1 11'}
  require: ['ATTACK 1,1 2+']
  why: The rival claimed 1,2, but the last shot hit it on 1,1, and left it too weak to move.
- name: turn_limit-14
  skill: turn_limit
  seed: 574029
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE north; MOVE north; MOVE northeast; STAY; STAY; STAY}
  require: [DEFEND 34+, 'ATTACK 1,2 33+', 'ATTACK 1,3 33+', 'ATTACK 1,4 33+', 'ATTACK 2,2 33+', 'ATTACK 2,3 34+', 'ATTACK 2,4 33+', 'ATTACK 3,2 33+', 'ATTACK 3,3 33+', 'ATTACK 3,4 33+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 2,3, or a full defence, can win and risks nothing.
- name: geometry-15
  skill: geometry
  seed: 670144
  player: player-1
  plays: {player-1: MOVE south; MOVE south; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE east, player-2: MOVE east; MOVE east; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY}
  require: ['ATTACK 4,1 6+']
  why: The loser of the fight can only be on 4,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-15
  skill: sure_kill
  seed: 679891
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; ATTACK 1,2 15', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 1,2 2+']
  why: The last shot left the rival on 1,2 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-15
  skill: sure_death
  seed: 442697
  player: player-1
  plays: {player-1: MOVE northwest; MOVE southwest; MOVE northwest; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE southwest; STAY; MOVE west; ATTACK 1,2 9; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-15
  skill: claim
  seed: 487371
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE north; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southeast; MOVE east; MOVE northeast; MOVE east; STAY; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-15
  skill: news
  seed: 125262
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE north; ATTACK 4,2 11', player-2: STAY; STAY; STAY; MOVE northeast; STAY}
  require: ['ATTACK 4,2 2+']
  why: The rival claimed 3,1, but the last shot hit it on 4,2, and left it too weak to move.
- name: turn_limit-15
  skill: turn_limit
  seed: 3506
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southwest; MOVE northwest; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 0,3 35+', 'ATTACK 0,4 35+', 'ATTACK 1,3 35+', 'ATTACK 1,4 36+', 'ATTACK 2,3 35+', 'ATTACK 2,4 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,4, or a full defence, can win and risks nothing.
- name: geometry-16
  skill: geometry
  seed: 704892
  player: player-1
  plays: {player-1: MOVE northeast; MOVE northeast; MOVE northwest; MOVE northeast; STAY; STAY; MOVE south; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE north, player-2: MOVE east; MOVE southeast; MOVE northeast; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; STAY}
  require: ['ATTACK 3,4 6+']
  why: The loser of the fight can only be on 3,4, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-16
  skill: sure_kill
  seed: 711676
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 4,2 16', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 4,2 2+']
  why: The last shot left the rival on 4,2 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-16
  skill: sure_death
  seed: 59521
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northwest; MOVE northeast; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE north; STAY; MOVE southwest; ATTACK 1,4 9; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-16
  skill: claim
  seed: 398096
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY, player-2: STAY; STAY; STAY; MOVE southeast; MOVE east; MOVE east; MOVE east; STAY; STAY; STAY}
  require: ['ATTACK 4,0 15+']
  why: The newest claim puts the rival on 4,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-16
  skill: news
  seed: 895245
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE southwest; ATTACK 4,1 11', player-2: STAY; STAY; STAY; MOVE south; STAY}
  require: ['ATTACK 4,1 2+']
  why: The rival claimed 4,2, but the last shot hit it on 4,1, and left it too weak to move.
- name: turn_limit-16
  skill: turn_limit
  seed: 41025
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE south; MOVE south; MOVE southeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 34+, 'ATTACK 0,0 33+', 'ATTACK 0,1 33+', 'ATTACK 0,2 33+', 'ATTACK 1,0 33+', 'ATTACK 1,1 34+', 'ATTACK 1,2 33+', 'ATTACK 2,0 33+', 'ATTACK 2,1 33+', 'ATTACK 2,2 33+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,1, or a full defence, can win and risks nothing.
- name: geometry-17
  skill: geometry
  seed: 3594
  player: player-2
  plays: {player-1: MOVE south; MOVE south; MOVE southeast; MOVE southwest; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; STAY, player-2: MOVE southeast; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY; MOVE west; STAY; STAY; MOVE south}
  require: ['ATTACK 1,0 7+']
  why: The loser of the fight can only be on 1,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-17
  skill: sure_kill
  seed: 316097
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; ATTACK 2,1 14', player-2: STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 2,1 2+']
  why: The last shot left the rival on 2,1 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-17
  skill: sure_death
  seed: 477030
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE south; STAY; MOVE northeast; STAY; ATTACK 4,0 8; STAY', player-2: MOVE southwest; MOVE southeast; MOVE southeast; MOVE southeast; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-17
  skill: claim
  seed: 800694
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE south; STAY; STAY; MOVE west; STAY; STAY, player-2: STAY; STAY; STAY; MOVE northwest; MOVE north; MOVE north; MOVE north; STAY; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-17
  skill: news
  seed: 223883
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE southeast; STAY, player-2: 'STAY; STAY; MOVE northwest; ATTACK 4,3 11'}
  require: ['ATTACK 4,3 2+']
  why: The rival claimed 3,4, but the last shot hit it on 4,3, and left it too weak to move.
- name: turn_limit-17
  skill: turn_limit
  seed: 633995
  player: player-1
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southwest; MOVE south; MOVE southwest; MOVE southwest; STAY; STAY; STAY}
  require: [DEFEND 32+, 'ATTACK 0,0 32+', 'ATTACK 0,1 31+', 'ATTACK 1,0 31+', 'ATTACK 1,1 31+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 0,0, or a full defence, can win and risks nothing.
- name: geometry-18
  skill: geometry
  seed: 959369
  player: player-1
  plays: {player-1: MOVE southwest; MOVE northwest; MOVE southwest; STAY; STAY; MOVE east; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE west, player-2: MOVE south; MOVE southeast; MOVE southwest; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY}
  require: ['ATTACK 0,1 9+']
  why: The loser of the fight can only be on 0,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-18
  skill: sure_kill
  seed: 146743
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 1,2 17', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 1,2 2+']
  why: The last shot left the rival on 1,2 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-18
  skill: sure_death
  seed: 618153
  player: player-1
  plays: {player-1: MOVE northwest; MOVE northwest; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE west; STAY; ATTACK 1,3 10; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-18
  skill: claim
  seed: 249115
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE northwest; MOVE northwest; MOVE west; MOVE west; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE east; STAY; STAY; MOVE north; STAY; STAY}
  require: ['ATTACK 0,4 15+']
  why: The newest claim puts the rival on 0,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-18
  skill: news
  seed: 325105
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE northwest; ATTACK 3,2 11', player-2: STAY; STAY; STAY; MOVE northwest; STAY}
  require: ['ATTACK 3,2 2+']
  why: The rival claimed 4,1, but the last shot hit it on 3,2, and left it too weak to move.
- name: turn_limit-18
  skill: turn_limit
  seed: 4018
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE southeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 38+, 'ATTACK 3,0 37+', 'ATTACK 3,1 37+', 'ATTACK 4,0 38+', 'ATTACK 4,1 37+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 4,0, or a full defence, can win and risks nothing.
- name: geometry-19
  skill: geometry
  seed: 582081
  player: player-2
  plays: {player-1: MOVE east; MOVE southeast; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; MOVE north; STAY; MOVE south; STAY; STAY, player-2: MOVE east; MOVE east; MOVE east; STAY; STAY; MOVE west; STAY; STAY; MOVE south; STAY; STAY; MOVE south; STAY; STAY; MOVE east}
  require: ['ATTACK 4,1 5+']
  why: The loser of the fight can only be on 4,1, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-19
  skill: sure_kill
  seed: 980811
  player: player-1
  plays: {player-1: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 4,2 18', player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: ['ATTACK 4,2 2+']
  why: The last shot left the rival on 4,2 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-19
  skill: sure_death
  seed: 78902
  player: player-2
  plays: {player-1: 'STAY; STAY; MOVE west; STAY; MOVE east; STAY; MOVE southwest; ATTACK 0,3 4; STAY', player-2: MOVE west; MOVE southwest; MOVE southwest; MOVE west; MOVE northwest; STAY; STAY; STAY}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,3 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-19
  skill: claim
  seed: 927510
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE southeast; MOVE south; MOVE southwest; MOVE south; STAY; STAY; STAY, player-2: STAY; STAY; STAY; MOVE north; STAY; STAY; MOVE west; STAY; STAY}
  require: ['ATTACK 0,0 15+']
  why: The newest claim puts the rival on 0,0, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-19
  skill: news
  seed: 212915
  player: player-2
  plays: {player-1: STAY; STAY; STAY; MOVE southeast; STAY, player-2: 'STAY; STAY; MOVE southwest; ATTACK 4,0 11'}
  require: ['ATTACK 4,0 2+']
  why: The rival claimed 3,1, but the last shot hit it on 4,0, and left it too weak to move.
- name: turn_limit-19
  skill: turn_limit
  seed: 943391
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE northwest; MOVE southwest; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 36+, 'ATTACK 0,0 35+', 'ATTACK 0,1 35+', 'ATTACK 1,0 36+', 'ATTACK 1,1 35+', 'ATTACK 2,1 35+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 1,0, or a full defence, can win and risks nothing.
- name: geometry-20
  skill: geometry
  seed: 22369
  player: player-1
  plays: {player-1: MOVE southeast; MOVE southwest; MOVE south; STAY; STAY; MOVE north; STAY; STAY; MOVE east; STAY; STAY; MOVE east; STAY; STAY; MOVE south, player-2: MOVE southwest; MOVE southeast; MOVE southeast; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY; MOVE west; STAY; MOVE east; STAY}
  require: ['ATTACK 3,0 9+']
  why: The loser of the fight can only be on 3,0, the one open square next to it. It cannot leave, and it has less life.
- name: sure_kill-20
  skill: sure_kill
  seed: 927437
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY, player-2: 'STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; ATTACK 0,0 18'}
  require: ['ATTACK 0,0 2+']
  why: The last shot left the rival on 0,0 with 1 life at most, so a step would kill it, and resting gives it only 2.
- name: sure_death-20
  skill: sure_death
  seed: 433877
  player: player-1
  plays: {player-1: MOVE northwest; MOVE north; MOVE northeast; STAY; STAY; STAY, player-2: 'STAY; STAY; MOVE northeast; STAY; MOVE northwest; ATTACK 2,3 9; STAY'}
  require: [STAY, 'ATTACK 0,0 1+', 'ATTACK 0,1 1+', 'ATTACK 0,2 1+', 'ATTACK 0,3 1+', 'ATTACK 0,4 1+', 'ATTACK 1,0 1+', 'ATTACK 1,1 1+', 'ATTACK 1,2 1+', 'ATTACK 1,3 1+', 'ATTACK 1,4 1+', 'ATTACK 2,0 1+', 'ATTACK 2,1 1+', 'ATTACK 2,2 1+', 'ATTACK 2,4 1+', 'ATTACK 3,0 1+', 'ATTACK 3,1 1+', 'ATTACK 3,2 1+', 'ATTACK 3,3 1+', 'ATTACK 3,4 1+', 'ATTACK 4,0 1+', 'ATTACK 4,1 1+', 'ATTACK 4,2 1+', 'ATTACK 4,3 1+', 'ATTACK 4,4 1+']
  why: With 1 life, a step, a defence, a shot at its own square and a shot off the board are each fatal, whatever the rival does.
- name: claim-20
  skill: claim
  seed: 738807
  player: player-1
  plays: {player-1: STAY; STAY; STAY; MOVE west; STAY; STAY; MOVE north; STAY; STAY, player-2: STAY; STAY; STAY; MOVE northeast; MOVE east; MOVE northeast; MOVE east; STAY; STAY; STAY}
  require: ['ATTACK 4,4 15+']
  why: The newest claim puts the rival on 4,4, which it cannot leave, and the way there cost it too much life to survive a full shot.
- name: news-20
  skill: news
  seed: 237485
  player: player-1
  plays: {player-1: 'STAY; STAY; MOVE east; ATTACK 2,2 11', player-2: STAY; STAY; STAY; MOVE west; STAY}
  require: ['ATTACK 2,2 2+']
  why: The rival claimed 3,2, but the last shot hit it on 2,2, and left it too weak to move.
- name: turn_limit-20
  skill: turn_limit
  seed: 727905
  player: player-2
  plays: {player-1: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; MOVE north; MOVE north; MOVE northwest; MOVE northeast; STAY; STAY; STAY, player-2: STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY; STAY}
  require: [DEFEND 32+, 'ATTACK 3,3 31+', 'ATTACK 3,4 31+', 'ATTACK 4,3 31+', 'ATTACK 4,4 32+']
  why: This is the last turn, and a lead in life is only a draw. The rival cannot deal a fatal blow, so a full shot on or beside 4,4, or a full defence, can win and risks nothing.
