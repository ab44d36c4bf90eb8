"""From a game to tensors and back."""
