"""The graph view: fields and pieces are nodes, and a step rewrites the edges between them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rulespec.drawing.layout import Key, edges, fields, key_of
from rulespec.game.names import LETTERS
from rulespec.game.notation import counter_texts, position_text
from rulespec.game.play import Game
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

#: Source, label and target.
Edge = tuple[str, str, str]


class Rewrite(NamedTuple):
    rules: list[str]
    removed: list[Edge]
    added: list[Edge]
    #: The position after the step, and the name of each of its pieces.
    after: Position[int]
    names: Sequence[Sequence[int]]

    def text(self) -> str:
        changes = [
            f"{sign}({' '.join(edge)})"
            for sign, edges in zip("-+", self[1:3], strict=True)
            for edge in edges
        ]
        return f"{', '.join(self.rules)}: {' '.join(changes) or 'no edge changes'}"


def _node(key: Key) -> str:
    kind, player, number = key
    if kind == "ring":
        return f"field{number}"
    return f"yard_{LETTERS[player]}" if kind == "yard" else f"goal_{LETTERS[player]}{number + 1}"


def _edges(rules: Rules, position: Position[int], names: Sequence[Sequence[int]]) -> list[Edge]:
    """Where each piece is, who has the die, and the die's counters."""
    edges = [
        _standing(rules, player, name, place)
        for player, row in enumerate(position.pieces)
        for name, place in sorted(zip(names[player], row, strict=True))
    ]
    return edges + _die_edges(rules, position)


def _standing(rules: Rules, player: int, name: int, place: int) -> Edge:
    return f"{LETTERS[player]}{name + 1}", "at", _node(key_of(rules.board, player, place))


def _die_edges(rules: Rules, position: Position[int]) -> list[Edge]:
    counters = [("die", text, "die") for text in counter_texts(position.shown_counters())]
    return [("die", "turn", f"player_{LETTERS[position.turn]}"), *counters]


def _first_names(rules: Rules) -> list[Sequence[int]]:
    return [range(rules.board.pieces)] * len(rules.board.players)


def rewrites(game: Game) -> Iterator[Rewrite]:
    """Each piece keeps its name through the game."""
    rules, names = game.rules, _first_names(game.rules)
    for played in game.steps:
        removed, added, names = [], [], list(names)
        for player, (was, now) in enumerate(zip(played.before.pieces, played.places, strict=True)):
            if was != now:
                moved = [
                    row for row in zip(names[player], was, now, strict=True) if row[1] != row[2]
                ]
                removed += [_standing(rules, player, name, old) for name, old, _ in sorted(moved)]
                added += [_standing(rules, player, name, new) for name, _, new in sorted(moved)]
                names[player] = [name for _, name in sorted(zip(now, names[player], strict=True))]
        before, after = _die_edges(rules, played.before), _die_edges(rules, played.after)
        removed += [edge for edge in before if edge not in after]
        added += [edge for edge in after if edge not in before]
        yield Rewrite(played.rules_fired, removed, added, played.after, names)


@lru_cache(maxsize=1)
def _fixed_lines(rules: Rules) -> str:
    return ";\n  ".join(["layout=neato", "overlap=false", *_board(rules)])


def _board(rules: Rules) -> Iterator[str]:
    board = rules.board
    shapes = {
        "yard": "house",
        "goal": "box",
        "finish": "box",
        "start": "doublecircle",
        "safe": "octagon",
        "star": "star",
    }
    nodes = {
        _node(key): next((shapes[k] for k in (*field.marks, field.kind) if k in shapes), "circle")
        for key, field in fields(rules).items()
    }
    yield from (f"{name} [shape={shape}]" for name, shape in nodes.items())
    yield from (f"field{here} -> field{there} [label=next]" for here, there in edges(board))
    yield "die [shape=square]"
    for player in board.players:
        me, following = (f"player_{LETTERS[p % len(board.players)]}" for p in (player, player + 1))
        yield f"{me} -> {following} [label=next]"
        for place in (0, *range(board.track, board.last)):
            here, there = (_node(key_of(board, player, p)) for p in (place, place + 1))
            yield f"{here} -> {there} [label={'next' if place else 'enter'}_{LETTERS[player]}]"
        for piece in range(1, board.pieces + 1):
            name = f"{LETTERS[player]}{piece}"
            yield f"{name} [shape=triangle]; {me} -> {name} [label=owns]"


def _graph(rules: Rules, title: str, styled: Sequence[tuple[Edge, str]]) -> str:
    edges = [
        f'{source} -> {target} [label="{label}", style={style}]'
        for (source, label, target), style in styled
    ]
    lines = [f'label="{title}"', _fixed_lines(rules), *edges]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def position_dot(rules: Rules, position: Position[int]) -> str:
    edges = _edges(rules, position, _first_names(rules))
    return _graph(rules, position_text(position), [(edge, "solid") for edge in edges])


def game_dot(game: Game) -> Iterator[str]:
    """The start, then a graph for each step: removed edges are dashed, and added ones bold."""
    yield position_dot(game.rules, game.start)
    for number, rewrite in enumerate(rewrites(game), 1):
        edges = _edges(game.rules, rewrite.after, rewrite.names)
        styled = [(edge, "bold" if edge in rewrite.added else "solid") for edge in edges]
        styled += [(edge, "dashed") for edge in rewrite.removed]
        yield _graph(game.rules, f"step {number}: {', '.join(rewrite.rules)}", styled)
