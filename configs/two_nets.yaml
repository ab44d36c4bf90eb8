# Separate policy and value nets on Abalone.
game: abalone
method: two_nets
minutes: 120

two_nets:
  openings: abalone_openings.record  # gen1 learns from `uct` games that open with these moves
  uct_playouts: 500
  width: 3      # later generations search only the policy's three best moves
  rollouts: 50  # and a position's value is the mean of this many games by the policy net
  valued_share: 0.02
  score_utility: 0.5
