"""`ggp serve`: one page that plays every game, and the server behind it."""
