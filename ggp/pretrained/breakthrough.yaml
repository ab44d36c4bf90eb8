# The config that made breakthrough.safetensors: gen21 of a run that was started --from an earlier net.
# That net had these settings but twice the learning rate, and trained for 20 minutes on two cores.
# ggp config, version 2: the settings that this run was last trained with, defaults included.
game: breakthrough
options:
  size: '8'
method: alphazero
generations: 21
minutes: null
longest_game: 2000
seed: 0
workers: 2
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  kind: residual
  blocks: 6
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
  games: 0
  opponent: uct:playouts=200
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
  learning_rate: 0.0015
  weight_decay: 0.02
  batch_size: 128
  averaging: 100
  positions: 16000
  updates: 8
  window: 400000
  replay_ratio: 2.5
  score_weight: 0.25
  exploration: 1.0
  growth: []
  search: gumbel
  simulations: 32
  considered: 8
  width: null
  proofs: true
  leaves: 16
  parallel_games: 128
  dirichlet_alpha: 0.389
  dirichlet_weight: 0.25
  temperature: 1.0
  temperature_plies: 10
  random_moves: 0.016
  outcome_weight: 0.936
  score_utility: 0.0
  quick_share: 0.0
  resign: 0.0
  playouts: 0
  ownership_weight: 0.0
  curriculum:
    opponent: null
    score: 0.55
    games: 20
# The end of the config.
