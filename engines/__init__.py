"""State machines behind one batched interface."""
