"""Expressions in words. A part for which there are none stays as it is written, in backticks."""

import ast
import re
from collections.abc import Collection

from rulespec.expressions.language import called
from rulespec.game.names import LETTERS
from rulespec.game.vocabulary import FUNCTIONS, parse

#: Names and calls as conditions. `{0}` is an argument, and `<a|b>` is a if it holds, or else b.
_CONDITIONS = {
    "true": "<always|never>",
    "false": "<never|always>",
    "over": "the game <is|is not> over",
    "passes": "the player <passes|moves>",
    "captures": "the move <captures|does not capture>",
    "doubles": "the roll <is|is not> doubles",
    "captured": "that piece <is|is not> captured",
    "passed": "that piece <is|is not> passed over",
    "won": "{0} <has|has not> won",
    "finished": "{0} <has|has not> finished",
    "safe": "{0} <is|is not> safe",
    "partners": "{0} and {1} <are|are not> partners",
    "in_yard": "{0} has <a|no> piece in the yard",
    "on_track": "{0} has <a|no> piece on the track",
    "in_goal": "{0} has <a|no> piece in the goal",
    "at": "{0} has <a|no> piece on {1}",
}
_NUMBERS = {
    "roll": "the roll",
    "mover": "the mover",
    "turn": "the player to roll",
    "origin": "the move's origin",
    "target": "the move's target",
    "track": "the last track field",
    "last": "the last goal field",
    "owner": "that piece's owner",
    "place": "that piece's progress",
    "captures": "the number of captured pieces",
    "choices": "the number of legal moves",
    "in_yard": "the number of {0}'s pieces in the yard",
    "on_track": "the number of {0}'s pieces on the track",
    "in_goal": "the number of {0}'s pieces in the goal",
    "at": "the number of {0}'s pieces on {1}",
    "front": "the progress of {0}'s front piece",
    "rear": "the progress of {0}'s rear piece",
}
_IDIOMS = {
    "origin == 0": "the piece <comes|does not come> from the yard",
    "origin > 0": "the piece <is|is not> already out",
    "origin > track": "the piece <starts|does not start> in the goal",
    "target > track": "the move <ends|does not end> in the goal",
    "target <= track": "the move <does not end|ends> in the goal",
}
_RELATIONS = {
    ast.Eq: "<is|is not>",
    ast.NotEq: "<is not|is>",
    ast.Lt: "is <less than|at least>",
    ast.LtE: "is <at most|more than>",
    ast.Gt: "is <more than|at most>",
    ast.GtE: "is <at least|less than>",
}
_OPERATORS = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "times", ast.Mod: "modulo"}


def condition_words(text: str) -> str:
    tree = parse(text).tree
    return _Words(tree).condition(tree)


def number_words(text: str) -> str:
    tree = parse(text).tree
    return _Words(tree).number(tree)


def _chosen(template: str, holds: bool) -> str:
    return re.sub(r"<([^<>|]*)\|([^<>|]*)>", r"\1" if holds else r"\2", template)


def _as_written(node: ast.expr) -> str:
    return f"`{ast.unparse(node)}`"


class _Words:
    def __init__(self, tree: ast.expr) -> None:
        loops = (node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension))
        #: A loop may take a name that would otherwise have words.
        self._bound: Collection[str] = {ast.unparse(name).lower() for name in loops}

    def condition(self, node: ast.expr, holds: bool = True) -> str:
        if (idiom := _IDIOMS.get(ast.unparse(node).lower())) and "track" not in self._bound:
            return _chosen(idiom, holds)
        if words := self._filled(_CONDITIONS, node):
            return _chosen(words, holds)
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self.condition(operand, not holds)
            case ast.BoolOp(op=op, values=parts):
                joint = " and " if isinstance(op, ast.And) == holds else " or "
                return joint.join(self._part(part, holds) for part in parts)
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _RELATIONS:
                relation = _chosen(_RELATIONS[type(op)], holds)
                return f"{self.number(left)} {relation} {self.number(right)}"
            case ast.Call(args=[premise, result]) if called(node) == "implies" and holds:
                return f"whenever {self._part(premise, True, True)}, {self._part(result, True)}"
            case ast.Call(args=[later]) if called(node) == "after":
                return f"after the step {self._part(later, holds)}"
            case ast.Call(args=[ast.GeneratorExp() as loop]) if called(node) in ("any", "all"):
                if words := self._quantified(loop, (called(node) == "all") == holds, holds):
                    return words
        return _as_written(node) + (" holds" if holds else " does not hold")

    def _part(self, node: ast.expr, holds: bool, is_set_off: bool = False) -> str:
        """In brackets, where it would not be clear how far it reaches."""
        words = self.condition(node, holds)
        while isinstance(node, ast.UnaryOp):
            node = node.operand
        is_open = called(node) in ("implies", "after", "any", "all") and words[0] != "`"
        is_joined = isinstance(node, ast.BoolOp) and not is_set_off
        return f"({words})" if is_open or is_joined else words

    def _quantified(self, loop: ast.GeneratorExp, is_every: bool, holds: bool) -> str | None:
        [first, *more] = loop.generators
        if more or ast.unparse(first.iter).lower() != "players" or "players" in self._bound:
            return None
        which = " and ".join(self._part(test, True) for test in first.ifs)
        who = f"{'every' if is_every else 'some'} player {ast.unparse(first.target)}"
        return f"for {who}{f' where {which}' * bool(which)}, {self.condition(loop.elt, holds)}"

    def number(self, node: ast.expr) -> str:
        if words := self._filled(_NUMBERS, node):
            return words
        match node:
            case ast.Constant() | ast.Name():
                return ast.unparse(node)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                if all(isinstance(side, ast.Constant | ast.Name) for side in (left, right)):
                    return f"{self.number(left)} {_OPERATORS[type(op)]} {self.number(right)}"
            case ast.Call(args=[later]) if called(node) == "after":
                if self._filled(_NUMBERS, later):
                    return f"{self.number(later)} after the step"
        return _as_written(node)

    def _filled(self, templates: dict[str, str], node: ast.expr) -> str | None:
        if isinstance(node, ast.Name):
            name = node.id.lower()
            return None if name in (*self._bound, *FUNCTIONS) else templates.get(name)
        name = called(node) or ""
        if not (isinstance(node, ast.Call) and name in templates and name in FUNCTIONS):
            return None
        kinds = FUNCTIONS[name].parameters
        if len(kinds) != len(node.args):
            return None
        return templates[name].format(*map(self._argument, kinds, node.args))

    def _argument(self, kind: str, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int(number)) if kind == "player" and number < len(LETTERS):
                return LETTERS[number]
            case ast.Constant(value=int(number)) if kind == "progress":
                return f"progress {number}"
            case ast.Name():
                return self.number(node)
        return _as_written(node)
