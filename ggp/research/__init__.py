"""The engine, the search, the nets and the games of training, as plain arrays for a researcher's own code."""
