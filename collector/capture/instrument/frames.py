"""The code around a function's own, which runs something as it ends, by returning or by throwing."""

from typing import NamedTuple

from collector.capture.instrument.additions import Additions
from collector.capture.instrument.scan import Exceptions
from collector.wasm import encoding
from collector.wasm.assembly import END, NO_VALUES, op
from collector.wasm.types import EXNREF, ValueType

_CATCH_ALL_REF_TO_LABEL_0 = encoding.vector([b"\x03\x00"])
# Places in the code that closes a frame. No instruction there is a percent sign.
_RETURNED, _THROWN = b"%(returned)b", b"%(thrown)b"


class Frame(NamedTuple):
    opening: bytes
    template: bytes

    def closing(self, returned: bytes, thrown: bytes) -> bytes:
        """With the function's final `end`. `returned` must leave the results on the stack."""
        return self.template % {b"returned": returned, b"thrown": thrown}


def frame_for(additions: Additions, results: tuple[ValueType, ...], exceptions: Exceptions) -> Frame:
    """The block directly around the code stands for the function's own label, so no branch changes."""
    block_type = _block_type(additions, results)
    match exceptions:
        case Exceptions.LEGACY:
            handler = op("catch_all") + _THROWN + op("rethrow", 0)
            return Frame(op("try") + block_type, handler + END + _RETURNED + END)
        case Exceptions.EXNREF:
            opening = op("block") + EXNREF + op("try_table") + block_type + _CATCH_ALL_REF_TO_LABEL_0
            return Frame(opening, END + _RETURNED + op("return") + END + _THROWN + op("throw_ref") + END)
        case Exceptions.NONE:
            return Frame(op("block") + block_type, END + _RETURNED + END)


def _block_type(additions: Additions, results: tuple[ValueType, ...]) -> bytes:
    if len(results) > 1:
        return encoding.signed(additions.add_type([], results))
    return results[0] if results else NO_VALUES
