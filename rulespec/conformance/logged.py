"""`conform --log`: the games that an engine played with its own dice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.known import Failure, Known, digest_of
from rulespec.conformance.mismatches import Cause
from rulespec.formats.logs import Log
from rulespec.formats.replaying import Fault, judge
from rulespec.game.explain import answer_at
from rulespec.game.notation import position_text
from rulespec.game.play import Game, rolls_at
from rulespec.game.ruleset import Rules
from rulespec.support.errors import InputError, quoted


def from_logs(rules: Rules, logs: Mapping[str, Log], known: Known) -> Conformance:
    """Each log's first illegal step is a case of the rule that it breaks."""
    by_cause: dict[Cause, list[Finding]] = defaultdict(list)
    failures, steps = [], 0
    for file, log in logs.items():
        game, fault = judge(rules, log)
        steps += len(game.steps) + bool(fault)
        if fault:
            cause = Cause("logs a step against the rules", fault.rule)
            # Nothing after the step can be judged, so it is known only if all that is the same.
            rest = [entry.to_json() for entry in log.entries[fault.number - 1 :]]
            digest = digest_of(position_text(game.position), rest)
            failures.append(Failure(cause.id, digest, f"step {fault.number}", digest in known))
            by_cause[cause].append(_logged(cause, file, game, fault, digest in known))
    if not steps:
        raise InputError("the logs hold no steps to check")
    findings = list(map(_merged, by_cause.values()))
    remarks = known.remarks([cause.id for cause in by_cause])
    if unread := sorted({key for log in logs.values() for key in log.unread(rules)}):
        remarks.append(
            f"Not checked, as these rules do not know them: {', '.join(map(quoted, unread[:9]))}"
        )
    return Conformance(rules, steps, findings, failures, remarks)


def _logged(cause: Cause, file: str, game: Game, fault: Fault, is_known: bool) -> Finding:
    rolls, logged = rolls_at(game.rules, game.position), fault.entry
    roll = logged.ply.roll if logged.ply.roll in rolls else rolls[0]
    observed = {
        "log": file,
        "step": fault.number,
        "logged": logged.to_json(),
        "reason": fault.reason,
    }
    expected = answer_at(game.rules, game.position, roll)
    return Finding(cause, 1, expected, observed, game, excused=int(is_known))


def _merged(findings: Sequence[Finding]) -> Finding:
    earliest = min(findings, key=lambda finding: (finding.known, finding.observed["step"]))
    return earliest._replace(cases=len(findings), excused=sum(f.excused for f in findings))
