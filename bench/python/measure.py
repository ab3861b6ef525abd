"""Measures one side in this process: a warm-up, timed samples, and a check before and after."""

import math
import pickle
import statistics
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from problems import UNWRITTEN, Output, Problem
from sides import SIDES, Launch

# In seconds. A sample repeats a short run until the clock's own cost is lost in it.
SHORTEST_SAMPLE, WARM_UP_ROUND, LONGEST_WAIT = 200e-6, 0.02, 10
MIN_SAMPLES, WARM_UP_ROUNDS, MAX_WARM_UP_ROUNDS = 3, 2, 20


class InvalidRunError(Exception):
    """A run whose time must not count."""


def allocate(argument: Any) -> Any:
    """Arrays are copied so that NumPy allocates them, as it would a user's."""
    if isinstance(argument, Output):
        return np.empty_like(argument.low)
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def run_and_check(launch: Launch, problem: Problem, values: list[Any]) -> None:
    outputs = {i: x for i, x in enumerate(problem.arguments) if isinstance(x, Output)}
    for i in outputs:
        values[i].view(np.uint8).fill(UNWRITTEN)
    launch.upload()
    launch.run()
    launch.download()
    for i, output in outputs.items():
        right = (output.low <= values[i]) & (values[i] <= output.high)
        if not right.all():
            at = right.argmin()
            value, low, high = (array.flat[at] for array in (values[i], output.low, output.high))
            raise InvalidRunError(
                f"element {at} of argument {i} is {value}, not from {low} to {high}"
            )


def settle() -> None:
    """Waits for the process to fall idle: for spinning workers to sleep, and compiles to finish."""
    stop = time.perf_counter() + LONGEST_WAIT
    while time.perf_counter() < stop:
        used = time.process_time()
        time.sleep(0.015)
        if time.process_time() - used < 0.5e-3:
            return
    raise InvalidRunError("threads keep spinning between runs; is OMP_WAIT_POLICY set to active?")


def warm_up(launch: Launch) -> float:
    """Gives the time of one run. Each round lets the compiles that it began finish."""
    for rounds in range(1, MAX_WARM_UP_ROUNDS + 1):
        start, runs = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < WARM_UP_ROUND or runs == 0:
            result = launch.run()
            runs += 1
        settle()
        if rounds >= WARM_UP_ROUNDS and launch.is_warm(result):
            return elapsed / runs
    raise InvalidRunError(f"it did not run wholly on its unit: {result}")


def take_median(launch: Launch, budget: float) -> float:
    runs = math.ceil(SHORTEST_SAMPLE / warm_up(launch))
    timer, samples = timeit.Timer(launch.run), []
    stop = time.perf_counter() + budget
    while len(samples) < MIN_SAMPLES or time.perf_counter() < stop:
        samples.append(timer.timeit(runs) / runs)
    return statistics.median(samples)


def measure(side: str, file: Path, budget: float) -> float:
    """The median seconds of a warm run of the problem that is pickled in a file of its name."""
    problem = pickle.loads(file.read_bytes())
    values = [allocate(argument) for argument in problem.arguments]
    launch = SIDES[side].prepare(file.name, problem, values)
    run_and_check(launch, problem, values)
    median = take_median(launch, budget)
    run_and_check(launch, problem, values)
    return median
