"""Looking states up: an index of rows, the graph of a game, and a table of move values."""
