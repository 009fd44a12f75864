"""The code that is added to a module.

Probes call the recorder through a table of their own, since an import would shift every function index.
The table starts out holding a function that does nothing, so the module runs wherever it is sent.
Where they are written in line, that call is only their slow path.
"""

from functools import cache, partial
from itertools import pairwise

from collector.capture.instrument import inline_probes
from collector.capture.instrument.additions import Additions
from collector.capture.instrument.frames import Frame, frame_for
from collector.capture.instrument.heap_probes import HeapProbes
from collector.capture.instrument.reentry import GO_SIGNATURE, REWINDING, Asyncify
from collector.capture.instrument.scan import Exceptions, Scan
from collector.capture.instrument.twin import EMPTY_MEMORY
from collector.wasm import encoding
from collector.wasm.assembly import END, i32, op
from collector.wasm.module import WasmModule
from collector.wasm.parser import MAX_BODY_BYTES
from collector.wasm.types import FUNCREF, I32

# (enter, resume, leave, set parked: funcref, first function id: i32) -> ()
CONNECT_EXPORT = "wasmscope:connect"
# () -> (): until the next connect, the probes do nothing.
DISCONNECT_EXPORT = "wasmscope:disconnect"
# The start function, for a page that removes the start section in order to connect first.
START_EXPORT = "wasmscope:start"
# () -> whether Asyncify is re-entering the stack.
REWINDING_EXPORT = "wasmscope:rewinding"

# Slots of the table. A test for re-entry gives 0 or 1, and so picks one of the first two.
_ENTER, _RESUME, _LEAVE, _SET_PARKED = _SLOTS = range(4)
_ENTER_SLOT, _LEAVE_SLOT = i32(_ENTER), i32(_LEAVE)
_TABLE_FILL = b"\xfc\x11"
# The limit that browsers set.
_MAX_LOCALS = 50_000


class Probes:
    """With a `first_id`, which is the id of function 0, they are written in line."""

    def __init__(
        self,
        module: WasmModule,
        additions: Additions,
        exceptions: Exceptions,
        asyncify: Asyncify | None,
        go: bool,
        first_id: int | None,
        heap: HeapProbes,
    ) -> None:
        self._module = module
        self._additions = additions
        self._exceptions = exceptions
        self._go = go
        self._heap = heap
        self._first_id = first_id
        self._frames: dict[tuple[int, bool], Frame] = {}

        probe_type = additions.add_type([I32], [])
        idle = additions.add_function(probe_type, END)
        table = additions.add_function_table([idle] * len(_SLOTS))
        base = additions.add_variable()
        self._call = op("call_indirect", probe_type, table)
        self._add_base = op("global.get", base) + op("i32.add")
        self._is_rewinding = b""

        connect = b"".join(i32(slot) + op("local.get", slot) + op("table.set", table) for slot in _SLOTS)
        connect += op("local.get", len(_SLOTS)) + op("global.set", base)
        additions.add_export(CONNECT_EXPORT, [FUNCREF] * len(_SLOTS) + [I32], [], connect)
        disconnect = i32(0) + op("ref.func", idle) + i32(len(_SLOTS)) + _TABLE_FILL
        additions.add_export(DISCONNECT_EXPORT, [], [], disconnect + encoding.unsigned(table))
        if module.start_function is not None:
            additions.export_function(START_EXPORT, module.start_function)
        if asyncify:
            self._is_rewinding = op("global.get", asyncify.state_global) + i32(REWINDING) + op("i32.eq")
            additions.add_export(REWINDING_EXPORT, [], [I32], self._is_rewinding)
        if first_id is not None:
            memory = additions.add_memory(EMPTY_MEMORY)
            self._forms = cache(partial(inline_probes.Forms, memory))
            self._call_slow = self._add_slow_path(2)
            self._enter_slowly = self._add_slow_path(
                3, inline_probes.note_progress(memory, op("local.get", 0))
            )

    def probed_body(self, function: int, scan: Scan, *, resumes: bool) -> bytes | None:
        """The function's body with probes. None if they would take it past the size limit of browsers.

        If it `resumes`, entering it continues an earlier call.
        """
        is_reentry = i32(_RESUME) if resumes else self._is_rewinding
        if self._go and self._module.signature(function) == GO_SIGNATURE:
            is_reentry = op("local.get", 0) + i32(0) + op("i32.ne")
        index, entry_slot = i32(function), is_reentry or _ENTER_SLOT
        first_local = len(self._module.signature(function).params) + scan.locals
        if self._first_id is not None and first_local + inline_probes.LOCAL_COUNT <= _MAX_LOCALS:
            slow_enter, slow_leave = (
                index + entry_slot + self._enter_slowly,
                index + _LEAVE_SLOT + self._call_slow,
            )
            forms, head = self._forms(first_local, is_reentry), self._with_locals(function, scan)
            enter = forms.enter(self._first_id + function, slow_enter)
            body = self._framed(function, scan, head + enter, forms.leave(slow_leave), slow_leave)
            if len(body) <= MAX_BODY_BYTES:
                self._additions.mark_rare(function, forms.slow_branches(body, len(head)))
                return body
        enter, leave = (index + self._add_base + slot + self._call for slot in (entry_slot, _LEAVE_SLOT))
        declarations = self._module.data[self._module.body(function).start : scan.start]
        body = self._framed(function, scan, declarations + enter, leave, leave)
        return body if len(body) <= MAX_BODY_BYTES else None

    def unprobed_body(self, function: int, scan: Scan) -> bytes | None:
        """While it waits, its caller is not running either. A memory's growth is charged to that."""
        body = self._module.body(function)
        code = self._code(scan, body.start, body.end)
        return code if len(code) <= MAX_BODY_BYTES else None

    def _add_slow_path(self, arguments: int, first: bytes = b"") -> bytes:
        """Gives a direct call, which is shorter in the module and in machine code.

        Its last two arguments are a function's index and a slot. The code `first` may use any before them.
        """
        index = arguments - 2
        probe = op("local.get", index) + self._add_base + op("local.get", index + 1) + self._call
        signature = self._additions.add_type([I32] * arguments, [])
        return op("call", self._additions.add_function(signature, first + probe + END))

    def _with_locals(self, function: int, scan: Scan) -> bytes:
        reader = self._module.reader(self._module.body(function))
        groups = encoding.unsigned(reader.unsigned() + len(inline_probes.LOCALS))
        return b"".join((groups, self._module.data[reader.position : scan.start], *inline_probes.LOCALS))

    def _framed(self, function: int, scan: Scan, head: bytes, leave: bytes, leave_on_throw: bytes) -> bytes:
        key = self._module.function_types[function], scan.can_throw
        if key not in self._frames:
            exceptions = self._exceptions if scan.can_throw else Exceptions.NONE
            self._frames[key] = frame_for(
                self._additions, self._module.signature(function).results, exceptions
            )
        frame = self._frames[key]
        # The code is cut before each exit and before its final `end`, and a leave goes in every gap.
        cuts = [scan.start, *scan.exits, self._module.body(function).end - 1]
        runs = [self._code(scan, start, end) for start, end in pairwise(cuts)]
        return b"".join((head, frame.opening, leave.join(runs), frame.closing(leave, leave_on_throw)))

    def _code(self, scan: Scan, start: int, end: int) -> bytes:
        data = self._module.data
        if not (scan.waits or scan.grows):
            return data[start:end]
        park, unpark = (i32(parked) + i32(_SET_PARKED) + self._call for parked in (1, 0))
        edits = [(at, to, park + data[at:to] + unpark) for at, to in scan.waits if start <= at < end]
        edits += [(at, to, self._heap.grow(memory)) for at, to, memory in scan.grows if start <= at < end]
        pieces: list[bytes] = []
        for at, to, replacement in sorted(edits):
            pieces += (data[start:at], replacement)
            start = to
        return b"".join((*pieces, data[start:end]))
