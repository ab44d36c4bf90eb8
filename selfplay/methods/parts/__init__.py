"""The parts that the methods are composed of."""
