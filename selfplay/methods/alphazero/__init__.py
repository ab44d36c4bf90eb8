"""AlphaZero: a net guides a search, and learns to predict what the search found."""
