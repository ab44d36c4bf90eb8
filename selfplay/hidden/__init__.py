"""Hidden information: the states that agree with a view, and the equilibria of small games."""
