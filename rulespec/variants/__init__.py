"""Variants: the options of a game as plain data, and how they are read and checked."""
