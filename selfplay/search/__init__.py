"""Tree search over many games at once. The trees are flat arrays, walked in numba."""
