# Expert iteration on Breakthrough. The policy plays a game, one position of it gets a deep search for its policy
# target, and a greedy playout for its value.
game: breakthrough
method: expert_iteration
minutes: 60

net: {blocks: 2, channels: 32}

expert_iteration:
  simulations: 800
  first_rollouts: 50_000  # gen1 learns from random games in which immediate wins are taken
  growth:
    - {generation: 20, blocks: 4, channels: 32}
    - {generation: 60, blocks: 6, channels: 48}

evaluation:
  opponent: uct:playouts=200
