"""A bottom-up evaluator in Python, for what must be known before the rules are given to Prolog."""
