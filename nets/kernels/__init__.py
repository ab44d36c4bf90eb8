"""Nets as numba kernels, for CPUs: a board net in 8-bit integers, and a pattern net with its gradient."""
