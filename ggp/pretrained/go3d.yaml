# The config that made go3d.safetensors: gen84, after 44.3 minutes.
# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: go3d
options:
  size: '5'
  komi: '0'
method: alphazero
generations: null
minutes: 44.3
seed: 0
workers: 1
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  blocks: 2
  channels: 32
  pooling: true
  board: auto
  axes: []
  symmetries: true
  score_input: true
  builder: null
  precision: fp32
  inference: int8
evaluation:
  games: 20
  opponent: heuristic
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
  learning_rate: 0.003
  weight_decay: 0.02
  batch_size: 128
  averaging: 100
  positions: 6000
  updates: 8
  window: 150000
  replay_ratio: 2.0
  score_weight: 0.25
  exploration: 1.0
  growth: []
  search: gumbel
  simulations: 32
  considered: 8
  width: null
  proofs: true
  leaves: 16
  parallel_games: 256
  dirichlet_alpha: 0.188
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 29
  random_moves: 0.0058
  outcome_weight: 0.9
  score_utility: 0.5
  quick_share: 0.0
  resign: 0.0
  ownership_weight: 1.0
  curriculum:
    opponent: null
    score: 0.55
    games: 20
