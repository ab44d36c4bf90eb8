# Abalone from the standard layout. docs/config.md lists every key; those left out follow from the game.
game: abalone
minutes: 45

alphazero:
  score_utility: 0.5    # reward pushing marbles off, or both sides learn to sit still for the draw
  outcome_weight: 0.95  # look about twenty plies ahead, in a game of two hundred

evaluation:
  games: 20
