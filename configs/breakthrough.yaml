# Breakthrough on 8x8. docs/config.md lists every key; those left out follow from the game.
game: breakthrough
generations: 25

alphazero:
  positions: 24_000  # in each generation, so that two cores reach gen25 within ten minutes
