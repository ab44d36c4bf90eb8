"""Runs: their folders, and the manager that fills them generation by generation."""
