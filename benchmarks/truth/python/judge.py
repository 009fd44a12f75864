"""The phases to judge by, and never to tune on. Runs inside Pyodide."""

import hashlib
import json
import pprint
import tomllib
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

PAGE = "".join(
    f'<li id="n{number}"><a href="/{number}">Item &amp; {number}</a></li>' for number in range(600)
)
SETTINGS = "".join(f'[host{number}]\nname = "h{number}"\nports = [80, {number}]\n' for number in range(230))
ROWS = json.dumps([{"key": f"k{number}", "values": [number, number / 8, None]} for number in range(8000)])


class Point:
    __slots__ = ("x", "y")

    def __init__(self, x: int, y: int) -> None:
        self.x = x
        self.y = y

    def __add__(self, other: "Point") -> "Point":
        return Point((self.x + other.x) & 1023, (self.y + other.y) & 511)

    @property
    def distance(self) -> int:
        return self.x + self.y

    def is_inside(self, size: int) -> bool:
        return self.x < size and self.y < size


def tiny_calls() -> int:
    point, step, total = Point(0, 0), Point(3, 5), 0
    for _ in range(60_000):
        point += step
        if point.is_inside(400):
            total += point.distance
    return total


def loop() -> int:
    """The length of the longest subsequence that two texts share."""
    first, second = PAGE[:520], SETTINGS[:520]
    row = [0] * 521
    for letter in first:
        diagonal = 0
        for column, other in enumerate(second, 1):
            above = row[column]
            if letter == other:
                row[column] = diagonal + 1
            elif row[column - 1] > above:
                row[column] = row[column - 1]
            diagonal = above
    return row[-1]


def partitions(total: int, largest: int) -> int:
    if total == 0 or largest == 1:
        return 1
    if largest > total:
        return partitions(total, total)
    return partitions(total - largest, largest) + partitions(total, largest - 1)


def recursion() -> int:
    return partitions(49, 49)


def pairs(items: Iterable[int]) -> Iterator[tuple[int, int]]:
    previous = 0
    for item in items:
        yield previous, item
        previous = item


def rises(items: Iterable[int]) -> Iterator[int]:
    for previous, item in pairs(items):
        if item > previous:
            yield item - previous


def generators() -> int:
    total = 0
    for rise in rises(number * 37 % 101 for number in range(150_000)):
        total += rise
    return total


class LinkCounter(HTMLParser):
    links = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.links += tag == "a"


def library() -> int:
    counter = LinkCounter()
    counter.feed(PAGE)
    return counter.links + len(pprint.pformat(tomllib.loads(SETTINGS), width=30))


def c_code() -> int:
    text = json.dumps(json.loads(ROWS), sort_keys=True)
    return hashlib.sha256(text.encode() * 4).digest()[0]


# Each phase's result, as desktop CPython computes it.
RESULTS = {tiny_calls: 7246120, loop: 139, recursion: 173525, generators: 3516813, library: 19619, c_code: 94}
