"""The engine that interprets rules in Prolog."""
