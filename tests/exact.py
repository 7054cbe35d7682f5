"""A second opinion on odds: the executed rules, and fractions. For a few hundred positions."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from rulespec.game.notation import read_position
from rulespec.game.play import moves
from rulespec.game.scene import Scene, winner
from rulespec.players.strategies import filled, resolved
from rulespec.variants.checking import rules_for

OPTIMAL = "optimal"


class Chances(NamedTuple):
    #: By player, the chance that its side is the first to finish.
    wins: list[Fraction]
    #: The chance that the game never ends.
    endless: Fraction
    #: The expected number of steps, or None if the game may never end.
    steps: Fraction | None
    positions: int


class TooLarge(Exception):
    pass


def chances(variant, strategies=("random",), start="opening", most=2000):
    """An optimal side makes the most of its own chance to win, whatever an optimal rival does.
    Ties are split evenly. Raises `TooLarge` beyond `most` positions."""
    rules = rules_for(variant)
    seats = [s if s == OPTIMAL else resolved(s) for s in filled(strategies, rules.variant.players)]
    position, sides = read_position(rules, start or "opening"), rules.board.sides
    root = position, _first(rules, position, None)
    graph = _explored(rules, seats, root, most)
    chain = dict(graph)
    for side in sides:
        own = {n for n in graph if seats[n[0].turn] == OPTIMAL and n[0].turn in side}
        rivals = {n for n in graph if seats[n[0].turn] == OPTIMAL} - own
        if own:
            values = _guaranteed(graph, {n for n in graph if n[1] == side[0]}, own, rivals)
            chain |= {n: [(p, _best(o, values, max)) for p, o in graph[n]] for n in own}
    wins = {s[0]: _reaching(chain, {n for n in chain if n[1] == s[0]})[root] for s in sides}
    ends = {node for node in chain if not chain[node]}
    ending = _reaching(chain, ends)
    sure = {node for node in chain if ending[node] == 1} - ends
    steps = _solved(chain, sure, {}, 1)[root] if ending[root] == 1 else None
    by_player = [wins[rules.board.side_of(player)[0]] for player in rules.board.players]
    return Chances(by_player, 1 - ending[root], steps, len({position for position, _ in graph}))


def _first(rules, position, so_far):
    """The first player of the side that finished first, if one has."""
    if not rules.variant.play_on:
        player = winner(rules, position)
        return None if player is None else rules.board.side_of(player)[0]
    done = [side[0] for side in rules.board.sides if Scene(rules, position).won(side[0])]
    return done[0] if done and so_far is None else so_far


def _explored(rules, seats, root, most):
    """For each node and roll: the roll's chance, and the nodes that the player may go to."""
    graph, pending, whole = {}, [root], sum(rules.rolls.odds.values())
    while pending:
        position, first = node = pending.pop()
        if node in graph:
            continue
        if len(graph) == most:
            raise TooLarge
        rolls, graph[node] = defaultdict(Fraction), []
        for chance, weight in () if Scene(rules, position).over else rules.rolls.odds.items():
            rolls[rules.roll_at(position, chance)] += Fraction(weight, whole)
        for roll, share in rolls.items():
            played = moves(rules, position, roll)
            if (seat := seats[position.turn]) != OPTIMAL:
                scores = [seat.scored(move.step) for move in played]
                played = _best(played, dict(zip(played, scores, strict=True)), max)
            options = [(move.after, _first(rules, move.after, first)) for move in played]
            graph[node].append((share, options))
            pending += options
    return graph


def _best(options, values, extreme):
    top = extreme(values[option] for option in options)
    return [option for option in options if values[option] == top]


def _guaranteed(graph, goals, own, rivals):
    """Strategy iteration: the chance of a goal if `own` nodes seek it and `rivals` avoid it."""
    chain = graph | {n: [(p, options[:1]) for p, options in graph[n]] for n in own | rivals}
    while True:
        hopeful = _hopeful(chain | {n: graph[n] for n in rivals}, goals, rivals)
        while True:
            values = _solved(chain, hopeful - goals, dict.fromkeys(goals, 1))
            if not _improve(chain, graph, rivals & hopeful, values, min):
                break
        if not _improve(chain, graph, own, values, max):
            return values


def _improve(chain, graph, nodes, values, extreme):
    """Changes a choice only for a strictly better one, or it could settle on going in circles."""
    changed = False
    for node in nodes:
        for number, (share, options) in enumerate(graph[node]):
            best = _best(options, values, extreme)
            if chain[node][number][1][0] not in best:
                chain[node][number], changed = (share, best[:1]), True
    return changed


def _hopeful(graph, goals, rivals=()):
    """The nodes from which a goal may be reached, whatever is chosen at `rivals`."""
    found, size = set(goals), None
    while size != len(found):
        size = len(found)
        for node in reversed(graph):
            some = all if node in rivals else any
            if node not in found and any(some(o in found for o in os) for _, os in graph[node]):
                found.add(node)
    return found


def _reaching(chain, goals):
    return _solved(chain, _hopeful(chain, goals) - goals, dict.fromkeys(goals, 1))


def _solved(chain, unknown, known, cost=0):
    """Each unknown is `cost` plus the mean of what follows. Other nodes are `known`, or else 0."""
    order = sorted((n for n in chain if n in unknown), key=lambda n: -sum(map(sum, n[0].pieces)))
    index, rows = {node: number for number, node in enumerate(order)}, []
    constant = len(order)
    for number, node in enumerate(order):
        row = defaultdict(Fraction, {constant: Fraction(cost)})
        for share, options in chain[node]:
            for option in options:
                factor = 1 if option in index else known.get(option, 0)
                row[index.get(option, constant)] += factor * share / len(options)
        while (earlier := min(row)) < number:
            factor = row.pop(earlier)
            for later, weight in rows[earlier].items():
                row[later] += factor * weight
        leaves = 1 - row.pop(number, 0)
        rows.append({later: weight / leaves for later, weight in row.items()})
    values = {constant: 1}
    for number in reversed(range(constant)):
        values[number] = sum(weight * values[later] for later, weight in rows[number].items())
    return {n: Fraction(values[index[n]] if n in index else known.get(n, 0)) for n in chain}
