"""From the bytes of a rule file to terms and rules."""
