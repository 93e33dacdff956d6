"""What a loop plays: layers, each a take that was cut to the loop's length."""

import math
from hashlib import blake2b
from typing import Self

from msgspec import Struct

from looper.errors import LooperError
from looper.room.limits import MAX_CYCLES, MAX_LAYERS, MIN_CYCLES


class Cut(Struct, frozen=True, array_like=True):
    """Keeps `cycles` cycles from `start`, going round as often as that takes."""

    start: float
    cycles: float


class Layer(Struct, frozen=True):
    """A take with its cuts, which apply one after the other."""

    take: str
    cuts: tuple[Cut, ...] = ()

    @property
    def id(self) -> str:
        """Equal ids mean equal tracks."""
        if not self.cuts:
            return self.take
        return f"{self.take}-{blake2b(repr(self.cuts).encode(), digest_size=6).hexdigest()}"

    def cut(self, start: float, cycles: float) -> Self:
        """Cuts that cancel out are dropped, so that halving and doubling do not pile them up."""
        cuts = list(self.cuts)
        while cuts and not start and cycles <= cuts[-1].cycles:
            start = cuts.pop().start
        return type(self)(self.take, (*cuts, Cut(float(start), float(cycles))))


class Arrangement(Struct, frozen=True):
    """Its position is (cycle - offset) modulo `cycles`."""

    cycles: float
    offset: float
    layers: tuple[Layer, ...]

    @classmethod
    def of(cls, take: str, cycles: float, start_cycle: float | None = None) -> Self:
        """One take, which comes back on the cycles at which it was sung."""
        return cls(cycles, (start_cycle or 0) % cycles, (Layer(take),))

    def resized(self, cycles: float) -> Self:
        """Repeated to a greater length, or cut off at a smaller one."""
        check_cycles(cycles)
        if cycles == self.cycles:
            return self
        return type(self)(cycles, self.offset, tuple(x.cut(0, cycles) for x in self.layers))

    def overdubbed(self, take: str, cycles: float, start_cycle: float | None) -> Self:
        """With one more layer. The loop is repeated until a longer take fits."""
        if len(self.layers) >= MAX_LAYERS:
            raise LooperError(f"a loop may have {MAX_LAYERS} layers: undo one, or use another name")
        loop = self.resized(math.ceil(cycles / self.cycles) * self.cycles)
        layer = Layer(take) if cycles == loop.cycles else Layer(take).cut(0, loop.cycles)
        if start_cycle is not None and (start := (loop.offset - start_cycle) % loop.cycles):
            layer = layer.cut(start, loop.cycles)
        return type(self)(loop.cycles, loop.offset, (*loop.layers, layer))

    def next_start(self, cycle: float) -> float:
        return self.offset + math.ceil((cycle - self.offset) / self.cycles) * self.cycles

    @property
    def takes(self) -> set[str]:
        return {layer.take for layer in self.layers}


def check_cycles(cycles: float) -> None:
    if not MIN_CYCLES <= cycles <= MAX_CYCLES:
        raise LooperError(
            f"a loop is from 1/{1 / MIN_CYCLES:g} to {MAX_CYCLES} cycles long, not {cycles:g}"
        )
