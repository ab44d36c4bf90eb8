"""What self-play produces, and the window of it that is learned from."""
