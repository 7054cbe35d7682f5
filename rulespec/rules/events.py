"""Names for the rules at work in a step, to explain it and to measure coverage."""

from rulespec.rules.bans import BANS
from rulespec.rules.duties import DUTIES
from rulespec.rules.settings import Rules
from rulespec.rules.step import Choices, Step
from rulespec.terms import Bool, any_of, not_


def fired(step: Step) -> dict[str, Bool]:
    """By name, whether each rule that moves pieces or the turn had a part in this step."""
    walk, throw, handover = step.walk, step.throw, step.handover
    walks = step.travels
    sheltered = any_of(landing.on_sheltered for landing in walk.landings)
    return {
        "pass": step.passes,
        "enter": walks & walk.enters,
        "walk": walks & not_(walk.enters | walk.backward),
        "walk-backward": walks & walk.backward,
        "six-counts-seven": walks & (throw.distance != throw.roll),
        "bounce": walks & walk.bounces,
        "clamp": walks & walk.clamps,
        "star": walks & walk.jumps,
        "capture": walks & walk.captures,
        "self-capture": walks & any_of(walk.own_victims),
        "share": walks & sheltered & not_(walk.repelled),
        "repelled": walks & walk.repelled,
        "missed-capture": any_of(step.punished),
        "third-six": throw.is_third_six,
        "bonus": handover.bonus > 0,
        "extra-roll": handover.extra_roll,
        "retry": handover.retry,
        "next-player": not_(handover.keeps_turn),
        "win": not_(handover.goes_on),
    }


def objections(options: Choices, index: int) -> dict[str, Bool]:
    """By name, whether each ban or duty keeps the player from this candidate."""
    verdicts = dict(options.bans[index])
    allowed = options.legal[index]
    for name, left in options.narrowings:
        verdicts[name] = verdicts.get(name, False) | (allowed & not_(left[index]))
        allowed = left[index]
    return verdicts


def reason(rules: Rules, name: str) -> str:
    """The sentence behind a name from `objections`."""
    if name in rules.variant.forbid:
        return f"the house rule forbids a move where {rules.variant.forbid[name]}"
    if name in rules.variant.prefer:
        return f"the house duty prefers a move where {rules.variant.prefer[name]}"
    return BANS[name].reason if name in BANS else DUTIES[name].reason
