"""The fast paths of the recorder's `enter` and `leave`, to be written into a function.

They follow runtime_hooks/assembly/recorder/stack.ts. Each access to a second memory costs the engine a load
of its base, so they make as few as they can: on leaving, the caller's node comes from a local.

`enter` looks for a tick twice: first of all, and again once its entry has arrived from memory. That wait is
the part of its cost that depends on the app, and a tick that only the second look finds has measured it.
"""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

from collector.capture.instrument import recorder_layout as layout
from collector.wasm import encoding
from collector.wasm.assembly import END, NO_VALUES, access, i32, i64, op
from collector.wasm.types import I32, I64

# The declarations of three more locals: the caller's node, the entry, and each half of the entry in turn.
LOCALS = (encoding.unsigned(2) + I32, encoding.unsigned(1) + I64)
LOCAL_COUNT = 3

_ENTRY_MASK = ((1 << layout.RECENT_BITS) - 1) * layout.RECENT_SIZE
_TRY_FAST = (op("block") + NO_VALUES) * 2
_GO_SLOW = op("br_if", 0)
_FAST_ENDS = op("br", 1) + END


class Probe(NamedTuple):
    code: bytes
    # Where it branches to its slow path.
    rare_branches: list[int]


def enter(memory: int, first_local: int, function_id: int, is_reentry: bytes, slow: bytes) -> Probe:
    """`is_reentry` gives whether this is a resume, which only `slow` counts. It may be empty.

    `slow` takes one value from the stack, which is for `note_progress`.
    """
    is_alerted, find_entry, compare_key, is_due, commit = _enter_pieces(memory, first_local)
    slot = (function_id * layout.RECENT_MULTIPLIER & 0xFFFFFFFF) >> (28 - layout.RECENT_BITS) & _ENTRY_MASK
    is_missing = b"".join((i32(slot), find_entry, i64(function_id << 32), compare_key))
    tests = [is_alerted, is_reentry, is_missing, is_due] if is_reentry else [is_alerted, is_missing, is_due]
    return _probe(tests, commit + slow + END)


def leave(memory: int, first_local: int, slow: bytes) -> Probe:
    is_alerted, commit = _leave_pieces(memory, first_local)
    return _probe([is_alerted], commit + slow + END)


def note_progress(memory: int, progress: bytes) -> bytes:
    """Tells the recorder whether a probe had passed its first look for a tick."""
    return i32(0) + progress + access("i32.store", memory, layout.WAS_IN_PROBE)


def _probe(tests: list[bytes], rest: bytes) -> Probe:
    ends = accumulate(len(test) + len(_GO_SLOW) for test in tests)
    return Probe(_GO_SLOW.join((*tests, rest)), [end - len(_GO_SLOW) for end in ends])


@cache
def _enter_pieces(memory: int, first_local: int) -> tuple[bytes, bytes, bytes, bytes, bytes]:
    parent, entry, half = range(first_local, first_local + LOCAL_COUNT)
    calls = layout.RECENT + layout.RECENT_CALLS
    load_parent = i32(0) + access("i32.load", memory, layout.CURRENT) + op("local.tee", parent)
    find_entry = op("local.get", parent) + op("i32.xor") + i32(_ENTRY_MASK) + op("i32.and")
    load_key = op("local.tee", entry) + access("i64.load", memory, layout.RECENT + layout.RECENT_PARENT)
    difference = op("local.get", parent) + op("i64.extend_i32_u") + op("i64.or") + op("i64.xor")
    # The difference is 0 here. As the address, it holds this load back until the key has arrived.
    mask = op("local.get", half) + op("i32.wrap_i64") + access("i32.load", memory, layout.COUNT_MASK)
    count = op("local.get", entry) + access("i64.load", memory, calls) + i64(1) + op("i64.add")
    store_count = op("local.get", entry) + op("local.get", half) + access("i64.store", memory, calls)
    node = op("local.get", half) + i64(32) + op("i64.shr_u")
    store_node = i32(0) + node + access("i64.store32", memory, layout.CURRENT)
    return (
        _TRY_FAST + load_parent + _is_within_limit(memory),
        find_entry + load_key,
        difference + op("local.tee", half) + i64(0) + op("i64.ne"),
        mask + count + op("local.tee", half) + op("i32.wrap_i64") + op("i32.and") + op("i32.eqz"),
        store_count + store_node + _FAST_ENDS + op("local.get", entry),
    )


@cache
def _leave_pieces(memory: int, parent: int) -> tuple[bytes, bytes]:
    store_parent = i32(0) + op("local.get", parent) + access("i32.store", memory, layout.CURRENT)
    return _TRY_FAST + op("local.get", parent) + _is_within_limit(memory), store_parent + _FAST_ENDS


def _is_within_limit(memory: int) -> bytes:
    return i32(0) + access("i32.load", memory, layout.LIMIT) + op("i32.le_s")
