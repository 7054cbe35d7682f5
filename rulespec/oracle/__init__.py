"""Oracles: the rules as a server, as test vectors and as source, and the tests of other engines."""
