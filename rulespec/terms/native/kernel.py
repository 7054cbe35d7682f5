"""Evaluating terms for many lanes at once."""

from collections.abc import Callable, Sequence

import numpy as np

from rulespec.terms import Term, Value
from rulespec.terms.arrays import Array, Interpreter, dtype_for

#: Tables are padded to a multiple of this, which suits every processor's vectors.
ALIGN = 64

# Compiling costs about as much as interpreting this many lanes, and one interpreted call as
# much as `_CALL` lanes. Both grow with the graph alike.
_WORTH_COMPILING = 600_000
_CALL = 10_000
# LLVM's time grows faster than the graph: large ones get no optimisation, and huge ones no code.
_LARGE = 10_000
_LARGEST_COMPILED = 100_000


class Kernel:
    """Maps a table with a row for each input to one with a row for each output.

    `uniforms` are further inputs with one value for all lanes. A kernel starts on NumPy, and
    turns to native code once it has seen enough work to pay for the compiler.
    """

    def __init__(
        self, inputs: Sequence[Value], outputs: Sequence[Value], uniforms: Sequence[Value] = ()
    ) -> None:
        self.inputs, self.outputs, self.uniforms = inputs, outputs, uniforms
        self._in, self._out = dtype_for(inputs), dtype_for(outputs)
        #: That of a table which needs no copy.
        self.dtype = self._in
        self._interpreter = Interpreter([*inputs, *uniforms], outputs)
        self._native: Callable[[Array, Array, Array, int], None] | None = None
        self._work = 0

    def __call__(self, table: Array, uniforms: Sequence[int] | Array = ()) -> Array:
        length = table.shape[1]
        self.expect(length + _CALL)
        if self._native is None or not length:
            result = np.empty((len(self.outputs), length), self._out)
            for row, values in zip(result, self._interpreter([*table, *uniforms]), strict=True):
                row[:] = values
            return result
        padded = -(-length // ALIGN) * ALIGN
        if padded != length or table.dtype != self._in or not table.flags.c_contiguous:
            table, given = np.zeros((len(table), padded), self._in), table
            table[:, :length] = given
        result = np.empty((len(self.outputs), padded), self._out)
        self._native(table, result, np.asarray(uniforms, np.int32), padded)
        return result[:, :length]

    def expect(self, lanes: int) -> None:
        """Announces work, so that a large job runs natively from its start."""
        self._work += lanes
        small = len(self._interpreter.order) <= _LARGEST_COMPILED
        if self._native is None and self._work > _WORTH_COMPILING and small:
            self.compile()

    def compile(self) -> None:
        from rulespec.terms.native.llvm import Function, VectorWriter, host_lanes

        code = VectorWriter(host_lanes())
        width_in, width_out = 8 * self._in.itemsize, 8 * self._out.itemsize
        for row, name in enumerate(self.inputs):
            if isinstance(name, Term):
                code.bind(name, code.load("%a", row, width_in), width_in)
        for index, name in enumerate(self.uniforms):
            width = code.width(name)
            scalar = code.emit(
                f"load i32, ptr {code.emit(f'getelementptr i32, ptr %c, i64 {index}')}"
            )
            narrow = scalar if width == 32 else code.emit(f"trunc i32 {scalar} to i{width}")
            code.bind(name, code.splat(narrow, width), width)
        for row, output in enumerate(self.outputs):
            code.store(code.value(output, width_out), "%b", row, width_out)
        self._native = Function(code, effort=0 if len(self._interpreter.order) > _LARGE else 1)
