# Reversi on 8x8. docs/config.md lists every key; those left out follow from the game.
game: reversi
minutes: 30

net:
  blocks: 6

alphazero:
  parallel_games: 128  # which fills the net's batches
  replay_ratio: 2.5

evaluation:
  opponent: uct:playouts=100  # `random` is soon beaten every time
  games: 20
