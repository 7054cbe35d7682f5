"""`solve` beside Storm, on two-player `classic` with two pieces each and random play.

Storm gets a compact model that is written for this one game, and keeps the pieces sorted. It uses
optimistic value iteration at 1e-6, which is sound, and here quicker than its default. Both run as
whole processes. Usage: storm.py [SPACING], where 10 is the full board.
"""

import sys
import tempfile
from pathlib import Path

from timing import RULESPEC, measured

STORM = """
import json, sys, stormpy
program = stormpy.parse_prism_program(sys.argv[1])
[question] = stormpy.parse_properties('P=? [F "won0"]', program)
model = stormpy.build_model(program, [question])
settings = stormpy.environments
sound = settings.sound()
sound.solver().set_linear_equation_solver_type(settings.EquationSolverType.NATIVE)
methods = settings.NativeLinearEquationSolverMethod
sound.solver().native().method = methods.OPTIMISTIC_VALUE_ITERATION
result = stormpy.model_checking(model, question, only_initial_states=True, environment=sound)
chance = result.get_value(model.initial_states[0])
print(json.dumps({"wins": [chance], "positions": model.nr_states}))
"""


def outcomes(turn, face, track):
    """The mover has x <= y, and the other u <= v. 0 is the yard, and the goal follows the track."""
    x, y, u, v = ("a0", "a1", "b0", "b1") if turn == 0 else ("b0", "b1", "a0", "a1")
    half, last = track // 2, track + 4
    then = "true" if face == 6 else f"(turn'={1 - turn})"
    rest = "" if face == 6 else f"&{then}"

    def captures(hit):
        return f"({u}'={v}={hit}|{u}={hit}?0:{u})&({v}'={v}={hit}?{u}:{v})"

    def seen(piece):
        """Where the piece lands, as the other counts."""
        on_track = f"{piece}<={track - face}?{piece}-{half - face}:-1"
        return f"({piece}<={half - face}?{piece}+{half + face}:({on_track}))"

    enters = f"({x}=0&{y}!=1)" if face == 6 else "false"
    rear = f"({x}>0&{x}<={last - face}&{x}+{face}!={y})"
    front = f"({y}>0&{y}<={last - face}&!{enters})"
    ordered = f"({x}'=min({x}+{face},{y}))&({y}'=max({x}+{face},{y}))"
    yield f"({rear}?({front}?1/12:1/6):0):{ordered}&{captures(seen(x))}{rest}"
    yield f"({front}?({rear}?1/12:1/6):0):({y}'={y}+{face})&{captures(seen(y))}{rest}"
    yield f"({rear}|{front}|{enters}?0:1/6):{then}"
    if face == 6:
        yield f"({enters}?1/6:0):({x}'=min(1,{y}))&({y}'=max(1,{y}))&{captures(half + 1)}"


def model(spacing):
    track = 4 * spacing
    lines = ["dtmc", "module game", "turn:[0..1] init 0;"]
    lines += [f"{piece}:[0..{track + 4}] init 0;" for piece in ("a0", "a1", "b0", "b1")]
    for turn in (0, 1):
        branches = [branch for face in range(1, 7) for branch in outcomes(turn, face, track)]
        lines.append(f"[] turn={turn}&a0<={track}&b0<={track} -> " + "\n+ ".join(branches) + ";")
    lines += [f"[] a0>{track}|b0>{track} -> true;", "endmodule", f'label "won0" = a0>{track};']
    return "\n".join(lines)


def storm(spacing):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "classic.prism")).write_text(model(spacing))
        return measured("Storm", [sys.executable, "-c", STORM, path])


def main(spacing=10):
    settings = ["players=2", "pieces=2", "start_out=0", f"spacing={spacing}"]
    flags = [f"--set={setting}" for setting in settings]
    solve = [*RULESPEC, "solve", "classic", *flags, "--strategy", "random", "--json"]
    ours, theirs = measured("rulespec", solve), storm(spacing)
    assert abs(ours[0] - theirs[0]) < 1e-5, "the answers differ"
    speed, memory = theirs[1] / ours[1], ours[2] / theirs[2]
    print(f"rulespec has {speed:.1f} times Storm's speed, in {memory:.2f} of its memory")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
