"""Figures beside their targets: how every benchmark ends."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Figure:
    """A measured value. With neither bound it is there for information."""

    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{word} {at:g}" for word, at in bounds.items() if at is not None)
        verdict = f"  ({target}: {'met' if self.met else 'MISSED'})" if target else ""
        return f"{self.name:<64} {self.value:>9.4g} {self.unit}{verdict}".rstrip()


def report(figures: Iterable[Figure]) -> int:
    """Print the figures once all are measured, and return the exit status: 1 on any miss."""
    measured = list(figures)
    print(*measured, sep="\n")
    return int(not all(figure.met for figure in measured))
