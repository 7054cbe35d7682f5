"""Boards, games and rule books for people to look at. All of it is pure functions."""
