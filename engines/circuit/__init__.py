"""The compiled engine: a circuit, evaluated for many games at once."""
