"""`trial.py SIDE PROBLEM FILE` times one side, and saves its times and a sample of its result."""

import sys
import time
import timeit
from importlib import import_module

import numpy as np
from problems import PROBLEMS

SECONDS, LEAST_RUNS, WARM_RUNS = 0.4, 3, 2
SAMPLE_STEP = 1009  # a prime, so that the sample meets every place in a tile


def main(side: str, name: str, file: str) -> None:
    inputs = PROBLEMS[name].make(np.random.default_rng(0))
    run = getattr(import_module(f"with_{side}"), name)(*inputs)
    timeit.timeit(run, number=WARM_RUNS)
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    while len(times) < LEAST_RUNS or time.perf_counter() < end:
        times.append(timeit.timeit(run, number=1))
    np.savez(file, times=times, sample=np.asarray(run()).ravel()[::SAMPLE_STEP])


if __name__ == "__main__":
    main(*sys.argv[1:])
