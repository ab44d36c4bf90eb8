"""What a net sees: the board, found from the rules, and the place of each fact and move on it."""
