"""The rules traced once on variables: the term graph that every back end starts from."""

from collections.abc import Sequence
from functools import cached_property

from rulespec.claims import Condition
from rulespec.position import Position
from rulespec.rules.scene import Scene
from rulespec.rules.settings import Rules
from rulespec.rules.step import Choices
from rulespec.terms import Bool, Int, all_of, among, bounds, variable
from rulespec.terms.graph import Substitution


class Model:
    """Any step from any position. `selectors` are the variables behind open options."""

    def __init__(self, rules: Rules, selectors: Sequence[Int] = ()) -> None:
        self.rules = rules
        self.selectors = list(selectors)
        self.before = Scene(rules, rules.any_position())
        self.face = rules.any_face()
        self.options = Choices(self.before, self.face)
        self.choice = variable("choice", 0, len(self.options.walks) - 1)
        self.step = self.options.play(self.choice)
        #: The position's numbers, in the order of `Position.flat`. Unused counters are plain 0.
        self.state = self.before.position.flat()

    @cached_property
    def successor(self) -> list[Int]:
        return self.step.after.position.flat()

    @cached_property
    def allowed(self) -> Bool:
        """The face is on the die, and the rules allow the choice."""
        return among(self.face, self.rules.faces) & self.step.allowed

    @cached_property
    def stays_in_range(self) -> Bool:
        """The variables' ranges are an assumption, until this is proved of every step."""
        return all_of(
            (new >= bounds(old)[0]) & (new <= bounds(old)[1])
            for old, new in zip(self.state, self.successor, strict=True)
        )

    @cached_property
    def afterwards(self) -> Substitution:
        """Turns a statement about the position into one about its successor.

        Terms fold by the variables' ranges, so this is valid only where `stays_in_range`.
        """
        return Substitution(zip(self.state, self.successor, strict=True))

    def at(self, position: Position[int]) -> Substitution:
        return Substitution(zip(self.state, position.flat(), strict=True))

    def trace(self, condition: Condition) -> Bool:
        return condition.at(self.step)
