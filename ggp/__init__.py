"""General game playing: from a rule file to a trained player."""
