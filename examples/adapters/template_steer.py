"""An adapter for an engine that can only be played from the opening. Copy it, and put your own
engine into `Game`.

rulespec oracle export classic --lang python -o rules.py
rulespec conform classic --steer -- python template_steer.py
"""

import json
import sys

import rules  # stands in for your engine


class Game:
    def __init__(self):
        """Start a new game."""
        self.position = rules.OPENING

    def moves(self, roll):
        """Play each legal move on a copy of the game. This one must stay as it is.

        Return [{"from": 5, "to": 8, "next": {"pieces": [[0, 0, 8, 41], ...], "turn": 1}}, ...],
        with None twice for a forced pass, and [] if the game is over. A piece's number is its
        progress: 0 in the yard, 1 on its own start field, and so on into the goal.
        """
        return rules.moves(self.position, roll)

    def play(self, step):
        """Make the die show step["roll"], and play the move from step["from"] to step["to"].

        Both are None for a pass. Raise an exception if the engine does not allow the step.
        """
        said = {key: step[key] for key in ("from", "to", "uses") if key in step}
        fitting = [move for move in self.moves(step["roll"]) if said.items() <= move.items()]
        if not fitting:
            raise ValueError(f"the engine does not allow {step}")
        # Where two moves have the same ends, "by" names the way of the later one.
        self.position = fitting[-1 if "by" in step else 0]["next"]


game, played = None, []


def moves(steps, roll):
    """The moves after these steps. A game that continues the last one is not played anew."""
    global game, played
    if game is None or steps[: len(played)] != played:
        game, played = Game(), []
    current, game = game, None  # a step that fails may leave it half played
    for step in steps[len(played) :]:
        current.play(step)
    game, played = current, list(steps)
    return game.moves(roll)


def serve():
    answers, sys.stdout = sys.stdout, sys.stderr  # what your engine prints must not mix with them
    for line in sys.stdin:
        try:
            request = json.loads(line)
            answer = {"moves": moves(request["game"], request["roll"])}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
