"""Finding real games: breadth first, at random, and guided towards a target position."""
