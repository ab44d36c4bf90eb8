# Breakthrough on 8x8. docs/config.md lists every key; those left out follow from the game.
game: breakthrough
generations: 30

net:
  blocks: 6

alphazero:
  positions: 16_000    # in each generation
  ownership_weight: 0  # pawns move on, so the final board says little
  parallel_games: 128  # which fills the net's batches
  replay_ratio: 2.5

evaluation:
  opponent: uct:playouts=200  # `random` is soon beaten every time
  games: 20
