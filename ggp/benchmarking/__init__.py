"""`ggp bench`: where the time goes."""
