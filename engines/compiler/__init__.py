"""From ground rules to a circuit."""
