"""Stops a benchmark whose work did not happen, since a profiler that records nothing is very fast."""


class CheckError(Exception):
    """What was timed is not what the figure would claim."""


def check(claim: str, holds: object) -> None:
    if not holds:
        raise CheckError(f"It is not true that {claim}.")


def check_equal(subject: str, found: object, expected: object) -> None:
    if found != expected:
        raise CheckError(f"{subject}: found {found!r}, expected {expected!r}.")
