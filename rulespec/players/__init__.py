"""Playing whole games: strategies, native simulation, and a table for people."""
