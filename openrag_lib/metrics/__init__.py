"""Pure functions of answers and tables."""
