"""A state machine of terms, run natively until every lane is done, with dice in the loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulespec.terms import Bool, Term, Value
from rulespec.terms.arrays import Array
from rulespec.terms.native.llvm import Function, VectorWriter, host_lanes

#: Each generator gives one 64-bit number at a time, which is a byte for each of 8 lanes.
#: That holds at every vector width, so results do not depend on the processor.
LANES_A_GENERATOR = 8
_LARGE = 12_000  # instructions, from which optimising takes longer than most runs
_HEADER = 64  # bytes at the start of the log, which hold its number of entries


class Automaton(NamedTuple):
    #: Each variable of the state, with its next value.
    state: Sequence[tuple[Value, Value]]
    #: Variables from 0 to 255, which are drawn anew in each round.
    randoms: Sequence[Value]
    #: What is logged, in the rounds in which `logs` holds of the lane.
    logged: Sequence[Value]
    logs: Bool
    #: The loop ends when this holds of no lane.
    running: Bool


class Loop:
    def __init__(self, automaton: Automaton, lanes: int | None = None, effort: int = 3) -> None:
        """An `effort` of 1 compiles several times faster, and its code is a little slower."""
        self.lanes = lanes or host_lanes()
        code = VectorWriter(self.lanes)
        self._widths = [8, *map(code.width, automaton.logged)]
        self._entry = self.lanes * sum(self._widths) // 8
        self._stopped = np.zeros(1, np.uint8)
        _LoopWriter(code, automaton, self._widths, self._entry).write(self._stopped.ctypes.data)
        self._function = Function(code, effort if len(code.lines) < _LARGE else 0)

    def stop(self) -> None:
        """Ends this and every later run at once, from any thread. Their logs are cut short."""
        self._stopped[0] = 1

    def __call__(self, state: Array, seeds: Array, most_entries: int) -> Array:
        """A row for each logged value, and a column for each entry, lane by lane in no fixed order.

        `state` has a row for each variable, and `seeds` four numbers for each generator. No lane
        may log more than `most_entries` times.
        """
        log = np.empty(_HEADER + (self.lanes * most_entries + 1) * self._entry, np.uint8)
        found = []
        for first in range(0, state.shape[1], self.lanes):
            own_seeds = seeds[
                :, first // LANES_A_GENERATOR : (first + self.lanes) // LANES_A_GENERATOR
            ]
            lanes = np.ascontiguousarray(state[:, first : first + self.lanes], np.int32)
            self._function(lanes, log, np.ascontiguousarray(own_seeds, np.uint64), self.lanes)
            found.append(self._entries(log))
        return np.concatenate(found, axis=1)

    def _entries(self, log: Array) -> Array:
        rounds = int(log[:8].view(np.int64)[0])
        fields = [(f"f{n}", f"u{width // 8}", self.lanes) for n, width in enumerate(self._widths)]
        table = log[_HEADER : _HEADER + rounds * self._entry].view(np.dtype(fields))
        hits = np.divmod(np.flatnonzero(table["f0"] != 0), self.lanes)
        return np.array([table[name][hits] for name, _, _ in fields[1:]], np.int64)


class _LoopWriter:
    """`%a` holds the first state, `%b` takes the log, and `%c` holds the generators' seeds."""

    def __init__(
        self, code: VectorWriter, automaton: Automaton, widths: list[int], entry: int
    ) -> None:
        self.code, self.automaton, self.widths, self.entry = code, automaton, widths, entry
        self.words = f"<{code.lanes // LANES_A_GENERATOR} x i64>"

    def write(self, stop_flag: int) -> None:
        code, automaton = self.code, self.automaton
        state = [
            (row, v, new) for row, (v, new) in enumerate(automaton.state) if isinstance(v, Term)
        ]
        firsts = [
            code.resize(code.load("%a", row, 32), 32, code.width(v), True) for row, v, _ in state
        ]
        seeds = [code.emit(f"load {self.words}, ptr {self._word(n)}, align 8") for n in range(4)]
        code.lines += ["br label %round", "round:"]
        phis_at = len(code.lines)
        code.names |= {id(v): f"%state{row}" for row, v, _ in state}
        generator = [f"%seed{n}" for n in range(4)]
        for random in automaton.randoms:
            drawn, generator = self._xoshiro(generator)
            code.names[id(random)] = code.emit(f"bitcast {self.words} {drawn} to {code.vector(8)}")
        entries = self._log()
        phis = [f"%entries = phi i64 [0, %top], [{entries}, %round]"]
        for (row, v, new), first in zip(state, firsts, strict=True):
            kind, after = code.vector(code.width(v)), code.value(new, code.width(v))
            phis.append(f"%state{row} = phi {kind} [{first}, %top], [{after}, %round]")
        for n, (first, after) in enumerate(zip(seeds, generator, strict=True)):
            phis.append(f"%seed{n} = phi {self.words} [{first}, %top], [{after}, %round]")
        flag = code.emit(f"load volatile i8, ptr inttoptr (i64 {stop_flag} to ptr)")
        wanted = code.emit(f"icmp eq i8 {flag}, 0")
        goes_on = code.emit(f"and i1 {wanted}, {self._any(automaton.running)}")
        code.lines.append(f"br i1 {goes_on}, label %round, label %over")
        code.lines += ["over:", f"store i64 {entries}, ptr %b, align 1"]
        code.lines[phis_at:phis_at] = phis

    def _word(self, number: int) -> str:
        offset = number * self.code.lanes // LANES_A_GENERATOR
        return self.code.emit(f"getelementptr i64, ptr %c, i64 {offset}")

    def _any(self, condition: Bool) -> str:
        code = self.code
        flags = code.emit(f"bitcast {code.vector(1)} {code.value(condition, 1)} to i{code.lanes}")
        return code.emit(f"icmp ne i{code.lanes} {flags}, 0")

    def _log(self) -> str:
        """Always writes the next entry, and keeps it only if some lane logs: no branch."""
        code, automaton = self.code, self.automaton
        at = code.emit(
            f"getelementptr i8, ptr %b, i64 {code.emit(f'mul i64 %entries, {self.entry}')}"
        )
        offset = _HEADER
        for value, width in zip([automaton.logs, *automaton.logged], self.widths, strict=True):
            address = code.emit(f"getelementptr i8, ptr {at}, i64 {offset}")
            code.lines.append(
                f"store {code.vector(width)} {code.value(value, width)}, ptr {address}, align 1"
            )
            offset += code.lanes * width // 8
        kept = code.emit(f"zext i1 {self._any(automaton.logs)} to i64")
        return code.emit(f"add i64 %entries, {kept}")

    def _xoshiro(self, state: list[str]) -> tuple[str, list[str]]:
        """xoshiro256++ by Blackman and Vigna: a number, and the next state."""

        def op(name: str, left: str, right: str | int) -> str:
            right = right if isinstance(right, str) else f"splat (i64 {right})"
            return self.code.emit(f"{name} {self.words} {left}, {right}")

        def rotated(word: str, bits: int) -> str:
            return op("or", op("shl", word, bits), op("lshr", word, 64 - bits))

        a, b, c, d = state
        drawn = op("add", rotated(op("add", a, d), 23), a)
        c, d = op("xor", c, a), op("xor", d, b)
        return drawn, [
            op("xor", a, d),
            op("xor", b, c),
            op("xor", c, op("shl", b, 17)),
            rotated(d, 45),
        ]
