# Abalone from the standard layout. docs/config.md lists every key; those left out follow from the game.
game: abalone
minutes: 45

net:
  blocks: 6
  channels: 32

alphazero:
  score_utility: 0.5    # reward pushing marbles off, or both sides learn to sit still for the draw
  outcome_weight: 0.9   # look about ten plies ahead, in a game of two hundred
  ownership_weight: 0   # marbles move on, so the final board says little
  considered: 16        # of some sixty moves
  leaves: 16
  parallel_games: 64

evaluation:
  games: 20
