"""ludopy, against the rules in its own README.

rulespec conform danish -- python ludopy_adapter.py
python ludopy_adapter.py --log > game.jsonl && rulespec conform danish --log game.jsonl
"""

import json
import random
import sys

import ludopy


def rolled(position, roll):
    game = ludopy.Game()
    for player, places in zip(game.players, position["pieces"], strict=True):
        player.set_pieces(places)
    game.current_player, game.round = position["turn"], 2  # its first round has other rules
    game._dice_generator = lambda: setattr(game, "current_dice", roll)
    return game, game.get_observation()[0][1].tolist()


def play(game, piece):
    """Answers the pending roll, and gives that step as the protocol has it."""
    mover = game.players[game.current_player]
    origin = None if piece is None else int(mover.pieces[piece])
    turn = game.current_player
    game.answer_observation(-1 if piece is None else piece)
    pieces = [player.get_pieces().tolist() for player in game.players]
    # ludopy plays on for second place, where the protocol ends the game.
    after = {"pieces": pieces, "turn": turn if mover.player_winner() else game.current_player}
    return {"from": origin, "to": None if piece is None else pieces[turn][piece], "next": after}


def moves(position, roll):
    game, movable = rolled(position, roll)
    if any(player.player_winner() for player in game.players):
        return []
    return [play(rolled(position, roll)[0], piece) for piece in movable or [None]]


def log_a_game():
    game, dice = ludopy.Game(), random.Random(0)
    game._dice_generator = lambda: setattr(game, "current_dice", dice.randint(1, 6))
    while game.get_winner_of_game() == -1:
        (roll, movable, *_), turn = game.get_observation()
        piece = dice.choice(movable.tolist()) if len(movable) else None
        print(json.dumps({"turn": turn, "roll": roll, **play(game, piece)}))


def serve():
    for line in sys.stdin:
        try:
            request = json.loads(line)
            answer = {"moves": moves(request["position"], request["roll"])}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer), flush=True)


log_a_game() if "--log" in sys.argv else serve()
