"""A measured figure beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and not self.value <= self.at_most
        too_low = self.at_least is not None and not self.value >= self.at_least
        return not (too_high or too_low)

    def __str__(self) -> str:
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        target = " and ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = f"{target}: {'met' if self.met else 'MISSED'}" if target else ""
        return f"{self.measure:<66}{self.value:>12,.2f} {self.unit:<12}{verdict}".rstrip()
