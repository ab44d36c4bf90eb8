"""Symmetries of a game: proposed from its board and its symbols, kept if the rules bear them out."""
