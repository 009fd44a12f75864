"""The phases to tune on. Runs inside Pyodide."""

import copy
import re
from collections.abc import Iterator
from fractions import Fraction

RECORDS = [{"id": number, "tags": ["a", "b"], "place": {"x": number, "y": [1.5]}} for number in range(300)]
TEXT = " ".join(f"w{number * 7919 % 10007}" for number in range(35_000))


class Account:
    def __init__(self) -> None:
        self.balance = 0

    def deposit(self, amount: int) -> None:
        self.balance += amount


def clamp(value: int, most: int) -> int:
    return value if value < most else most


def tiny_calls() -> int:
    account = Account()
    for number in range(200_000):
        account.deposit(clamp(number & 255, 200))
    return account.balance


def loop() -> int:
    state = 1
    for number in range(300_000):
        state = (state * 31 + number) % 65521
    return state


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def recursion() -> int:
    return fib(26)


def evens(count: int) -> Iterator[int]:
    for number in range(count):
        if not number & 1:
            yield number


def generators() -> int:
    return sum(number & 15 for number in evens(360_000))


def library() -> int:
    copied = sum(len(copy.deepcopy(RECORDS)) for _ in range(5))
    return copied + int(sum(Fraction(number, 12) * Fraction(3, 8) for number in range(3500)))


def c_code() -> int:
    words = re.findall(r"w\d+", TEXT)
    return sorted(words, key=lambda word: word[::-1]).index("w7919") + sorted(words).index("w7919")


# Each phase's result, as desktop CPython computes it.
RESULTS = {
    tiny_calls: 24291116,
    loop: 42594,
    recursion: 121393,
    generators: 1260000,
    library: 192851,
    c_code: 59095,
}
