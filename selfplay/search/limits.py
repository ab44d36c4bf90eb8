"""How large a search may be."""

MOST_GUMBEL_SIMULATIONS = 30_000  # an edge counts its turns in 16 bits
MOST_NET_SIMULATIONS = 1_000_000
MOST_PLAYOUTS = 10_000_000
MOST_MOVES_ON_THE_CLOCK = 2**28  # legal moves in the trees of a search against the clock, at 4 bytes or more each
