# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: pairs.gdl
options:
  size: '3'
method: alphazero
generations: 1
minutes: null
seed: 0
workers: 1
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  kind: patterns
  blocks: 1
  channels: 16
  pooling: true
  board: auto
  axes: []
  symmetries: true
  score_input: true
  builder: null
  precision: fp32
  inference: fp32
evaluation:
  games: 2
  opponent: random
  simulations: 0
  gate: null
  held_out: 0.0
  log_every: null
  final_games: 0
  final_simulations: 50
retention:
  newest: null
  every: null
alphazero:
  optimiser: muon
  learning_rate: 0.012
  weight_decay: 0.02
  batch_size: 384
  averaging: 100
  positions: 200
  updates: 1
  window: 5000
  replay_ratio: 5
  score_weight: 0.25
  exploration: 1.0
  growth: []
  search: gumbel
  simulations: 32
  considered: 16
  width: null
  proofs: true
  leaves: 16
  parallel_games: 20
  dirichlet_alpha: 1.0
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 1
  random_moves: 0.1
  outcome_weight: 0.75
  score_utility: 0.0
  quick_share: 0.0
  resign: 0.0
  playouts: 8
  ownership_weight: 0.0
  curriculum:
    opponent: null
    score: 0.55
    games: 20
