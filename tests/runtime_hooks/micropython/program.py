"""Runs in MicroPython and in CPython. CPython's own profiler gives the calls that are expected."""

import asyncio


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def leaf():
    return 1


def logged(function):
    def wrapper(*args):
        return function(*args)

    return wrapper


class Shape:
    def __init__(self, size):
        self.size = size

    @property
    def area(self):
        return self.size * leaf()

    @staticmethod
    def unit():
        return Shape(1)

    class Part:
        def area(self):
            return leaf()


class Square(Shape):
    def __init__(self, size, *, flat=True, a=1, b=2, c=3, d=4):
        super().__init__(size)

    def __lt__(self, other):
        return self.size < other.size


@logged
def counter(start):
    total = start

    def add(amount):
        nonlocal total
        total += amount
        return total

    return add


def numbers(count):
    for number in range(count):
        yield number + leaf()


def chained():
    yield from numbers(3)
    try:
        yield from numbers(2)
    finally:
        leaf()


def fails(depth):
    if depth:
        fails(depth - 1)
    raise ValueError(depth)


def failing_steps():
    yield leaf()
    fails(1)


def recovers():
    for attempt in (lambda: fails(3), lambda: list(failing_steps())):
        try:
            attempt()
        except ValueError:
            leaf()
    while True:
        if leaf():
            break

    def after_the_loop():
        return leaf()

    return after_the_loop()


async def fetch(delay):
    await asyncio.sleep(delay)
    return leaf()


async def gather():
    return await fetch(0.01) + await fetch(0)


def main():
    fib(12)
    add = counter(5)
    total = add(1) + add(2) + Shape.unit().area + Shape.Part().area() + (Square(2) < Square(3))
    total += max((3, 1, 2), key=lambda number: number * leaf())
    return total + sum(chained()) + recovers()
