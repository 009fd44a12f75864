"""Runs inside Pyodide. Each function reads the clock between its steps, on lines of their own."""

import copy
import json
from time import perf_counter as clock

NUMBERS = [(number * 7919) % 10007 for number in range(40_000)]
RECORDS = [{"id": number, "tags": ["a", "b"]} for number in range(1200)]


def double(number: int) -> int:
    return 2 * number


def single_lines() -> list[float]:
    times = [clock()]
    sum(map(double, NUMBERS * 3))
    times.append(clock())
    sum([number in NUMBERS for number in range(-15, 0)])
    times.append(clock())
    copy.deepcopy(RECORDS)
    times.append(clock())
    sorted(NUMBERS * 2)
    times.append(clock())
    json.loads(json.dumps(RECORDS * 4))
    times.append(clock())
    return times


def cheap_loops() -> list[float]:
    times, total = [clock()], 0
    for number in NUMBERS:
        if number & 1:
            total += number // 3
        total ^= len(str(number))
    times.append(clock())
    sorted(NUMBERS * 2)
    times.append(clock())
    for number in NUMBERS:
        total += double(number)
    times.append(clock())
    [number * number % 7 for number in NUMBERS * 2]
    times.append(clock())
    return times
