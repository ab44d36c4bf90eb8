"""Losses and the optimiser."""
