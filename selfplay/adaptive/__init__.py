"""What a search can learn from its own playouts, within one game."""
