"""Terms that update the tables which they look up, one record after the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulespec.terms import Int, Term
from rulespec.terms.arrays import Array, dtype_for
from rulespec.terms.native.llvm import Function, VectorWriter

_AHEAD = 12  # records
_LARGE = 4000  # instructions, from which optimising takes longer than most runs


class Store(NamedTuple):
    table: Term
    #: It must lie within the table.
    index: Int  # type: ignore[assignment]
    value: Int


class InPlace:
    """A record has a value for each input, and sees what those before it have stored."""

    def __init__(
        self,
        inputs: Sequence[Int],
        stores: Sequence[Store],
        result: Int,
        first: Sequence[Int] = (),
    ) -> None:
        """The terms that come `first` are worked out in their order, which can spare registers.

        It is quickest if the inputs are places in the table of the first store.
        """
        self.dtype, self._stores = dtype_for(inputs), stores  # which keep the tables alive
        code = _ScalarWriter(inputs, 8 * self.dtype.itemsize)
        code.define([*first, result, *(part for store in stores for part in store)])
        code.prefetch(stores[0].table)
        for table, index, value in stores:
            size = 8 * table.array.itemsize
            address = code.address(table, code.value(index, 64), "i64")
            code.lines.append(f"store i{size} {code.value(value, size)}, ptr {address}")
        code.store(code.value(result, 64), "%b", 0, 64)
        self._run = Function(code, effort=2 if len(code.lines) < _LARGE else 1)

    def __call__(self, records: Array) -> Array:
        """The result for each row."""
        results = np.empty(len(records), np.int64)
        if len(results):
            self._run(np.ascontiguousarray(records, self.dtype), results, results, len(results))
        return results


class _ScalarWriter(VectorWriter):
    """It loads each input where that is first needed."""

    def __init__(self, inputs: Sequence[Int], width: int) -> None:
        super().__init__(lanes=1)
        self._fields, self._width = {id(name): n for n, name in enumerate(inputs)}, width

    def expression(self, term: Term) -> str:
        if term.op != "var":
            return super().expression(term)
        return self._field("%lane", self._fields[id(term)], self.width(term))

    def _field(self, record: str, number: int, width: int) -> str:
        records = f"[{len(self._fields)} x i{self._width}], ptr %a"
        address = self.emit(f"getelementptr {records}, i64 {record}, i64 {number}")
        return self.resize(self.gather(address, self._width), self._width, width, False)

    def prefetch(self, table: Term) -> None:
        """The places that a later record names. Waiting for them would double the time."""
        later, last = self.emit(f"add i64 %lane, {_AHEAD}"), self.emit("sub i64 %length, 1")
        record = self.emit(f"call i64 @llvm.umin(i64 {later}, i64 {last})")
        for number in range(len(self._fields)):
            address = self.address(table, self._field(record, number, 64), "i64")
            self.lines.append(f"call void @llvm.prefetch(ptr {address}, i32 0, i32 3, i32 1)")

    def vector(self, width: int) -> str:
        return f"i{width}"

    def constant(self, value: int, width: int) -> str:
        return str(value % (1 << width))

    def gather(self, addresses: str, width: int) -> str:
        return self.emit(f"load i{width}, ptr {addresses}")
