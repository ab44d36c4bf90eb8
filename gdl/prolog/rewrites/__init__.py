"""Ways to leave fewer instances, for rules that have too many as they are written. None changes the game."""
