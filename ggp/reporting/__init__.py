"""`ggp report`: what the generations of runs amount to, as a table and as plots."""
