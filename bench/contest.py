"""Times the sides of a problem in turns, so that a drift in the machine's speed reaches them all.

Each side has a forked process: it shares the inputs' very pages with the others, and none of their
libraries, threads or floating-point modes. So this process must load no side's library, least of
all CUDA or OpenCL, which do not survive a fork.
"""

import multiprocessing
import os
import statistics
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from posing import Problem
from results import Timing
from sides import Side
from trial import LONG_RUN, WARM_UP_ROUND, InvalidRunError, Trial, allocate, settle

PATIENCE = 60  # seconds for a step, on a GPU, where a kernel that never ends is a likely fault


@dataclass
class Pace:
    rounds: int
    seconds: float  # of each variant's turn in a round
    warm_up: float = WARM_UP_ROUND  # the seconds of each round of that
    # Then a driver's threads may never fall idle, and checks are dear: only a winner is checked.
    on_gpu: bool = False

    def rest(self) -> None:
        if not self.on_gpu:
            settle()


@dataclass
class Contest:
    name: str  # of the kernel
    problem: Problem
    sides: list[Side]
    pace: Pace


@dataclass
class Failure:
    message: str


Steps = Generator[Any, None, None]


class Worker:
    """Runs a generator in a child process, a step at a time. A failure is printed, and ends it."""

    failures = 0

    def __init__(self, label: str, environment: dict[str, str], steps: Callable[[], Steps]) -> None:
        self.label = label
        self.failure: Failure | None = None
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
                pipe.send(result)
                pipe.recv()
        except (InvalidRunError, ImportError) as error:
            pipe.send(Failure(str(error)))
        except Exception as error:
            traceback.print_tb(error.__traceback__, limit=-3)
            pipe.send(Failure(f"{type(error).__name__}: {error}"))

    def receive(self, patience: float | None) -> Any:
        if not self.pipe.poll(patience):
            return Failure(f"it gave no answer in {patience} s")
        try:
            return self.pipe.recv()
        except EOFError:
            self.process.join()
            return Failure(f"it ended with status {self.process.exitcode}")

    def wait(self, patience: float | None = None) -> Any:
        """The result of the step in progress, or None. The first step begins at once."""
        result = self.receive(patience)
        if not isinstance(result, Failure):
            return result
        print(f"{self.label} failed: {result.message}", file=sys.stderr)
        self.failure = result
        Worker.failures += 1
        self.close()
        return None

    def begin(self) -> None:
        self.pipe.send(None)

    def close(self) -> None:
        self.process.kill()
        self.process.join()


def side_steps(side: Side, contest: Contest) -> Steps:
    problem, pace = contest.problem, contest.pace
    values = allocate(problem)
    launches = side.prepare(contest.name, problem, values)
    trials = [Trial(variant, launch, problem, values) for variant, launch in launches.items()]
    for trial in trials:
        (trial.run if pace.on_gpu else trial.check)()
    yield pace.rest()
    for trial in trials:
        trial.warm_up(pace.warm_up, pace.rest)
    least = min(trial.estimate for trial in trials)
    # Only the variants that may yet prove the fastest go on.
    trials = [
        trial for trial in trials if trial.estimate <= least * (1 if least > LONG_RUN else 1.5)
    ]
    yield pace.rest()
    interval = 1 + round(least / (2 * LONG_RUN))  # the longer a run, the more rounds it sits out
    for turn in range(pace.rounds):
        if turn % interval == 0:
            for trial in trials:
                trial.sample(pace.seconds)
        yield pace.rest()
    best = min(trials, key=lambda trial: statistics.median(trial.samples))
    timing = Timing(statistics.median(best.samples), best.variant)
    if objection := best.check():
        raise InvalidRunError(objection)
    yield timing


def start_apart(label: str, environment: dict[str, str], function: Callable[[], Any]) -> Worker:
    """A worker whose one step is the function."""

    def steps() -> Steps:
        yield function()

    return Worker(label, environment, steps)


def run_apart(label: str, environment: dict[str, str], function: Callable[[], Any]) -> Any:
    """What the function returns in a child process, or None if it fails."""
    worker = start_apart(label, environment, function)
    try:
        return worker.wait()
    finally:
        worker.close()


def take_turns(workers: dict[str, Worker], pace: Pace) -> dict[str, Timing | Failure]:
    """The sides compile all at once, warm up and are timed one by one, and check all at once."""
    patience = PATIENCE if pace.on_gpu else None

    def running() -> list[Worker]:
        return [worker for worker in workers.values() if not worker.failure]

    for worker in running():
        worker.wait(patience)
    for _ in range(1 + pace.rounds):
        for worker in running():
            worker.begin()
            worker.wait(patience)
    for worker in running():
        worker.begin()
    return {
        side: worker.failure or worker.wait(patience) or worker.failure
        for side, worker in workers.items()
    }


def hold_contests(contests: list[Contest]) -> Iterator[dict[str, Timing | Failure]]:
    """The outcome of each, by side. Sides of one name have one process for the whole series, or
    until it fails, since a fault can leave a GPU's context unusable."""

    def steps(name: str, first: int) -> Steps:
        for contest in contests[first:]:
            for side in contest.sides:
                if side.name == name:
                    yield from side_steps(side, contest)

    workers: dict[str, Worker] = {}
    try:
        for number, contest in enumerate(contests):
            for side in contest.sides:
                label, worker = f"{contest.name} on {side.name}", workers.get(side.name)
                if worker and not worker.failure:
                    worker.label = label
                    worker.begin()
                else:
                    work = partial(steps, side.name, number)
                    workers[side.name] = Worker(label, side.environment, work)
            yield take_turns({x.name: workers[x.name] for x in contest.sides}, contest.pace)
    finally:
        for worker in workers.values():
            worker.close()
