# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: /elsewhere/pairs.gdl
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
  blocks: 1
  channels: 4
  pooling: true
  board: auto
  axes: []
  symmetries: true
  score_input: true
  builder: null
  precision: fp32
  inference: fp32
evaluation:
  games: 4
  opponent: random
  simulations: 0
  gate: 0.5
  held_out: 0.25
  log_every: 5
  final_games: 4
  final_simulations: 0
retention:
  newest: null
  every: null
alphazero:
  optimiser: muon
  learning_rate: 0.003
  weight_decay: 0.02
  batch_size: 16
  averaging: 100
  positions: 60
  updates: 8
  window: 1500
  replay_ratio: 3.0
  score_weight: 0.25
  exploration: 1.0
  growth:
  - generation: 1
    blocks: 2
    channels: 4
  search: gumbel
  simulations: 4
  considered: 2
  width: null
  proofs: true
  leaves: 2
  parallel_games: 4
  dirichlet_alpha: 1.0
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 1
  random_moves: 0.1
  outcome_weight: 0.5
  score_utility: 0.0
  quick_share: 0.0
  resign: 0.0
  ownership_weight: 1.0
  curriculum:
    opponent: null
    score: 0.55
    games: 20
