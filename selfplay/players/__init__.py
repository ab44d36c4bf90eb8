"""Players: each chooses moves for a batch of states."""
