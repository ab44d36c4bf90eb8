"""Code as straight-line machine code, made by LLVM for this CPU. It gives the same results as its steps would.

It has no operands' rows to look up, and keeps most cells in registers. But it is slow to make, and has no loops.
"""

import itertools
from collections.abc import Generator, Iterator
from typing import NamedTuple

import llvmlite.binding as llvm
import numpy as np
from numba import config
from numba.core.codegen import get_host_cpu_features

from engines.circuit.code import Code, Routine, call_code
from engines.circuit.layout import PRODUCT, Layout

# LLVM's time grows faster than a function's length, so a routine is cut into functions of about this many operands.
_PIECE = 400

# Longer code would take seconds to make, and outgrow the CPU's caches.
_MOST_OPERANDS = 40_000


class NativeCompiler:
    """Owns the machine code that it makes."""

    def __init__(self, layout: Layout, lanes: int) -> None:
        self._layout, self._lanes = layout, lanes
        self._context = llvm.get_global_context()  # one of our own could be collected before the engine that uses it
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", self._context), _target_machine())
        self._names = (f"piece{number}" for number in itertools.count())

    def compile(self, routine: Routine) -> Generator[None, None, Code | None]:
        """Pauses after each piece of the work. The code is sure to write only the routine's copies and what it keeps.

        Returns None for a routine that loops or is too long.
        """
        layout = self._layout
        if layout.loops[routine.cone].any() or np.diff(layout.offsets)[routine.cone].sum() > _MOST_OPERANDS:
            return None
        addresses = []
        for name, piece in zip(self._names, _pieces(layout, routine), strict=False):
            yield
            text = _Function(layout, self._lanes).text(name, piece)
            self._engine.add_module(llvm.parse_assembly(text, self._context))
            self._engine.finalize_object()
            addresses.append(self._engine.get_function_address(name))
        return call_code(addresses)


class _Item(NamedTuple):
    """A row to work out, or one that is on the sheet already; and where to write it."""

    row: int
    operands: list[int]  # none if it is on the sheet
    targets: list[int]  # wires: odd ones get its negation


def _pieces(layout: Layout, routine: Routine) -> list[list[_Item]]:
    items = {
        row: _Item(row, layout.operands_of(row) if routine.cone[row] else [], [])
        for row in _depth_first(layout, routine)
    }
    for target, source in zip(routine.targets.tolist(), routine.sources.tolist(), strict=True):
        items[source >> 1].targets.append(2 * target + (source & 1))
    sizes = itertools.accumulate(len(item.operands) + len(item.targets) for item in items.values())
    piece_of = {row: size // _PIECE for row, size in zip(items, sizes, strict=True)}
    read_later = {read for row, item in items.items() for read in item.operands if piece_of[read] != piece_of[row]}
    for row in read_later.union(routine.kept.tolist()):
        if items[row].operands:
            items[row].targets.append(2 * row)
    return [list(piece) for _, piece in itertools.groupby(items.values(), lambda item: piece_of[item.row])]


def _depth_first(layout: Layout, routine: Routine) -> Iterator[int]:
    """Each row soon after its operands, so that few values are waiting at any time."""
    seen, stack = set(), [*routine.kept.tolist(), *(routine.sources[::-1] >> 1).tolist()]
    while stack:
        row = stack.pop()
        if row < 0:  # its operands are done
            yield ~row
        elif row not in seen:
            seen.add(row)
            stack += [~row, *(layout.operands_of(row) if routine.cone[row] else [])]


class _Function:
    """LLVM's text for a function of the sheet's address. `volatile` spares LLVM a slow search for a better order."""

    def __init__(self, layout: Layout, lanes: int) -> None:
        self._layout, self._type = layout, f"<{lanes // 64} x i64>"
        self._pointer = f"{self._type}*"  # not `ptr`, which the LLVM of older numbas refuses
        self._ones = f"<{', '.join(['i64 -1'] * (lanes // 64))}>"
        self._values: dict[int, str] = {}
        self._lines: list[str] = []

    def text(self, name: str, piece: list[_Item]) -> str:
        for row, operands, targets in piece:
            if operands:
                self._values[row] = self._cell(row, iter(operands))
            for target in targets:
                value, address = self._read(row, target & 1 == 1), self._address(target >> 1)
                self._lines.append(f"store volatile {self._type} {value}, {self._pointer} {address}, align 8")
        return "\n".join([f"define void @{name}({self._pointer} %sheet) nounwind {{", *self._lines, "ret void }"])

    def _cell(self, row: int, operands: Iterator[int]) -> str:
        shape = self._layout.shapes[row].tolist()
        sorts = [sort for sort, count in enumerate(shape) for _ in range(count)]
        if self._layout.kinds[row] == PRODUCT:
            return self._fold("and", (self._read(next(operands), sort > 0) for sort in sorts))
        pairs = ((self._read(next(operands), sort > 1), self._read(next(operands), sort > 0)) for sort in sorts)
        return self._fold("or", (self._fold("and", iter(pair)) for pair in pairs))

    def _fold(self, operation: str, values: Iterator[str]) -> str:
        result = next(values)
        for value in values:
            result = self._emit(f"{operation} {self._type} {result}, {value}")
        return result

    def _read(self, row: int, negated: bool) -> str:
        value = self._values.get(row) or self._load(row)
        return self._emit(f"xor {self._type} {value}, {self._ones}") if negated else value

    def _load(self, row: int) -> str:
        return self._emit(f"load volatile {self._type}, {self._pointer} {self._address(row)}, align 8")

    def _address(self, row: int) -> str:
        return self._emit(f"getelementptr {self._type}, {self._pointer} %sheet, i64 {row}")

    def _emit(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name


def _target_machine() -> llvm.TargetMachine:
    """For the CPU that numba compiles for."""
    cpu = llvm.get_host_cpu_name() if config.CPU_NAME is None else config.CPU_NAME
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(cpu, features, opt=1, jit=True)
