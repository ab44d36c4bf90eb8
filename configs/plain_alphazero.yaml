# AlphaZero as published, with every extra turned off: the baseline for comparing methods.
game: breakthrough
minutes: 20

net:
  pooling: false
  symmetries: false   # no augmentation, and no mover's view
  score_input: false

alphazero:
  search: puct
  simulations: 100    # the paper's 800 would leave a laptop few games to learn from
  proofs: false
  outcome_weight: 1   # values are learned from results alone
  random_moves: 0
  score_weight: 0
  averaging: 1
  optimiser: sgd
  learning_rate: 0.02
  weight_decay: 1e-4
