"""The code that is added to a module.

Probes call the recorder through a table of their own, since an import would shift every function index.
The table starts out holding a function that does nothing, so the module runs wherever it is sent.
"""

from collector.capture.instrument.additions import Additions
from collector.capture.instrument.reentry import GO_SIGNATURE, REWINDING, Asyncify
from collector.capture.instrument.scan import Exceptions
from collector.wasm import encoding
from collector.wasm.module import WasmModule
from collector.wasm.opcodes import PLAIN
from collector.wasm.types import EXNREF, FUNCREF, I32, ValueType

# (enter, resume, leave: funcref, first function id: i32) -> ()
CONNECT_EXPORT = "wasmscope:connect"
# () -> (): until the next connect, the probes do nothing.
DISCONNECT_EXPORT = "wasmscope:disconnect"
# The start function, for a page that removes the start section in order to connect first.
START_EXPORT = "wasmscope:start"
# () -> whether Asyncify is re-entering the stack.
REWINDING_EXPORT = "wasmscope:rewinding"

# Slots of the table. A test for re-entry gives 0 or 1, and so picks one of the first two.
_ENTER, _RESUME, _LEAVE = _SLOTS = range(3)
_CODES = {opcode.name: bytes((code,)) for code, opcode in PLAIN.items()}
_NO_VALUES = b"\x40"
_HAS_MAXIMUM = b"\x01"
_MUTABLE = b"\x01"
_ACTIVE_IN_TABLE = b"\x02"
_FUNCTION_INDICES = b"\x00"
_TABLE_FILL = b"\xfc\x11"
_CATCH_ALL_REF_TO_LABEL_0 = encoding.vector([b"\x03\x00"])


def _op(name: str, *indices: int) -> bytes:
    return _CODES[name] + b"".join(map(encoding.unsigned, indices))


def _constant(value: int) -> bytes:
    return _CODES["i32.const"] + encoding.signed(value)


_END = _op("end")


class Probes:
    def __init__(
        self,
        module: WasmModule,
        additions: Additions,
        exceptions: Exceptions,
        asyncify: Asyncify | None,
        go: bool,
    ) -> None:
        self._module = module
        self._additions = additions
        self._exceptions = exceptions
        self._go = go
        self._frames: dict[int, tuple[bytes, list[bytes]]] = {}

        probe_type = additions.add_type([I32], [])
        table = additions.add_table(FUNCREF + _HAS_MAXIMUM + encoding.unsigned(len(_SLOTS)) * 2)
        base = additions.add_global(I32 + _MUTABLE + _constant(0) + _END)
        self._get_base = _op("global.get", base)
        self._call = _op("call_indirect", probe_type, table)
        self._leave = _op("i32.add") + _constant(_LEAVE) + self._call
        self._entry_slot = _constant(_ENTER)

        idle = additions.add_function(probe_type, _END)
        placement = _ACTIVE_IN_TABLE + encoding.unsigned(table) + _constant(0) + _END
        additions.add_element(
            placement + _FUNCTION_INDICES + encoding.vector([encoding.unsigned(idle)] * len(_SLOTS))
        )

        connect = b"".join(
            _constant(slot) + _op("local.get", slot) + _op("table.set", table) for slot in _SLOTS
        )
        connect += _op("local.get", len(_SLOTS)) + _op("global.set", base)
        self._export(CONNECT_EXPORT, [FUNCREF] * len(_SLOTS) + [I32], [], connect)
        disconnect = _constant(0) + _op("ref.func", idle) + _constant(len(_SLOTS)) + _TABLE_FILL
        self._export(DISCONNECT_EXPORT, [], [], disconnect + encoding.unsigned(table))
        if module.start_function is not None:
            additions.export_function(START_EXPORT, module.start_function)
        if asyncify:
            self._entry_slot = _op("global.get", asyncify.state_global) + _constant(REWINDING) + _op("i32.eq")
            self._export(REWINDING_EXPORT, [], [I32], self._entry_slot)

    def probed_body(self, function: int, positions: list[int]) -> bytes:
        """The function's body with probes. `positions` is what the scanner found in it."""
        data, body = self._module.data, self._module.body(function)
        type_index = self._module.function_types[function]
        if type_index not in self._frames:
            self._frames[type_index] = self._frame(function)
        opening, closing = self._frames[type_index]
        function_id = self._get_base + _constant(function)
        # The code is cut before each exit and before its final `end`, and a leave goes in every gap.
        runs = [data[start:end] for start, end in zip(positions, [*positions[1:], body.end - 1], strict=True)]
        leave = function_id + self._leave
        return b"".join(
            (data[body.start : positions[0]], function_id, opening, leave.join(runs), leave.join(closing))
        )

    def _frame(self, function: int) -> tuple[bytes, list[bytes]]:
        """What goes before the code, and the pieces after it that have a leave between them.

        The block directly around the code takes the place of the function's own label, so no branch changes.
        """
        signature = self._module.signature(function)
        slot = self._entry_slot
        if self._go and signature == GO_SIGNATURE:
            slot = _op("local.get", 0) + _constant(0) + _op("i32.ne")
        enter = _op("i32.add") + slot + self._call
        results = self._block_type(signature.results)
        match self._exceptions:
            case Exceptions.LEGACY:
                return enter + _op("try") + results, [_op("catch_all"), _op("rethrow", 0) + _END, _END]
            case Exceptions.EXNREF:
                opening = _op("block") + EXNREF + _op("try_table") + results + _CATCH_ALL_REF_TO_LABEL_0
                return enter + opening, [_END, _op("return") + _END, _op("throw_ref") + _END]
            case Exceptions.NONE:
                return enter + _op("block") + results, [_END, _END]

    def _block_type(self, results: tuple[ValueType, ...]) -> bytes:
        if len(results) > 1:
            return encoding.signed(self._additions.add_type([], results))
        return results[0] if results else _NO_VALUES

    def _export(self, name: str, params: list[ValueType], results: list[ValueType], code: bytes) -> None:
        function = self._additions.add_function(self._additions.add_type(params, results), code + _END)
        self._additions.export_function(name, function)
