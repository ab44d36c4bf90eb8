# A curriculum on Go3D: learn to beat `heuristic`, then go on by self-play, and end with a rating.
# A net of this size wants a GPU, or many hours.
game: go3d
minutes: 240

net: {blocks: 5, channels: 64}

alphazero:
  simulations: 50
  curriculum: {opponent: heuristic, score: 0.55, games: 20}

evaluation:
  opponent: heuristic
  games: 10
  final_games: 100
  final_simulations: 50
