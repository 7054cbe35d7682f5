"""A game and its players, as the odds engine takes them, and how large that is."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import comb, prod

from rulespec.engines.odds.contest import Contest
from rulespec.engines.odds.solver import memory_needed
from rulespec.engines.simulator import Policy
from rulespec.game.board import Board
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.step import Move
from rulespec.model.model import Model
from rulespec.players.setups import vet_lineup
from rulespec.players.strategies import (
    OPTIMAL,
    Strategy,
    StrategyLike,
    filled,
    is_optimal,
    resolved,
)
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.terms import Bool, Int, any_of, not_, pick, where
from rulespec.variants.checking import rules_for
from rulespec.variants.loading import load_variant

#: For each player a strategy, or None for optimal play.
Lineup = Sequence[Strategy | None]


def lineup_of(
    rules: Rules, strategies: Sequence[StrategyLike], start: Position[int], budget: Budget
) -> Lineup:
    seats = [None if is_optimal(one) else resolved(one, also=[OPTIMAL]) for one in strategies]
    if None in seats and len(rules.board.sides) != 2:
        raise InputError(
            f"optimal play needs two sides, and this game has {len(rules.board.sides)}: among "
            "more, what is best depends on who helps whom. Name strategies, or set players=2"
        )
    vet_lineup(rules, list(filter(None, seats)), start, budget)
    return filled(seats, rules.variant.players)


def names_in(lineup: Lineup) -> list[str]:
    return [entry.name if entry else OPTIMAL for entry in lineup]


def side_numbers(board: Board) -> list[int]:
    """By player."""
    return [board.sides.index(board.side_of(player)) for player in board.players]


def decided(move: Move) -> tuple[Bool, Int]:
    """Whether a side finishes by the move, and which. Players may play on after that."""
    v, sides = move.rules.variant, move.board.sides
    if v.play_on and (len(sides) > 2 or v.send or v.win):
        finishes = [move.after.won(side[0]) & not_(move.before.won(side[0])) for side in sides]
        return any_of(finishes), _first(finishes)
    # The turn stays with the winner.
    winner = pick(move.next_turn, side_numbers(move.board)) if v.teams else move.next_turn
    return move.ends_game, winner


def _first(conditions: Sequence[Bool]) -> Int:
    found: Int = len(conditions) - 1
    for number, holds in reversed(list(enumerate(conditions[:-1]))):
        found = where(holds, number, found)
    return found


def race_of(rules: Rules, start: Position[int], lineup: Lineup) -> Contest:
    """Up to the next side that finishes."""
    model = Model(rules, start)
    ends, winner = decided(model.step)
    system = replace(model.system, ends=ends)
    return Contest(system, side_numbers(rules.board), winner, _policies(model, lineup))


def whole_game_of(rules: Rules, start: Position[int], lineup: Lineup) -> Contest:
    """For the length where players play on. Who wins does not matter for that."""
    model, sides = Model(rules, start), [player % 2 for player in rules.board.players]
    return Contest(model.system, sides, 0, _policies(model, lineup))


def _policies(model: Model, lineup: Lineup) -> list[Policy | None]:
    steps = model.throw.steps()
    scores = {s: list(map(s.scored, steps)) for s in dict.fromkeys(filter(None, lineup))}
    return [scores[entry] if entry else None for entry in lineup]


def rough_size(rules: Rules, players: int, pieces: int) -> int:
    """About how many positions the game has, with so many players and pieces."""
    board = rules.board
    if rules.variant.own_landing == "stack":
        placings = comb(board.last + pieces, pieces)
    else:
        fields, outs = board.last - board.has_finish, range(pieces + 1)
        placings = sum(comb(fields, n) * (1 + board.has_finish * (pieces - n)) for n in outs)
    values = (
        (min(counter.highest, 2) + 1) ** (players if counter.per_player else 1)
        for counter in rules.counters.values()
    )
    return int(placings**players * players * prod(values))


def too_large(rules: Rules, start: Position[int], lineup: Lineup, gigabytes: float) -> InputError:
    v, is_chain = rules.variant, None not in lineup

    def fits(players: int, pieces: int) -> bool:
        cells, sides = rough_size(rules, players, pieces), min(players, len(rules.board.sides))
        if memory_needed(cells, 0, sides, is_chain, players == 2, 1e-6) > gigabytes * 1e9:
            return False
        with suppress(InputError):  # teams, or an opening, may not go with it
            return bool(rules_for(load_variant(v, players=players, pieces=pieces)))
        return False

    fitting = [
        f"--set players={players} " * (players != v.players) + f"--set pieces={max(numbers)}"
        for players in dict.fromkeys([v.players, 2])
        if (numbers := [n for n in range(1, v.pieces + 1) if fits(players, n)])
        and (players, max(numbers)) != (v.players, v.pieces)
    ]
    size = f"about {rough_size(rules, v.players, v.pieces):.0e} positions".replace("e+", "e")
    what = f"the game has {size}" if start == rules.opening else f"of the game's {size}, too many"
    what += "" if start == rules.opening else " can follow from this one"
    later = "an endgame with --from" if start == rules.opening else "a later position"
    return InputError(
        f"too large to solve in {gigabytes:g} GB (--memory): {what}. "
        f"What would fit: {'; '.join([*fitting, later])}. `simulate` and `advise` take any size"
    )
