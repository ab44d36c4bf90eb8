"""Finding, in a game's rules, the cells and patterns that a pattern net is wired from."""
