"""How hard the engines try."""

from math import inf

#: For making a run shorter, in multiples of the usual. With less, Z3 is not asked for a bound.
BRIEF, USUAL, ENDLESS = 0.05, 1.0, inf
#: Z3's seconds for an induction with no lemmas.
PLAIN_PROOF = 10
#: The most states that are listed.
MOST_LISTED = 4_000_000
