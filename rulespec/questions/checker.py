"""`check`: deciding properties."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, NamedTuple

from rulespec.engines.efforts import BRIEF
from rulespec.engines.proof.induction import Proof
from rulespec.game.memory import plain_game
from rulespec.game.notation import position_json, position_text
from rulespec.game.pitfalls import pitfalls
from rulespec.game.play import Game
from rulespec.game.rolls import roll_json
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.variant import Variant
from rulespec.game.vocabulary import parse
from rulespec.questions.asking import (
    NEARLY_ALL,
    Blocker,
    GameExplorer,
    Outcome,
    Question,
    meeting,
    settle,
    witness,
)
from rulespec.questions.claims import Condition, Kind, Property, from_expression
from rulespec.questions.forgetting import plain_outcome
from rulespec.questions.house_rules import HouseRuleUse, applying, use_of
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError, OutOfTime, unknown_name
from rulespec.support.notebook import notebook_html
from rulespec.variants.validation import name_of

Verdict = Literal["proved", "violated", "unknown"]
#: Is told each property's verdict once, as soon as it is known, and maybe on another thread.
Decided = Callable[[Property, Verdict], None]

_WITNESS_TACTICS = 11


class Result(NamedTuple):
    property: Property
    verdict: Verdict
    #: The variant's reason for not promising this property.
    waiver: str | None = None
    #: The game that breaks the property, or that proves a claim about some game.
    game: Game | None = None
    shortest: bool = False
    #: It is proved that no such game has fewer steps than this.
    at_least: int = 0
    #: Proved, but the premise never occurs.
    vacuous: bool = False
    #: A game in which the premise occurs.
    witness: Game | None = None
    proof: Proof | None = None
    blocker: Blocker | None = None
    timed_out: bool = False
    #: How many random games showed no failure, where that was the engine.
    cases: int | None = None
    #: The condition that `proof` rules out, from the end of `game` if there is one; or else the
    #: one that its ranking leads to.
    excluded: Condition | None = None

    def is_trapped(self) -> bool:
        """Whether the proof is that no game goes on from the end of this one to its own end."""
        return self.property.kind is Kind.ALWAYS_POSSIBLE and self.verdict == "violated"

    def complaint(self) -> str:
        """What went wrong, in a sentence."""
        claim, game = self.property, self.game
        if claim.sometimes or game is None:
            return "No game from the opening can get there."
        on_step = claim.condition.on_step
        if claim.complaint:
            return claim.complaint(
                game.steps[-1].step if on_step else Scene(game.rules, game.position)
            )
        subject = "the last step" if on_step else position_text(game.position)
        return f"This does not hold of {subject}: {claim.claim}"

    def to_json(self, rules: Rules) -> dict[str, Any]:
        data = {
            "property": self.property.name,
            "claim": self.property.claim,
            "verdict": self.verdict,
            "waived": self.waiver is not None,
            "waiver": self.waiver,
            "vacuous": self.vacuous,
            "game": self.game and self.game.to_json(),
            "witness": self.witness and self.witness.to_json(),
        }
        if self.verdict == "violated":
            data |= {"message": self.complaint(), "shortest": self.shortest}
            data |= {"at_least": self.at_least}
        if self.cases is not None:
            data["cases"] = self.cases
        return data | evidence_json(rules, self.proof, self.blocker, self.timed_out)


def evidence_json(
    rules: Rules, proof: Proof | None, blocker: Blocker | None, timed_out: bool
) -> dict[str, Any]:
    data: dict[str, Any] = {"timed_out": True} if timed_out else {}
    if proof:
        data |= {"method": proof.method, "lemmas": [lemma.text for lemma in proof.lemmas]}
        data |= {"ranking": list(proof.ranking)} if proof.ranking else {}
    if blocker:
        data["blocker"] = {
            "position": position_json(rules, blocker.position),
            "roll": roll_json(blocker.roll),
        }
    return data


class Report(NamedTuple):
    rules: Rules
    results: list[Result]
    #: Whether the properties were asked for by name, so that waivers do not excuse them.
    named: bool = False
    house_rules: Sequence[HouseRuleUse] = ()

    @property
    def binding(self) -> list[Result]:
        return [result for result in self.results if self.named or result.waiver is None]

    @property
    def verdict(self) -> Verdict:
        return overall(result.verdict for result in self.binding)

    def result(self, name: str) -> Result:
        return {result.property.name: result for result in self.results}[name]

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        results = [result.to_json(self.rules) for result in self.results]
        return {
            "variant": self.rules.variant.name,
            "verdict": self.verdict,
            "results": results,
            "house_rules": [use.to_json() for use in self.house_rules],
        }


def out_of_time(rules: Rules, claims: Sequence[Property], named: bool) -> Report:
    waives = rules.variant.waives
    results = [Result(claim, "unknown", waives.get(claim.name), timed_out=True) for claim in claims]
    return Report(rules, results, named)


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    seen = set(verdicts)
    return "violated" if "violated" in seen else "unknown" if "unknown" in seen else "proved"


def chosen(
    variant: Variant,
    given: Sequence[Property],
    names: Sequence[str],
    family: Collection[Variant] = (),
) -> list[Property]:
    """Of the given properties and the variant's own, those that are named, or else that concern
    it or any of its family."""
    known: dict[str, Property] = {}
    for claim in [*given, *(from_expression(*entry) for entry in variant.properties.items())]:
        if known.setdefault(claim.name, claim) is not claim:
            raise InputError(f"two properties have the name {claim.name}")
    wanted = list(dict.fromkeys(map(name_of, names)))
    for kind, listed in (("property", wanted), ("property in [waives]", list(variant.waives))):
        for name in listed:
            if name not in known:
                raise InputError(unknown_name(kind, name, known))
    if wanted:
        return [claim for name, claim in known.items() if name in wanted]
    return [claim for claim in known.values() if any(map(claim.concerns, family or [variant]))]


def refuse_won_opening(rules: Rules) -> None:
    """With no step to judge, every claim about steps would be proved."""
    if Scene(rules, rules.opening).over:
        where = rules.variant.located("win" if rules.variant.win else "opening")
        raise InputError(f"{where}: the opening is already won, so there is nothing to check")


def refuse_misleading(
    rules: Rules, claims: Sequence[Property], named: bool, counters: Collection[str]
) -> None:
    """Raises if the verdict would rest on an expression that cannot mean what it seems to."""
    refuse_won_opening(rules)
    variant = rules.variant
    for name in (claim.name for claim in claims if named or claim.name not in variant.waives):
        if name in variant.properties:
            for error in pitfalls(parse(variant.properties[name]), rules, counters):
                raise InputError(f"{variant.located('properties', name)}: {error}")


def goal_of(claim: Property) -> Condition:
    """What a game has to meet in order to break the claim, or else to bear it out."""
    return claim.condition.negated() if claim.kind is Kind.ALWAYS else claim.condition


def question_for(explorer: GameExplorer, claim: Property) -> Question:
    effort = BRIEF if claim.name in explorer.rules.variant.waives else None  # seldom read
    if claim.kind is Kind.ALWAYS_POSSIBLE:
        from rulespec.questions.finishing import Finishing

        return Finishing(explorer, claim.condition, effort)
    if own := claim.own_question(explorer.rules):
        return own(explorer)
    return Question(explorer, goal_of(claim), short=not claim.sometimes, effort=effort)


@contextmanager
def provers(budget: Budget) -> Iterator[ThreadPoolExecutor]:
    """Threads for proofs. Z3 releases the interpreter lock, so they do run side by side."""
    threads = max(2, min(os.cpu_count() or 1, 8))
    with ThreadPoolExecutor(threads, initializer=budget.adopt_thread) as pool:
        try:
            yield pool
        except BaseException:
            budget.cancel()
            raise


def check(
    rules: Rules,
    claims: Sequence[Property],
    named: bool,
    budget: Budget,
    seed: int,
    decided: Decided | None = None,
) -> Report:
    explorer = GameExplorer(rules, budget, seed)
    _vet(explorer, [claim for claim in claims if claim.condition.user_code])
    questions = [question_for(_explorer_for(claim, explorer, seed), claim) for claim in claims]
    if decided:
        _announce(claims, questions, decided)
    if len(questions) == 1:
        budget.fair_share = NEARLY_ALL
    with provers(budget) as pool:
        # A proof that ends here, even badly, is taken up again when its question is settled.
        waived = [
            q for c, q in zip(claims, questions, strict=True) if c.name in rules.variant.waives
        ]
        order = sorted(questions, key=lambda q: (q.condition.on_step, q not in waived))
        pool.submit(lambda: explorer.prover.range_proof)
        proofs = {q: pool.submit(q.try_plain_proof) for q in order if q.short}
        # Meanwhile the games: a won one is also the witness of most premises.
        for question in questions:
            if not question.short:
                question.answer(tactics=1)
        for claim, question in zip(claims, questions, strict=True):
            if claim.kind is Kind.ALWAYS and claim.name not in rules.variant.waives:
                _premise(question.explorer, claim, tactics=1)
        for question in filter(proofs.__contains__, waived):  # these are expected to have games
            wait([proofs[question]])
            question.answer(tactics=3)
    for claim, question in zip(claims, questions, strict=True):
        if claim.kind is Kind.ALWAYS and (proof := question.answer(tactics=1).proof):
            question.explorer.known += [m._replace(text=f"{claim.name} holds") for m in proof.own]
    settle(questions)
    results = list(map(result_of, claims, questions))
    results = [_with_witness(q.explorer, r) for q, r in zip(questions, results, strict=True)]
    return Report(rules, results, named, [_use(explorer, claim) for claim in applying(rules)])


def _announce(claims: Sequence[Property], questions: Sequence[Question], decided: Decided) -> None:
    untold = {claim.name: claim for claim in claims}

    def tell(name: str, outcome: Outcome) -> None:
        if claim := untold.pop(name, None):
            decided(claim, _verdict_of(claim, outcome))

    for claim, question in zip(claims, questions, strict=True):
        question.listener = partial(tell, claim.name)


def _verdict_of(claim: Property, outcome: Outcome) -> Verdict:
    if outcome.verdict == "unknown":
        return "unknown"
    return "proved" if (outcome.verdict == "found") == claim.sometimes else "violated"


def _vet(explorer: GameExplorer, claims: Sequence[Property]) -> None:
    if claims:
        from rulespec.questions.vetting import vetting_for

        vetting = vetting_for(explorer.model, explorer.machine, explorer.budget)
        for claim in claims:
            vetting.vet_property(claim)


def _explorer_for(claim: Property, shared: GameExplorer, seed: int) -> GameExplorer:
    rules = claim.rules_from(shared.rules)
    return shared if rules is shared.rules else GameExplorer(rules, shared.budget, seed)


def _use(explorer: GameExplorer, claim: Property) -> HouseRuleUse:
    outcome = witness(explorer, claim.condition, _WITNESS_TACTICS)
    applies = None if outcome.verdict == "unknown" else outcome.verdict == "found"
    use = use_of(explorer.rules, claim.name, applies, explorer.rules.counters)
    return use._replace(timed_out=outcome.timed_out)


def result_of(claim: Property, question: Question) -> Result:
    explorer = question.explorer
    outcome = plain_outcome(explorer.rules, question.answer())
    result = Result(
        claim, _verdict_of(claim, outcome), explorer.rules.variant.waives.get(claim.name)
    )
    if outcome.verdict == "unknown":
        return result._replace(blocker=outcome.blocker, timed_out=outcome.timed_out)
    if outcome.proof:
        result = result._replace(proof=outcome.proof, excluded=question.condition)
    if outcome.verdict == "found":
        return result._replace(
            game=outcome.game, shortest=outcome.shortest, at_least=outcome.at_least
        )
    if claim.sometimes:
        return result._replace(game=Game(explorer.rules, explorer.model.start))
    return result


def _with_witness(explorer: GameExplorer, result: Result) -> Result:
    if result.verdict != "proved" or result.property.sometimes:
        return result
    if result.property.kind is Kind.ALWAYS_POSSIBLE:
        ended = witness(explorer, result.property.condition, _WITNESS_TACTICS)
        if ended.verdict == "unreachable":
            raise result.property.condition.disagreement("on whether a game can end")
        return result._replace(witness=ended.game)
    premise = _premise(explorer, result.property, _WITNESS_TACTICS)
    try:
        if premise.game and (broken := meeting(premise.game, goal_of(result.property))):
            raise result.property.condition.disagreement(f"at {position_text(broken.position)}")
    except OutOfTime:
        return result
    game = premise.game and plain_game(premise.game)
    return result._replace(witness=game, vacuous=premise.verdict == "unreachable")


def _premise(explorer: GameExplorer, claim: Property, tactics: int) -> Outcome:
    always = claim.condition._replace(test=lambda _: True)
    return witness(explorer, claim.premise or always, tactics)
