"""Solving games with one player and no chance."""
