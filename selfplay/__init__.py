"""Search, players, matches and training."""
