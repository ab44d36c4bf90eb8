"""Self-play workers as actors on a Ray cluster."""
