"""A board net as one numba kernel, with its convolutions in 8-bit integers."""
