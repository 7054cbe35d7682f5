"""Writing terms as LLVM IR over vectors, one position a lane, and compiling it."""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, cast

import llvmlite.binding as llvm

from rulespec.support.budget import awaited, fulfil
from rulespec.terms import Term, Value, is_bool
from rulespec.terms.bits import BitWriter, bits_for
from rulespec.terms.graph import walk

_INSTRUCTIONS = {"mod": "urem", "eq": "icmp eq", "ule": "icmp ule", "sle": "icmp sle"}
_INSTRUCTIONS |= {"div": "udiv", "shr": "lshr"}


@cache
def _host() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def host_lanes() -> int:
    """How many bytes the processor's widest vectors hold."""
    features = _host()[1]
    return 64 if "+avx512bw" in features else 32 if "+avx2" in features else 16


@cache
def _compiler(process: int) -> SimpleQueue[Callable[[], object]]:
    """The jobs of the one thread that talks to LLVM. A forked process needs its own.

    LLVM cannot be stopped, and holds a lock that even freeing code waits for. This way neither
    the deadline nor Ctrl-C waits for it.
    """
    jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def work() -> None:
        while True:
            jobs.get()()

    Thread(target=work, daemon=True).start()
    return jobs


class VectorWriter(BitWriter):
    """Collects the instructions of one function."""

    def __init__(self, lanes: int) -> None:
        super().__init__()
        self.lanes = lanes
        self.lines: list[str] = []

    def vector(self, width: int) -> str:
        return f"<{self.lanes} x i{width}>"

    def emit(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def width_for(self, low: int, high: int) -> int:
        return max(8, 1 << (bits_for(low, high) - 1).bit_length())

    def compares_signed(self, low: int, high: int, width: int) -> bool:
        return high < 1 << (width - 1)  # most processors compare signed lanes faster

    def constant(self, value: int, width: int) -> str:
        return f"splat (i{width} {value % (1 << width)})"

    def resize(self, name: str, old: int, new: int, signed: bool) -> str:
        if old == new:
            return name
        how = "trunc" if new < old else "sext" if signed else "zext"
        return self.emit(f"{how} {self.vector(old)} {name} to {self.vector(new)}")

    def operation(self, op: str, width: int, *operands: str) -> str:
        kind = self.vector(width)
        if op == "not":
            return self.emit(f"xor {kind} {operands[0]}, {self.constant(1, 1)}")
        if op == "ones":
            return self.emit(f"call {kind} @llvm.ctpop({kind} {operands[0]})")
        if op == "where":
            condition, then, otherwise = operands
            return self.emit(
                f"select {self.vector(1)} {condition}, {kind} {then}, {kind} {otherwise}"
            )
        result = operands[0]
        for operand in operands[1:]:
            result = self.emit(f"{_INSTRUCTIONS.get(op, op)} {kind} {result}, {operand}")
        return result

    def expression(self, term: Term) -> str:
        if term.op == "table":
            return f"inttoptr (i64 {term.array.ctypes.data} to ptr)"
        if term.op != "lookup":
            return super().expression(term)
        table, index = cast(tuple[Term, Term], term.args)
        width, size = max(32, self.width_for(-1, index.high)), 8 * table.array.itemsize
        addresses = self.address(table, self.sized(index, width), self.vector(width))
        return self.resize(self.gather(addresses, size), size, self.width(term), False)

    def address(self, table: Term, index: str, kind: str) -> str:
        size, start = 8 * table.array.itemsize, self.names[id(table)]
        return self.emit(f"getelementptr i{size}, ptr {start}, {kind} {index}")

    def gather(self, addresses: str, width: int) -> str:
        kind, everywhere = self.vector(width), f"{self.vector(1)} {self.constant(1, 1)}"
        arguments = f"<{self.lanes} x ptr> {addresses}, i32 1, {everywhere}, {kind} poison"
        return self.emit(f"call {kind} @llvm.masked.gather({arguments})")

    def bind(self, variable: Value, name: str, width: int) -> None:
        """Gives a variable the value of a signed vector of this width."""
        if isinstance(variable, Term):
            self.names[id(variable)] = self.resize(name, width, self.width(variable), True)

    def define(self, roots: Iterable[Value]) -> None:
        for term in walk(roots, self.names):
            self.names[id(term)] = self.expression(term)

    def value(self, value: Value, width: int) -> str:
        """A number or truth value as a vector of this width."""
        self.define([value])
        if isinstance(value, Term) and is_bool(value):
            return self.resize(self.names[id(value)], 1, width, False)
        return self.sized(value, width)

    def cell(self, table: str, row: int, width: int) -> str:
        """The address of the current lanes in one row of a table."""
        offset = self.emit(f"add i64 {self.emit(f'mul i64 %length, {row}')}, %lane")
        return self.emit(f"getelementptr i{width}, ptr {table}, i64 {offset}")

    def load(self, table: str, row: int, width: int) -> str:
        return self.emit(f"load {self.vector(width)}, ptr {self.cell(table, row, width)}, align 1")

    def store(self, name: str, table: str, row: int, width: int) -> None:
        address = self.cell(table, row, width)
        self.lines.append(f"store {self.vector(width)} {name}, ptr {address}, align 1")

    def splat(self, scalar: str, width: int) -> str:
        kind = self.vector(width)
        first = self.emit(f"insertelement {kind} poison, i{width} {scalar}, i32 0")
        return self.emit(
            f"shufflevector {kind} {first}, {kind} poison, {self.vector(32)} zeroinitializer"
        )


class Function:
    """The collected instructions, run for each vector of lanes in three tables' rows.

    Its arguments are the tables `%a`, `%b` and `%c`, and the `%length` of their rows, which is
    a positive multiple of the lanes. It runs without the interpreter lock. `effort` is LLVM's
    level of optimisation, from 0 to 3.
    """

    def __init__(self, writer: VectorWriter, effort: int) -> None:
        body = "\n".join(writer.lines)
        source = f"""
            define void @run(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %length) #0 {{
            entry:
              br label %top
            top:
              %lane = phi i64 [0, %entry], [%next, %bottom]
              {body}
              br label %bottom
            bottom:
              %next = add i64 %lane, {writer.lanes}
              %more = icmp slt i64 %next, %length
              br i1 %more, label %top, label %done
            done:
              ret void
            }}
            attributes #0 = {{ nounwind "prefer-vector-width"="512" }}
        """
        jobs = _compiler(os.getpid())
        compiled: Future[tuple[Any, int]] = Future()
        jobs.put(partial(fulfil, compiled, partial(_compile, source, effort)))
        engine, address = awaited(compiled)
        weakref.finalize(self, jobs.put, engine.close).atexit = False
        self._run = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, ctypes.c_int64)(address)

    def __call__(self, a: Any, b: Any, c: Any, length: int) -> None:
        self._run(a.ctypes.data, b.ctypes.data, c.ctypes.data, length)


def _compile(source: str, effort: int) -> tuple[Any, int]:
    """The engine that owns the code, and the address of its function."""
    module, (cpu, features) = llvm.parse_assembly(source), _host()
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu=cpu, features=features, opt=effort, jit=True
    )
    if effort > 1:
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine, engine.get_function_address("run")
