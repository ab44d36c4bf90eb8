# DQN: Q-learning with a net, a replay window and a target net. Play it with sims=0.
game: breakthrough
options: {size: 6}
method: dqn
minutes: 5

dqn:
  opponent: self
  epsilon_decay: 0.999  # a net gets through far fewer episodes than a table
  window: 100_000
  target_steps: 50
