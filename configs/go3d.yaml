# Go on a 5x5x5 lattice. docs/config.md lists every key; those left out follow from the game.
game: go3d
minutes: 45

net:
  blocks: 2     # 3D convolutions are dear, and a laptop learns more from more games
  channels: 32

alphazero:
  score_utility: 0.5   # one stone hardly changes who wins a game of 150 plies, but it does change the area
  outcome_weight: 0.9  # for the same reason, look about ten plies ahead
  replay_ratio: 2
  parallel_games: 256  # the rules cost about as much for many as for few

evaluation:
  opponent: heuristic
  games: 20
