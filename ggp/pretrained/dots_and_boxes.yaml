# The config that made dots_and_boxes.safetensors: gen20, after 13.6 minutes.
# ggp config, version 2: the settings that this run was last trained with, defaults included.
game: dots_and_boxes
options:
  rows: '5'
  columns: '5'
method: alphazero
generations: null
minutes: 13.6
longest_game: 2000
seed: 0
workers: 1
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  kind: patterns
  blocks: 2
  channels: 32
  pooling: true
  board: auto
  axes: []
  symmetries: true
  score_input: true
  builder: null
  precision: fp32
  inference: fp32
evaluation:
  games: 40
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
  positions: 30000
  updates: 12
  window: 750000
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
  parallel_games: 162
  dirichlet_alpha: 0.323
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 10
  random_moves: 0.0169
  outcome_weight: 0.831
  score_utility: 0.0
  quick_share: 0.0
  resign: 0.0
  playouts: 8
  ownership_weight: 0.0
  curriculum:
    opponent: null
    score: 0.55
    games: 20
# The end of the config.
