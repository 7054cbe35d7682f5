"""ludo-king-engine, which numbers the ring once for all colours and the goal lanes from 100.

rulespec conform ludo_king.toml -- python ludo_king_adapter.py
"""

import json
import sys

from ludo_engine import LudoGame
from ludo_engine.models import PlayerColor, TokenState

COLOURS = [PlayerColor.RED, PlayerColor.GREEN, PlayerColor.YELLOW, PlayerColor.BLUE]
RING, TRACK, LANE, FINISH = 52, 51, 100, 57


def progress(player, token):
    if token.is_in_home():
        return 0
    if token.position >= LANE:
        return token.position - LANE + TRACK + 1
    return (token.position - player.start_position) % RING + 1


def put(game, player, token, place):
    if place > TRACK:
        token.position = place - TRACK - 1 + LANE
        token.state = TokenState.FINISHED if place == FINISH else TokenState.HOME_COLUMN
    else:
        token.position, token.state = (player.start_position + place - 1) % RING, TokenState.ACTIVE
    game.board.add_token(token, token.position)


def rolled(position, roll):
    game = LudoGame(COLOURS)
    for player, places in zip(game.players, position["pieces"], strict=True):
        for token, place in zip(player.tokens, places, strict=True):
            if place:
                put(game, player, token, place)
    game.current_player_index = position["turn"]
    game.consecutive_sixes = position.get("sixes", 0) + 1 if roll == 6 else 0
    return game


def play(position, roll, piece):
    game, turn = rolled(position, roll), position["turn"]
    game.play_turn(piece, roll)
    pieces = [[progress(player, token) for token in player.tokens] for player in game.players]
    after = {"pieces": pieces, "turn": game.current_player_index}
    if piece is None:
        return {"from": None, "to": None, "next": after}
    return {"from": position["pieces"][turn][piece], "to": pieces[turn][piece], "next": after}


def moves(position, roll):
    game = rolled(position, roll)
    if any(player.has_won() for player in game.players):
        return []
    movable = [move.token_id for move in game.get_valid_moves(game.get_current_player(), roll)]
    return [play(position, roll, piece) for piece in movable or [None]]


for line in sys.stdin:
    try:
        request = json.loads(line)
        answer = {"moves": moves(request["position"], request["roll"])}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
