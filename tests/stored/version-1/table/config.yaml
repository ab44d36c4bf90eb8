# ggp config, version 1: the settings that this run was last trained with, defaults included.
game: rules.gdl
options:
  size: '3'
method: q_learning
generations: 1
minutes: null
seed: 0
workers: 1
device: auto
net:
  blocks: null
  channels: null
  pooling: true
  board: auto
  axes: []
  symmetries: true
  score_input: true
  builder: null
  precision: auto
evaluation:
  games: 4
  opponent: random
  simulations: 0
  gate: null
  held_out: 0.0
  log_every: 20
  final_games: 0
  final_simulations: 50
q_learning:
  opponent: self
  games: 40
  updates: 40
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
  learning_rate: 0.1
  most_entries: 2000000
