"""A game and its players, as the odds engine takes them, and how large that is."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb, prod

from rulespec.engines.odds.contest import Contest
from rulespec.engines.odds.solver import memory_needed
from rulespec.game.board import Board
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.model.model import Model
from rulespec.players.places import Places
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


def model_of(variant: Variant, start: Position[int]) -> Model:
    """Where the last position does not show who finished first, its states keep that."""
    rules = Rules(variant, extra=[Places] * _needs_places(variant))
    return Model(rules, rules.adopted(start))


def _needs_places(v: Variant) -> bool:
    return bool(v.play_on and (len(v.teams or range(v.players)) > 2 or v.send or v.win))


def winning_side(move: Move) -> Int:
    """Of a game's last step."""
    if _needs_places(move.rules.variant):
        return _first([move.after.counter(f"_place{n}") == 1 for n in range(len(move.board.sides))])
    side: Int = pick(move.next_turn, side_numbers(move.board))
    return side if move.rules.variant.teams else move.next_turn


def _first(conditions: Sequence[Bool]) -> Int:
    found: Int = len(conditions) - 1
    for number, holds in reversed(list(enumerate(conditions[:-1]))):
        found = where(holds, number, found)
    return found


def contest_of(model: Model, lineup: Lineup) -> Contest:
    steps = model.throw.steps()
    scores = {s: list(map(s.scored, steps)) for s in dict.fromkeys(filter(None, lineup))}
    policies = [scores[entry] if entry else None for entry in lineup]
    return Contest(
        model.system, side_numbers(model.rules.board), winning_side(model.step), policies
    )


def decided(move: Move) -> tuple[Bool, Int]:
    """Whether a side finishes by the move, and which. Players may play on after that."""
    if not _needs_places(move.rules.variant):
        return move.ends_game, winning_side(move)
    finishes = [
        move.after.won(side[0]) & not_(move.before.won(side[0])) for side in move.board.sides
    ]
    return any_of(finishes), _first(finishes)


def race_of(rules: Rules, start: Position[int], lineup: Lineup) -> Contest:
    """Up to the next side that finishes."""
    model = Model(rules, start)
    contest, (ends, winner) = contest_of(model, lineup), decided(model.step)
    return replace(contest, system=replace(contest.system, ends=ends), winner=winner)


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

    def needed(players: int, pieces: int) -> float:
        cells, sides = rough_size(rules, players, pieces), min(players, len(rules.board.sides))
        return memory_needed(cells, 0, sides, is_chain, players == 2, 1e-6) / 1e9

    fitting = [
        f"--set players={players} " * (players != v.players) + f"--set pieces={max(numbers)}"
        for players in dict.fromkeys([v.players, 2])
        if (numbers := [n for n in range(1, v.pieces + 1) if needed(players, n) < gigabytes])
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
