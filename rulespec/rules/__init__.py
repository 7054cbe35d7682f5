"""The rules of the game, as one pure transition function: `step`.

Read them in the order of a turn:

    throw.py    what a roll means: its distance, a bonus step, a third six
    walk.py     where each piece would go
    landing.py  whom it would meet there
    bans.py     which of those moves are illegal
    duties.py   which of the legal moves must be preferred
    turns.py    who rolls next
    step.py     all of it together

Nothing here branches on a game value, so the same code runs on ints and on terms. An `if` only
ever skips a rule that the variant does not have.
"""
