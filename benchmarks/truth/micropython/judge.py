"""The phases by which MicroPython's times are judged. Each gives a checksum, which CPython gave too."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Vector:
    def __init__(self, x: int, y: int) -> None:
        self.x, self.y = x, y

    def dot(self, other: "Vector") -> int:
        return self.x * other.x + self.y * other.y


def _clamp(number: int) -> int:
    return number & 1023


def _paths(rows: int, columns: int) -> int:
    return 1 if not rows or not columns else _paths(rows - 1, columns) + _paths(rows, columns - 1)


def _evens(count: int) -> "Iterator[int]":
    for number in range(count):
        if not number & 1:
            yield number & 255


def _parse(text: str) -> int:
    if text.endswith("7"):
        raise ValueError(text)
    return len(text)


def tiny_calls() -> int:
    total = 0
    for number in range(100_000):
        total = _clamp(total + number)
    return total


def plain_loop() -> int:
    total = 0
    for number in range(150_000):
        total = (total * 31 + number) & 0xFFFF
    return total


def recursion() -> int:
    return _paths(9, 8)


def objects() -> int:
    unit = Vector(1, 2)
    return sum(Vector(number & 7, 3).dot(unit) for number in range(12_000))


def generators() -> int:
    return sum(_evens(80_000))


def exceptions() -> int:
    total = 0
    for number in range(10_000):
        try:
            total += _parse(str(number))
        except ValueError:
            total -= 1
    return total


def library() -> int:
    rows = [{"id": number, "name": f"row {number * 7919 % 1000}"} for number in range(2000)]
    ordered = sorted(json.loads(json.dumps(rows)), key=lambda row: (row["name"], row["id"]))
    return sum(row["id"] for row in ordered[::7])


def results() -> str:
    return json.dumps(RESULTS)


RESULTS = {
    "tiny_calls": 688,
    "plain_loop": 46328,
    "recursion": 24310,
    "objects": 114000,
    "generators": 5075904,
    "exceptions": 34001,
    "library": 283672,
}
