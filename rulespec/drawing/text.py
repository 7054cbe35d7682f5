"""Games as text. Colour is the caller's to add, and never carries meaning alone."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rulespec.game.names import LETTERS, side_name
from rulespec.game.play import Game, Played, uses_of
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_text
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene, winner

#: A piece of text, and the player in whose colour it is shown.
Span = tuple[str, int | None]
Line = list[Span]

_PLAIN_EVENTS = (
    "pass",
    "enter",
    "walk",
    "next-player",
    "capture",
    "retry",
    "extra-roll",
    "die-left",
    "sum-of-dice",
    "as-stack",
    "for-partner",
)


def status(rules: Rules, position: Position[int]) -> str:
    if not Scene(rules, position).over:
        left = f"to play {roll_text(position.pending)}"
        return f"{LETTERS[position.turn]} {left if position.pending else 'to roll'}"
    if (won := winner(rules, position)) is None:
        return "the game is over"
    side = rules.board.side_of(won)
    return f"{side_name(side)} {'have' if side[1:] else 'has'} won"


def action(played: Played) -> str:
    """What the mover did with the roll."""
    origin, target = played.ply.origin, played.ply.target
    mover = played.mover
    moved = played.step.moved if played.rules.having("takes_along") else 1
    pieces = "" if moved == 1 else f" {moved} pieces"
    text = f"moves{pieces and pieces + ' from'} {origin} to {target}"
    text = "passes" if origin is None else f"enters{pieces}" if (origin, target) == (0, 1) else text
    text += f" for {LETTERS[mover]}" * (mover != played.before.turn and origin is not None)
    text += with_dice(uses_of(played.ply))
    notes = list(_others_moved(played))
    notes += [event for event in played.rules_fired if event not in _PLAIN_EVENTS]
    return text + (f" ({', '.join(notes)})" if notes else "")


def with_dice(uses: Sequence[int] | None) -> str:
    return f" with {'+'.join(map(str, uses))}" if uses else ""


def _others_moved(played: Played) -> Iterator[str]:
    before, mover = played.before.pieces, played.mover
    sends = {rule.name for rule in played.rules.house if rule.entry.table == "send"}
    if sends.isdisjoint(played.rules_fired):
        hit, sent = (
            [p for p, row in enumerate(before) if p != mover and row != played.places[p]],
            [],
        )
    else:
        step = played.step
        hit = [player for player, row in enumerate(step.victims) if any(row)]
        sent = [
            f"{LETTERS[player]} goes {old} to {new}"
            for player, rows in enumerate(zip(before, played.places, step.sendings, strict=True))
            for old, new, rules in zip(*rows, strict=True)
            if any(applies for _, applies, _ in rules)
        ]
    if hit:
        yield f"captures {' and '.join(LETTERS[player] for player in hit)}"
    yield from sent


def house_rules_in(steps: Sequence[Played]) -> list[str]:
    """The sentence of each house rule that had a part in these steps."""
    house = [rule for played in steps[:1] for rule in played.rules.house if rule.stage is not None]
    fired = {name for played in steps for name in played.rules_fired} if house else set()
    return [f"{rule.name}: {rule.says}" for rule in house if rule.name in fired]


def got_text(rules: Rules, position: Position[int], roll: Roll) -> str:
    if not rules.dictated(position):
        return f"rolls {roll_text(roll)}"
    return f"has a bonus of {roll}" if isinstance(roll, int) else f"has {roll_text(roll)} left"


def step_text(played: Played) -> str:
    got = got_text(played.rules, played.before, played.ply.roll)
    return f"{LETTERS[played.before.turn]} {got} and {action(played)}"


def game_lines(game: Game) -> Iterator[Line]:
    """One step a line, with runs of passes folded."""
    number, last = 1, game.steps[-1] if game.steps else None
    for passes, group in groupby(game.steps, lambda s: _is_idle(s) and s is not last):
        run = list(group)
        if passes and len(run) > 1:
            yield [(f"{f'{number}-{number + len(run) - 1}':>8}  {_passes(run)}", None)]
        else:
            for offset, played in enumerate(run):
                yield [(f"{number + offset:>8}  ", None), (step_text(played), played.before.turn)]
        number += len(run)


def _is_idle(played: Played) -> bool:
    return played.ply.origin is None and played.before.pieces == played.after.pieces


def _passes(run: Sequence[Played]) -> str:
    turns = groupby(run, lambda played: played.before.turn)
    rolls = [f"{LETTERS[p]} {' '.join(roll_text(s.ply.roll) for s in steps)}" for p, steps in turns]
    return f"passes: {', '.join(rolls)}"
