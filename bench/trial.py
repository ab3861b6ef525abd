"""One side's runs of one problem: the check of its results, the warm-up and the samples."""

import math
import statistics
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from posing import UNWRITTEN, Array, Output, Problem

# In seconds. A sample repeats a short run until the clock's own cost is lost in it.
SHORTEST_SAMPLE, WARM_UP_ROUND, LONGEST_WAIT = 200e-6, 0.01, 10
NAP = 0.005  # longer than a tick of the system's clock, at which other threads' time is counted
LONG_RUN = 0.05  # one that needs no warm-up to speak of, and few samples
MAX_WARM_UP_ROUNDS = 20


class InvalidRunError(Exception):
    """A run whose time must not count."""


@dataclass
class Launch:
    """One variant of a kernel on one side, ready to run on its arguments."""

    run: Callable[[], Any]
    # The seconds of so many runs, for a side that has a loop and a clock of its own.
    time: Callable[[int], float] | None = None
    # For Kernelcast, given what `run` returned: why the run must not count yet, and its schedule.
    objection: Callable[[Any], str | None] = lambda result: None
    describe: Callable[[Any], str] = lambda result: ""
    # For a side with arrays of its own: these copy the argument of that index there, and back.
    upload: Callable[[int], None] = lambda index: None
    download: Callable[[int], None] = lambda index: None


Launches = dict[str, Launch]  # by variant, of which the fastest counts


def allocate(problem: Problem) -> list[Any]:
    """The arguments, with an array for each output."""
    return [np.empty_like(x.low) if isinstance(x, Output) else x for x in problem.arguments]


def numbers(array: Array) -> Array:
    """A dense array's real numbers, in the order of memory."""
    return array.ravel("K").view(array.real.dtype)


def settle() -> None:
    """Waits for the process to fall idle: for spinning workers to sleep, and compiles to finish."""
    stop = time.perf_counter() + LONGEST_WAIT
    while time.perf_counter() < stop:
        used = time.process_time()
        time.sleep(NAP)
        if time.process_time() - used < NAP / 20:
            return
    raise InvalidRunError("threads keep spinning between runs; is OMP_WAIT_POLICY set to active?")


class Trial:
    def __init__(self, variant: str, launch: Launch, problem: Problem, values: list[Any]) -> None:
        self.variant, self.launch, self.values = variant, launch, values
        self.outputs = {i: x for i, x in enumerate(problem.arguments) if isinstance(x, Output)}
        self.restored = {i: x.initial for i, x in self.outputs.items() if x.initial is not None}
        self.estimate = math.inf  # the seconds of the fastest run so far
        self.samples: list[float] = []

    def restore(self) -> None:
        for i, initial in self.restored.items():
            self.values[i][...] = initial
            self.launch.upload(i)

    def run(self) -> str | None:
        """Runs once, and gives the reason if that was not yet a warm run."""
        self.restore()
        start = time.perf_counter()
        result = self.launch.run()
        self.estimate = min(self.estimate, time.perf_counter() - start)
        self.variant = self.launch.describe(result) or self.variant
        return self.launch.objection(result)

    def check(self) -> str | None:
        """The same, on outputs that are marked unwritten before and checked after."""
        for i in self.outputs:
            numbers(self.values[i]).view(np.uint8).fill(UNWRITTEN)
            self.launch.upload(i)
        objection = self.run()
        for i, output in self.outputs.items():
            self.launch.download(i)
            value, low, high = map(numbers, (self.values[i], output.low, output.high))
            right = (low <= value) & (value <= high)
            if not right[at := right.argmin()]:
                raise InvalidRunError(
                    f"element {at} of argument {i} is {value[at]}, not from {low[at]} to {high[at]}"
                    f" (variant '{self.variant}')"
                )
        return objection

    def warm_up(self, seconds: float, rest: Callable[[], None]) -> None:
        """Runs until launches are warm and start no more compiles."""
        warm_rounds = 0
        for _ in range(MAX_WARM_UP_ROUNDS):
            stop = time.perf_counter() + seconds
            objection = self.run()
            while time.perf_counter() < stop:
                objection = self.run()
            rest()
            warm_rounds = 0 if objection else warm_rounds + 1
            if warm_rounds == (2 if self.estimate < LONG_RUN else 1):
                return
        raise InvalidRunError(objection)

    def sample(self, seconds: float) -> None:
        """Adds the median time of a run, over about so long, to `samples`."""
        timer = self.launch.time or timeit.Timer(self.launch.run).timeit
        runs = 1 if self.restored else math.ceil(SHORTEST_SAMPLE / self.estimate)
        times, stop = [], time.perf_counter() + seconds
        # A short run would feel the sleeping threads, and the caches that another side has filled.
        discarded = int(self.estimate < 2 * seconds)
        while len(times) <= discarded or time.perf_counter() < stop:
            self.restore()
            times.append(timer(runs) / runs)
        self.samples.append(statistics.median(times[discarded:]))
