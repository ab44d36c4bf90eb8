# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: /elsewhere/pairs.gdl
options:
  size: '3'
method: expert_iteration
generations: 1
minutes: null
seed: 0
workers: 1
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  blocks: 0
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
  gate: null
  held_out: 0.0
  log_every: null
  final_games: 0
  final_simulations: 50
retention:
  newest: null
  every: null
expert_iteration:
  optimiser: muon
  learning_rate: 0.003
  weight_decay: 0.02
  batch_size: 16
  averaging: 100
  positions: 20
  updates: 2
  window: 500
  replay_ratio: 3.0
  score_weight: 0.25
  exploration: 1.0
  growth: []
  simulations: 4
  first_rollouts: 20
