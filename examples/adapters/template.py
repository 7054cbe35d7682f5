"""An adapter for an engine in Python. Copy it, and put your own engine into `moves`.

rulespec oracle export classic --lang python -o rules.py
rulespec conform classic -- python template.py
"""

import json
import sys

import rules  # stands in for your engine


def moves(position, roll):
    """Set your engine to the position, and play each legal move on a copy of it.

    position: {"pieces": [[0, 0, 5, 41], ...], "turn": 0}. A piece's number is its progress:
    0 in the yard, 1 on its own start field, and so on into the goal.
    Return [{"from": 5, "to": 8, "next": position}, ...], with None twice for a forced pass,
    and [] if the game is over.
    """
    return rules.moves(position, roll)


def serve():
    answers, sys.stdout = sys.stdout, sys.stderr  # what your engine prints must not mix with them
    for line in sys.stdin:
        try:
            request = json.loads(line)
            answer = {"moves": moves(request["position"], request["roll"])}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
