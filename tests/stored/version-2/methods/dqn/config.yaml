# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: /elsewhere/pairs.gdl
options:
  size: '3'
method: dqn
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
  board: none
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
dqn:
  opponent: self
  games: 20
  updates: 2
  discount: 0.9
  rewards:
    win: 100.0
    draw: 0.0
    loss: -100.0
    step: -1.0
    score: 0.0
    piece: 0.0
  epsilon: 1.0
  epsilon_decay: 0.9999
  least_epsilon: 0.05
  optimiser: muon
  learning_rate: 0.002
  weight_decay: 0.02
  batch_size: 16
  averaging: 100
  window: 100000
  replay_ratio: 1.0
  target_steps: 50
