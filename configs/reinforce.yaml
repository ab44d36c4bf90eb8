# REINFORCE on Go3D against `heuristic`, with an MLP, paid for the result, for territory and for stones taken.
game: go3d
method: reinforce
minutes: 30

net:
  board: none  # an MLP; remove this for 3D convolutions

reinforce:
  opponent: heuristic
  games: 400
  rewards: {win: 100, loss: -100, step: 0, score: 1, piece: 2}

evaluation:
  opponent: heuristic
  games: 10
  log_every: 100
