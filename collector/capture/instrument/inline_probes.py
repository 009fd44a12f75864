"""The fast paths of the recorder's `enter` and `leave`, to be written into a function.

They follow runtime_hooks/assembly/recorder/stack.ts. Each access to a second memory costs the engine a load
of its base, so they make as few as they can: on leaving, the caller's node comes from a local.

`enter` looks for a tick twice: first of all, and again once its entry has arrived from memory. That wait is
the part of its cost that depends on the app, and a tick that only the second look finds has measured it.
"""

from collections.abc import Sequence
from itertools import accumulate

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
_I32_CONST, _I64_CONST = op("i32.const"), op("i64.const")


# These have one length, up to 2 ** 20 and 2 ** 30, so that the branches after them lie at fixed offsets.
def _slot(slot: int) -> bytes:
    return _I32_CONST + bytes((slot & 0x7F | 0x80, slot >> 7 & 0x7F | 0x80, slot >> 14))


def _high_half(value: int) -> bytes:
    more = (
        value << 4 & 0x7F | 0x80,
        value >> 3 & 0x7F | 0x80,
        value >> 10 & 0x7F | 0x80,
        value >> 17 & 0x7F | 0x80,
    )
    return _I64_CONST + bytes((0x80, 0x80, 0x80, 0x80, *more, value >> 24))


# They hold the places of a function's own.
_SLOT, _FUNCTION = _slot(0), _high_half(0)


class Forms:
    """The probes of the functions whose added locals begin at one index."""

    def __init__(self, memory: int, first_local: int, is_reentry: bytes) -> None:
        """`is_reentry` gives whether this is a resume, which only the slow path counts. It may be empty."""
        parent, entry, half = range(first_local, first_local + LOCAL_COUNT)
        get_parent, get_entry, get_half = (op("local.get", local) for local in (parent, entry, half))
        key, calls = layout.RECENT + layout.RECENT_PARENT, layout.RECENT + layout.RECENT_CALLS
        load_parent = i32(0) + access("i32.load", memory, layout.CURRENT) + op("local.tee", parent)
        find_entry = _SLOT + get_parent + op("i32.xor") + i32(_ENTRY_MASK) + op("i32.and")
        load_key = op("local.tee", entry) + access("i64.load", memory, key)
        difference = _FUNCTION + get_parent + op("i64.extend_i32_u") + op("i64.or") + op("i64.xor")
        # The difference is 0 here. As the address, it holds this load back until the key has arrived.
        mask = get_half + op("i32.wrap_i64") + access("i32.load", memory, layout.COUNT_MASK)
        count = get_entry + access("i64.load", memory, calls) + i64(1) + op("i64.add")
        tests = (
            _TRY_FAST + load_parent + _is_within_limit(memory),
            is_reentry,
            find_entry + load_key + difference + op("local.tee", half) + i64(0) + op("i64.ne"),
            mask + count + op("local.tee", half) + op("i32.wrap_i64") + op("i32.and") + op("i32.eqz"),
        )
        store_count = get_entry + get_half + access("i64.store", memory, calls)
        node = get_half + i64(32) + op("i64.shr_u")
        store_node = i32(0) + node + access("i64.store32", memory, layout.CURRENT)
        enter, self._entering_branches = _branching(tests, store_count + store_node + _FAST_ENDS + get_entry)
        self._before_slot, _, after_slot = enter.partition(_SLOT)
        self._before_function, _, self._after_function = after_slot.partition(_FUNCTION)

        store_parent = i32(0) + get_parent + access("i32.store", memory, layout.CURRENT)
        is_alerted = _TRY_FAST + get_parent + _is_within_limit(memory)
        self._leave, (self._leaving_branch,) = _branching([is_alerted], store_parent + _FAST_ENDS)

    def enter(self, function_id: int, slow: bytes) -> bytes:
        """`slow` takes one value from the stack, which is for `note_progress`."""
        scattered = (function_id * layout.RECENT_MULTIPLIER & 0xFFFFFFFF) >> (28 - layout.RECENT_BITS)
        slot, function = _slot(scattered & _ENTRY_MASK), _high_half(function_id)
        return b"".join(
            (self._before_slot, slot, self._before_function, function, self._after_function, slow, END)
        )

    def leave(self, slow: bytes) -> bytes:
        return self._leave + slow + END

    def slow_branches(self, body: bytes, entered_at: int) -> list[int]:
        """Their offsets in a function's body."""
        found, at = [entered_at + branch for branch in self._entering_branches], entered_at
        # The app's own code holds no such run of bytes, since it cannot name our memory.
        while (at := body.find(self._leave, at + 1)) > 0:
            found.append(at + self._leaving_branch)
        return found


def note_progress(memory: int, progress: bytes) -> bytes:
    """Tells the recorder whether a probe had passed its first look for a tick."""
    return i32(0) + progress + access("i32.store", memory, layout.WAS_IN_PROBE)


def _branching(tests: Sequence[bytes], rest: bytes) -> tuple[bytes, list[int]]:
    """Code that goes slow if any test is true, and where it branches."""
    steps = [test + _GO_SLOW for test in tests if test]
    return b"".join(steps) + rest, [end - len(_GO_SLOW) for end in accumulate(map(len, steps))]


def _is_within_limit(memory: int) -> bytes:
    return i32(0) + access("i32.load", memory, layout.LIMIT) + op("i32.le_s")
