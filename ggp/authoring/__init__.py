"""Tools for someone who writes a game."""
