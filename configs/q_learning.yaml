# Tabular Q-learning, by self-play: a million episodes of Chopsticks. All but `games` are the defaults.
# Afterwards: ggp match latest perfect, and ggp export latest --json table.json
game: chopsticks
method: q_learning
generations: 10

q_learning:
  opponent: self  # or random, or any other player
  games: 100_000
  learning_rate: 0.1
  discount: 0.9
  epsilon: 1
  epsilon_decay: 0.9999
  least_epsilon: 0.05
  rewards: {win: 100, loss: -100, step: -1}

evaluation:
  log_every: 50_000
