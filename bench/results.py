"""What has been measured, in a form that a JSON file can keep from one run to the next."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, Self


class Timing(NamedTuple):
    seconds: float  # the median over the rounds, of the fastest variant
    variant: str = ""  # a peer's build, or Kernelcast's schedule


@dataclass
class Results:
    """A measure that failed, or was not taken, has no value."""

    machine: str
    versions: dict[str, str] = field(default_factory=dict)  # by peer
    timings: dict[str, dict[str, Timing]] = field(default_factory=dict)  # by kernel, then side
    errors: dict[str, dict[str, str]] = field(default_factory=dict)  # likewise, on a GPU
    sizes: dict[str, int] = field(default_factory=dict)  # the bytes of each kernel's arrays
    first: dict[str, float] = field(default_factory=dict)  # seconds to a first result, by side
    growth: dict[str, float] = field(default_factory=dict)  # seconds to compile, by kernel size
    recompiles: int | None = None  # for a scalar that keeps changing

    @classmethod
    def load(cls, file: Path) -> Self:
        results = cls(**json.loads(file.read_text()))
        for row in results.timings.values():
            row.update({side: Timing(*timing) for side, timing in row.items()})
        return results

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def seconds(self, kernel: str, side: str) -> float | None:
        timing = self.timings.get(kernel, {}).get(side)
        return timing.seconds if timing else None

    def speed(self, kernel: str, side: str, others: tuple[str, ...]) -> float | None:
        """How many times as fast a side is as the best of the others, if all were measured."""
        own, *theirs = (self.seconds(kernel, each) for each in (side, *others))
        return min(theirs) / own if own and all(theirs) else None

    def rate(self, kernel: str, side: str) -> float | None:
        """Bytes a second, taking each array to be moved once."""
        seconds = self.seconds(kernel, side)
        return self.sizes[kernel] / seconds if seconds else None
