"""Which rule decides whether a candidate is in the answer."""

from rulespec.game.events import objections
from rulespec.game.step import Step
from rulespec.terms import Bool, any_of, at_least, not_, pick, where


class Judged:
    """The candidate that a step chose, whether it may be played or not."""

    def __init__(self, step: Step) -> None:
        self.step, throw = step, step.throw
        #: For each candidate, whether each ban or duty keeps the player from it.
        self.objections = [objections(throw, index) for index in range(len(throw.candidates))]
        self.plays: Bool = pick(step.choice, throw.playable)
        against = {
            name: pick(step.choice, [one[name] for one in self.objections])
            for name in self.objections[0]
        }
        is_sole = not_(at_least(2, against.values()))
        lasts = self._lasting()
        after = {name: lasts[stage] for stage, (name, _) in enumerate(throw.narrowings, 1)}
        #: For each rule, whether it alone keeps the candidate from the answer.
        self.decides = {
            name: objects & is_sole & after.get(name, lasts[0]) for name, objects in against.items()
        }
        #: Whether the answer would change if the engine judged this candidate otherwise.
        self.shows = self.plays | any_of(self.decides[name] for name in throw.bans[0])

    def _lasting(self) -> list[Bool]:
        """Before each duty, and after the last: would the rest leave the candidate, if let in?"""
        throw = self.step.throw
        lasts: list[Bool] = [True]
        lefts = [throw.legal, *(left for _, left in throw.narrowings)]
        for (applies, duty), left in reversed(
            list(zip(throw.rules.duty_order, lefts, strict=False))
        ):
            pairs = zip(left, throw.candidates, strict=True)
            meets = [ok is not False and applies & duty.test(one) for ok, one in pairs]
            binds = any_of(ok & met for ok, met in zip(left, meets, strict=True))
            is_met = pick(self.step.choice, meets)
            # The only one that meets a duty is then the only one left.
            lasts.insert(0, where(binds, is_met & lasts[0], is_met | lasts[0]))
        return lasts
