"""Running a net on batches of states."""
