"""Runs inside MicroPython, before the app: gives it `wasmscope`, and gives the shim a loop to time."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Only an import can make a real module, so its file exists for a moment.
_FOLDER = "/wasmscope"


class Host:
    def __init__(self, call: "Any") -> None:
        self._call = call

    def host(self, *arguments: object) -> "Any":
        return self._call(*map(str, arguments))


def rehearsed(number: int) -> int:
    return number & 255


def rehearse(calls: int) -> None:
    for number in range(calls):
        rehearsed(number)


def install(shim: "Any") -> None:
    files: Any = __import__("uos")
    path = _FOLDER + "/wasmscope.py"
    files.mkdir(_FOLDER)
    with open(path, "w") as file:  # noqa: PTH123
        file.write(shim.api)
    sys.path.insert(0, _FOLDER)
    try:
        __import__("wasmscope")
    finally:
        sys.path.pop(0)
        files.remove(path)
        files.rmdir(_FOLDER)
    modules: Any = sys.modules
    modules["_wasmscope"] = Host(shim.host)
    shim.ready(rehearse, hasattr(sys, "settrace"))
