"""Times the sides of one problem in turns, so that a drift in the machine's speed reaches them all.

Each side has a forked process: it shares the inputs' very pages with the others, and none of their
libraries, threads or floating-point modes. So this process must load no side's library.
"""

import multiprocessing
import os
import statistics
import sys
from collections.abc import Callable, Generator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from posing import Problem
from results import Timing
from sides import Side
from trial import LONG_RUN, InvalidRunError, Trial, allocate, settle


@dataclass
class Pace:
    rounds: int
    seconds: float  # of each variant's turn in a round


Steps = Generator[Any, None, None]


class Worker:
    """Runs a generator in a child process, a step at a time. A failure is printed, and ends it."""

    failures = 0

    def __init__(self, label: str, environment: dict[str, str], steps: Callable[[], Steps]) -> None:
        self.label, self.failed = label, False
        self.pipe, other_end = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=self.serve, args=(other_end, environment, steps), daemon=True
        )
        self.process.start()
        other_end.close()

    def serve(
        self, pipe: Connection, environment: dict[str, str], steps: Callable[[], Steps]
    ) -> None:
        self.pipe.close()
        os.environ.update(environment)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Taichi greets there
        try:
            for result in steps():
                settle()
                pipe.send(result)
                pipe.recv()
        except InvalidRunError as error:
            sys.exit(str(error))

    def wait(self) -> Any:
        """The result of the step in progress. The first step begins at once."""
        try:
            return self.pipe.recv()
        except EOFError:
            self.process.join()
            print(f"{self.label} failed, with status {self.process.exitcode}", file=sys.stderr)
            self.failed = True
            Worker.failures += 1
            return None

    def begin(self) -> None:
        self.pipe.send(None)

    def close(self) -> None:
        self.process.kill()
        self.process.join()


def side_steps(side: Side, name: str, problem: Problem, pace: Pace) -> Steps:
    values = allocate(problem)
    launches = side.prepare(name, problem, values)
    trials = [Trial(variant, launch, problem, values) for variant, launch in launches.items()]
    for trial in trials:
        trial.check()
    yield
    for trial in trials:
        trial.warm_up()
    least = min(trial.estimate for trial in trials)
    # Only the variants that may yet prove the fastest go on.
    trials = [
        trial for trial in trials if trial.estimate <= least * (1 if least > LONG_RUN else 1.5)
    ]
    yield
    interval = 1 + round(least / (2 * LONG_RUN))  # the longer a run, the more rounds it sits out
    for turn in range(pace.rounds):
        if turn % interval == 0:
            for trial in trials:
                trial.sample(pace.seconds)
        yield
    best = min(trials, key=lambda trial: statistics.median(trial.samples))
    if objection := best.check():
        raise InvalidRunError(objection)
    yield Timing(statistics.median(best.samples), best.variant)


def run_apart(label: str, environment: dict[str, str], function: Callable[[], Any]) -> Any:
    """What the function returns in a child process, or None if it fails."""

    def steps() -> Steps:
        yield function()

    worker = Worker(label, environment, steps)
    try:
        return worker.wait()
    finally:
        worker.close()


def hold_contest(name: str, problem: Problem, sides: list[Side], pace: Pace) -> dict[str, Timing]:
    """The timing of each side that gave the right result."""

    def start(side: Side) -> Worker:
        steps = side_steps(side, name, problem, pace)
        return Worker(f"{name} on {side.name}", side.environment, lambda: steps)

    workers = {side.name: start(side) for side in sides}

    def running() -> dict[str, Worker]:
        return {side: worker for side, worker in workers.items() if not worker.failed}

    try:
        # The sides compile all at once, warm up and are timed one by one, and check all at once.
        for worker in workers.values():
            worker.wait()
        for _ in range(1 + pace.rounds):
            for worker in running().values():
                worker.begin()
                worker.wait()
        for worker in running().values():
            worker.begin()
        return {side: timing for side, worker in running().items() if (timing := worker.wait())}
    finally:
        for worker in workers.values():
            worker.close()
