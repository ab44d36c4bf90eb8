# Dots and Boxes with 5x5 boxes. docs/config.md lists every key; those left out follow from the game.
game: dots_and_boxes
minutes: 45

net:
  blocks: 6  # a chain of boxes may cross the whole board
  channels: 48

alphazero:
  score_utility: 0.1  # keep taking boxes in a game that is already decided
  score_weight: 1
  ownership_weight: 0.5
  parallel_games: 128  # which fills the net's batches
  replay_ratio: 2

evaluation:
  opponent: level3  # gives away the shortest chain, but never declines a box
