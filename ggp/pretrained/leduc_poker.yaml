# The config that made leduc_poker.safetensors: gen38, after 6.0 minutes.
# ggp config, version 2: the settings that this run was last trained with, defaults included.
game: leduc_poker
options: {}
method: mmd
generations: null
minutes: 6.0
longest_game: 2000
seed: 0
workers: 1
stall_seconds: 30.0
device: cpu
tensorboard: false
net:
  kind: residual
  blocks: 0
  channels: 256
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
mmd:
  optimiser: adamw
  learning_rate: 0.005
  weight_decay: 0.0
  batch_size: 1024
  averaging: 500
  games: 100000
  updates: 80
  entropy: 0.2
  magnet: 0.2
# The end of the config.
