"""What holds of every reachable position, as far as that is quick to prove."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from rulespec.engines.proof.induction import stated
from rulespec.engines.system import Lemma
from rulespec.game.board import START
from rulespec.game.scene import Scene
from rulespec.questions.asking import GameExplorer
from rulespec.terms import Bool, Int, all_of, among, as_int, implies
from rulespec.terms.arrays import Array, Interpreter, in_table
from rulespec.terms.graph import size_of

#: A guess is left out if its terms times those of the step's guard are more.
_MOST_WORK = 2_000_000
#: Likewise for all guesses together, and the terms of the successor.
_ALL_WORK = 8_000_000
_SAMPLES = 40_000


def guessed(explorer: GameExplorer, states: Array) -> list[Lemma]:
    """The guesses that hold of these reachable states."""
    before = explorer.model.before
    largest = _MOST_WORK // max(1000, size_of(explorer.system.guard))
    guesses = [
        stated(
            "a game ends in a finisher's turn", implies(before.over, before.finished(before.turn))
        ),
        stated("only the player to move is on its start field", _leave_start_at_once(before)),
        *_single_places(explorer, states),
        *_combinations(explorer, states),
        *_unseen(explorer, states),
        *explorer.system.hints.guesses(),
    ]
    facts = [lemma.fact() for lemma in guesses]
    pairs = zip(guesses, facts, strict=True)
    kept = {id(fact): one for one, fact in pairs if fact is not True and size_of(fact) <= largest}
    some = states[:, :: 1 + states.shape[1] // _SAMPLES]
    holding = explorer.holding(list(kept.values()), some) if kept else []
    # Where games are long, play has refuted few guesses yet, and Z3 would take long over them.
    room = _ALL_WORK // (1 + size_of(*explorer.system.successor))
    ends = accumulate(size_of(lemma.fact()) for lemma in holding)
    return [lemma for lemma, end in zip(holding, ends, strict=True) if end <= room]


def _leave_start_at_once(scene: Scene) -> Bool:
    return all_of(implies(scene.at(p, START) > 0, scene.turn == p) for p in scene.players)


def _single_places(explorer: GameExplorer, states: Array) -> Iterator[Lemma]:
    """That own pieces do not share the track places on which play has never seen two."""
    board, rows = explorer.rules.board, explorer.model.rows.pieces
    shared = [states[a][states[a] == states[b]] for own in rows for a, b in pairwise(own)]
    single = np.setdiff1d(range(START, board.track + 1), np.concatenate([[], *shared])).tolist()
    if 0 < len(single) < board.track:  # the game's own guesses have the whole track
        is_single = partial(among, options=single)
        yield stated(
            "own pieces share only some places", explorer.model.before.own_apart(is_single)
        )


def _combinations(explorer: GameExplorer, states: Array) -> list[Lemma]:
    """That the counters of a turn only go together as play has seen them."""
    before, rules = explorer.model.before, explorer.rules
    tables: dict[str, list[Int]] = {
        "which counters are set": [as_int(before.counter(n) > 0) for n in rules.turn_counters],
        "the dice left": [*before.pending, before.counter("again")] if rules.pending else [],
    }
    if len(rules.pending) > 1:
        flags = before.pending[1] > 0, before.in_yard(before.mover) > 0
        tables["several dice left and a piece in the yard"] = list(map(as_int, flags))
    lemmas = []
    for name, numbers in tables.items():
        if numbers := [number for number in numbers if not isinstance(number, int)]:
            rows = np.array(Interpreter(explorer.system.state, numbers)(states))
            lemmas.append(
                Lemma(f"{name}: only as play has seen", partial(in_table, numbers, _distinct(rows)))
            )
    return lemmas


def _unseen(explorer: GameExplorer, states: Array) -> Iterator[Lemma]:
    """That a user's counter for a throw never has some value at an end of its range."""
    model, rules = explorer.model, explorer.rules
    for name in (name for name in rules.turn_counters if name in rules.variant.counters):
        highest, seen = rules.counters[name].highest, states[model.rows.counters[name]]
        for number in np.setdiff1d([1, 2, highest - 1, highest], seen).tolist():
            yield stated(f"{name} is never {number}", model.before.counter(name) != number)


def _distinct(table: Array) -> Array:
    keys = np.ravel_multi_index(tuple(table), table.max(axis=1).astype(int) + 1)
    return table[:, np.unique(keys, return_index=True)[1]]


def proved(explorer: GameExplorer, guesses: list[Lemma]) -> list[Bool]:
    lemmas = explorer.system.hints.merged(explorer.prover.invariant_part(guesses, 2))
    return [lemma.fact() for lemma in lemmas]
