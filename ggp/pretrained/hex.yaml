# The config that made hex.safetensors: gen9, after 5.3 minutes.
# ggp config, version 2: the settings that this run was last trained with, defaults included.
game: hex
options:
  size: '7'
  swap: 'off'
method: alphazero
generations: null
minutes: 5.3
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
  arguments: {}
  loss: null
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
  positions: 41000
  updates: 12
  window: 824484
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
  parallel_games: 160
  dirichlet_alpha: 0.352
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 7
  random_moves: 0.0241
  outcome_weight: 0.759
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
