"""Reduces a wasm function to the few steps by which Mono's profiler code is recognised.

Values are followed through the operand stack and the locals, in the order of the instructions. So
`i32.const A; i32.load` and `i32.const 0; i32.load offset=A` are the same step, and it does not matter
how an optimiser has spread the work over locals.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from collector.wasm.instructions import Instruction
from collector.wasm.module import WasmModule


@dataclass(frozen=True)
class Read:
    """A static variable was read. As a value, its content."""

    address: int


@dataclass(frozen=True)
class Call:
    """A function was called. As a value, its result."""

    function: int


@dataclass(frozen=True)
class FlagTest:
    """`function(...) & mask`"""

    function: int
    mask: int


@dataclass(frozen=True)
class Dispatch:
    """A call through the field at `offset` of the structure that the static variable `head` points to."""

    head: int
    offset: int
    arguments: int


@dataclass(frozen=True)
class SlotComparison:
    """The variable at `offset` in the function's stack frame was compared as an address."""

    offset: int


@dataclass(frozen=True)
class Constant:
    value: int


@dataclass(frozen=True)
class _Field:
    head: int
    offset: int


@dataclass(frozen=True)
class _Global:
    pass


@dataclass(frozen=True)
class _InFrame:
    offset: int


@dataclass(frozen=True)
class _Slot:
    offset: int


Step = Constant | Read | Call | FlagTest | Dispatch | SlotComparison
# None is a value about which nothing is known.
_Value = Constant | Read | Call | _Field | _Global | _InFrame | _Slot | None
_UNSIGNED_COMPARISONS = ("i32.lt_u", "i32.le_u", "i32.gt_u", "i32.ge_u")


def steps_of(module: WasmModule, function: int) -> list[Step]:
    machine = _Machine(module)
    return [step for instruction in module.instructions(function) for step in machine.run(instruction)]


class _Machine:
    def __init__(self, module: WasmModule) -> None:
        self._module = module
        self._stack: list[_Value] = []
        self._locals: dict[int, _Value] = {}

    def run(self, instruction: Instruction) -> Iterator[Step]:
        name, operands, stack = instruction.name, instruction.operands, self._stack
        if name == "local.get":
            stack.append(self._locals.get(operands[0]))
        elif name in ("local.set", "local.tee"):
            self._locals[operands[0]] = value = self._pop()
            if name == "local.tee":
                stack.append(value)
        elif name == "global.get":
            stack.append(_Global())
        elif name == "i32.const":
            stack.append(constant := Constant(operands[0]))
            yield constant
        elif name == "i32.load":
            stack.append(value := _load(self._pop(), operands[0].offset))
            if isinstance(value, Read):
                yield value
        elif name in ("i32.add", "i32.sub", "i32.and", *_UNSIGNED_COMPARISONS):
            right, left = self._pop(), self._pop()
            yield from _tests(name, left, right)
            stack.append(_arithmetic(name, left, right))
        elif name == "call":
            call = Call(operands[0])
            stack[:] = [call] if self._module.signature(call.function).results else []
            yield call
        elif name == "call_indirect":
            target, signature = self._pop(), self._module.types[operands[0]]
            stack.clear()
            if isinstance(target, _Field) and signature:
                yield Dispatch(target.head, target.offset, len(signature.params))
        else:
            # Its effect on the stack is not modelled, so forget what was there.
            stack.clear()

    def _pop(self) -> _Value:
        return self._stack.pop() if self._stack else None


def _load(base: _Value, offset: int) -> _Value:
    match base:
        case Constant(address):
            return Read(address + offset)
        case Read(head):
            return _Field(head, offset)
        case _InFrame(start):
            return _Slot(start + offset)
    return None


def _arithmetic(name: str, left: _Value, right: _Value) -> _Value:
    match name, left, right:
        case "i32.sub", _Global(), Constant():
            # A function makes its frame by lowering the stack pointer.
            return _InFrame(0)
        case "i32.add", _InFrame(start), Constant(offset):
            return _InFrame(start + offset)
        case "i32.add", Constant(start), Constant(offset):
            return Constant(start + offset)
    return None


def _tests(name: str, left: _Value, right: _Value) -> Iterator[Step]:
    if name == "i32.and" and isinstance(left, Call) and isinstance(right, Constant):
        yield FlagTest(left.function, right.value)
    elif name in _UNSIGNED_COMPARISONS:
        yield from (SlotComparison(side.offset) for side in (left, right) if isinstance(side, _Slot))
