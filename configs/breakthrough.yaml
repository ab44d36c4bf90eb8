# Breakthrough on 8x8. docs/config.md lists every key; those left out follow from the game.
game: breakthrough
generations: 30

alphazero:
  positions: 14_000  # in each generation

evaluation:
  opponent: uct:playouts=200  # `random` is soon beaten every time
  games: 20
