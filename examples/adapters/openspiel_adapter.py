"""OpenSpiel's maedn. Python cannot set its position, so it is steered by games.

rulespec conform classic --set start_out=0 --steer -- python openspiel_adapter.py [PLAYERS]
"""

import json
import sys

import pyspiel

PLAYERS = int(sys.argv[1]) if len(sys.argv) > 1 else 4
GAME = pyspiel.load_game("maedn", {"players": PLAYERS})
PLACES = 44


def places(state, player):
    """An observation has four flags a field, one a player, from the observer's start field on."""
    flags = state.observation_tensor(player)[player : 4 * PLACES : 4]
    out = [place for place, taken in enumerate(flags, 1) if taken]
    return [0] * (4 - len(out)) + out


def position(state):
    rows = [places(state, player) for player in range(PLAYERS)]
    if state.is_terminal():
        winner = state.returns().index(max(state.returns()))
        return {"pieces": rows, "turn": winner, "winner": winner}
    return {"pieces": rows, "turn": state.child(0).current_player()}


def moves(game, roll):
    state = GAME.new_initial_state()
    for step in game:  # the plain apply_action accepts illegal moves
        state.apply_action_with_legality_check(step["roll"] - 1)
        state.apply_action_with_legality_check(0 if step["from"] is None else step["from"] + 1)
    if state.is_terminal():
        return []
    state.apply_action_with_legality_check(roll - 1)
    mover, answers = state.current_player(), []
    before = places(state, mover)
    for action in state.legal_actions():
        after = position(state.child(action))
        target = next((place for place in after["pieces"][mover] if place not in before), None)
        answers.append({"from": action - 1 if action else None, "to": target, "next": after})
    return answers


for line in sys.stdin:
    try:
        request = json.loads(line)
        answer = {"moves": moves(request["game"], request["roll"])}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
