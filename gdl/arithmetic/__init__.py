"""`(use arithmetic)`: built-in relations on whole numbers, and their replacement by plain GDL."""
