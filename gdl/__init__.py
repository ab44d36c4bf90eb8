"""The Game Description Language: syntax, validation, and its interpretation in Prolog."""
