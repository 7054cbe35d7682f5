"""How `conform` does on faults of the form "rule R is ignored, only while C holds".

The conditions were written apart from the suite's goals. Each preset's suite is made once.
"""

import argparse
import math
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from itertools import compress, cycle, islice
from random import Random

import rulespec
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.explaining.record import Record
from rulespec.conformance.known import Known
from rulespec.conformance.runs import Run
from rulespec.conformance.sieve import columns, evaluator
from rulespec.game.explain import protocol_moves
from rulespec.game.lapses import lapsed, rule_names
from rulespec.game.play import rolls_at
from rulespec.game.vocabulary import parse
from rulespec.oracles.server import Oracle
from rulespec.oracles.suite import Suite, random_cases
from rulespec.questions.asking import Question
from rulespec.questions.claims import Condition
from rulespec.support.budget import Budget
from rulespec.terms import any_of
from rulespec.variants.checking import rules_for

OTHERS = "for q in players if q != mover"


def simple_condition(rules, random):
    board, pick = rules.board, random.choice
    player, number = pick(board.players), random.randint(0, board.pieces - 1)
    whose = pick(["mover", "mover", "mover + 1", "mover - 1", str(player)])
    place, face = random.randint(2, board.track - 1), pick(rules.faces)
    counters = [
        f"{name}{'(mover)' * counter.per_player} {pick(['== 0', '> 0', '== 1'])}"
        for name, counter in rules.counters.items()
        if counter.highest and not name.startswith("_")
    ]
    return pick(
        [
            f"mover == {player}",
            f"mover != {player}",
            f"roll == {face}",
            f"roll {pick(['<=', '>='])} {face}",
            f"roll % 2 == {face % 2}",
            f"in_yard({whose}) == {number}",
            f"in_yard({whose}) == pieces",
            f"on_track({whose}) {pick(['==', '>'])} {number}",
            f"in_goal({whose}) == {number}",
            f"in_goal({whose}) > {number // 2}",
            f"at({whose}, 1) > 0",
            f"at({whose}, last) > 0",
            f"at({whose}, {place}) > 0",
            f"front({whose}) > {place}",
            f"any(in_goal(q) == pieces - 1 {OTHERS})",
            f"all(in_yard(q) > 0 {OTHERS})",
            f"any(on_track(q) == 0 {OTHERS})",
            f"any(on_field(q, field(mover, 1)) {OTHERS})",
            f"any(0 < x <= track and at({whose}, x) > 1 for x in places({whose}))",
            f"any(0 < x <= track and safe(x) for x in places({whose}))",
            f"progress(mover) {pick('<>')} progress(mover + 1)",
            f"origin {pick('<>')} {place}",
            pick(["origin == 0", "origin == 1", "origin > track", "origin % 2 == 0"]),
            pick(["origin == front(mover)", "safe(origin)", "at(mover, origin) > 1"]),
            pick(["target > track", "target == last", "captures > 0", "safe(target)"]),
            pick(
                [*counters, "pending > 0", "doubles"] if rules.pending else counters or ["roll > 3"]
            ),
            *counters[:1],
        ]
    )


def condition(rules, random):
    """One in five has two parts."""
    parts = 2 if random.random() < 0.2 else 1
    return " and ".join(simple_condition(rules, random) for _ in range(parts))


class Bench:
    def __init__(self, preset, seconds):
        self.rules, self.seconds = rules_for(preset), seconds
        self.suite = Suite(self.rules, None, Budget(math.inf), 0)
        self.questions = list(self.suite.questions())
        self.table = columns(self.rules, self.questions)
        self.record = Record(Examiner(self.rules, None, False))
        self.record.reported |= {"winner", *self.rules.opening.shown_counters()}
        self.bearing = cache(lambda name: self.differences(name, "true", self.table))

    def differences(self, name, when, table):
        return self.record.sieve.differences(lapsed(self.rules, name, when))(table)

    def fails(self, faulty, position, roll):
        """By the plain comparison, which lets the same game in other steps pass."""
        exchange = Exchange(position, roll, {"moves": protocol_moves(faulty, position, roll)})
        return not self.record.judge.is_right(exchange)

    def is_caught(self, name, when):
        """Both filters only save time: the comparison decides."""
        faulty, model = lapsed(self.rules, name, when), self.suite.explorer.model
        moves = [model.throw.play(0), *(one.tried for one in model.throw.candidates)]
        holds = evaluator(model.system.inputs[:-1], [any_of(map(parse(when).holds, moves))])
        likely = compress(self.questions, self.bearing(name) & (holds(self.table)[0] != 0))
        if any(self.fails(faulty, *case[:2]) for case in islice(likely, 8)):
            return True
        suspects = compress(self.questions, self.differences(name, when, self.table))
        return any(self.fails(faulty, *case[:2]) for case in suspects)

    def outcome(self, name, when):
        """Of a fault that is not caught, the checker is asked what `diff` asks: can a game get to
        where it shows? All those questions share their lemmas."""
        faulty, explorer = lapsed(self.rules, name, when), self.suite.explorer
        try:
            protocol_moves(faulty, self.rules.opening, self.rules.rolls.all[0])
            if self.is_caught(name, when):
                return "caught"
        except (rulespec.InputError, RecursionError):  # the rule acts before C is known
            return "ill-formed"
        parting = Condition(lambda step: self.record.sieve.may_differ(step.throw, faulty), True)
        with explorer.budget.limited(self.seconds):
            answer = Question(explorer, parting, short=False).answer()
        if answer.game is None:
            return "harmless" if answer.verdict == "unreachable" else "undecided"
        last = answer.game.steps[-1]
        return "missed" if self.fails(faulty, last.before, last.ply.roll) else "harmless"

    def faults(self, random):
        """The rules take turns, of those that are shown to matter if they are always ignored."""
        names = [
            n for n in rule_names(self.rules) if self.outcome(n, "true") in ("caught", "missed")
        ]
        return ((name, condition(self.rules, random)) for name in cycle(names))

    def is_explained(self, name, when):
        """One finding, with that rule, and a condition that gives the same faults."""
        examiner = Examiner(self.rules, Oracle(lapsed(self.rules, name, when)), False)
        first = examiner.put(self.rules.opening, rolls_at(self.rules, self.rules.opening)[0], [])
        findings = Run(examiner, self.suite.explorer, Known(), 0).of(first, self.questions).findings
        said = [(f.cause.rule, f.when and f.when.exact and f.when.expression) for f in findings]
        is_right = len(said) == 1 and said[0][0] == name and self.are_alike(name, when, said[0][1])
        if not is_right:
            print(f"  not explained: {name} while {when}: {said}", flush=True)
        return is_right

    def are_alike(self, name, when, said):
        fresh = columns(self.rules, list(islice(random_cases(self.suite.explorer, 1), 20_000)))
        try:
            return bool(said) and all(
                (self.differences(name, when, table) == self.differences(name, said, table)).all()
                for table in (self.table, fresh)
            )
        except (rulespec.InputError, RecursionError):
            return False


def measure(preset, given):
    bench, random = Bench(preset, given.timeout), Random(f"{given.seed} {preset}")
    tally, caught, faults = Counter(), [], bench.faults(random)
    while tally["caught"] + tally["missed"] < given.faults:
        name, when = next(faults)
        tally[outcome := bench.outcome(name, when)] += 1
        caught += [(name, when)] * (outcome == "caught")
        if outcome in ("missed", "undecided"):
            print(f"  {outcome}: {name} while {when}", flush=True)
    explained = sum(bench.is_explained(*fault) for fault in random.sample(caught, given.explained))
    print(f"{preset}: {dict(tally)}; {explained} of {given.explained} explained", flush=True)


def time_conform(preset):
    """The whole command, with `oracle serve` as a fast engine."""
    command, start = [sys.executable, "-m", "rulespec"], time.perf_counter()
    engine = [*command, "oracle", "serve", preset]
    subprocess.run([*command, "conform", preset, "--", *engine], check=True, capture_output=True)
    print(f"{preset}: conform takes {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=rulespec.preset_names())
    parser.add_argument("--faults", type=int, default=300, help="that matter, for each preset")
    parser.add_argument("--explained", type=int, default=5, help="of those, to read the findings")
    parser.add_argument("--timeout", type=float, default=5, help="to decide whether one matters")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--times", action="store_true", help="time conform instead")
    arguments = parser.parse_args()
    for preset in arguments.presets:
        time_conform(preset) if arguments.times else measure(preset, arguments)
