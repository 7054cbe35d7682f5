"""Proof by induction with Z3: that no game, however long, meets a condition."""
