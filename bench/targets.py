"""The project's targets on the processor, and how the results stand against each."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from overheads import CHANGING_LAUNCHES, SIZES
from posing import Benchmark, Kind
from results import Results
from sides import THE_THREE

Figure = tuple[float, str] | None  # with the kernel that it is from, if it is from one
Ratios = dict[str, float | None]  # by kernel
ISPC, NUMBA, POCL = ("ispc",), ("numba",), ("pocl",)
MOST_VARIANTS = 16  # as docs/units.md promises


@dataclass
class Standing:
    title: str
    figure: Figure  # None unless all that it needs was measured
    target: float | None = None
    at_most: bool = False


def mean(ratios: Ratios) -> Figure:
    return (statistics.geometric_mean(ratios.values()), "") if all(ratios.values()) else None


def extreme(ratios: Ratios, choose: Callable[..., tuple[float, str]] = min) -> Figure:
    return choose((ratio, name) for name, ratio in ratios.items()) if all(ratios.values()) else None


def quotient(a: float | None, b: float | None) -> Figure:
    return (a / b, "") if a and b else None


def share_of_copy(results: Results, kernel: str, side: str) -> float | None:
    """A kernel's rate over the best of any side on the copy."""
    best = max((results.rate("copy", each) for each in results.timings.get("copy", ())), default=0)
    rate = results.rate(kernel, side)
    return rate / best if rate and best else None


def suite_of(benchmarks: dict[str, Benchmark]) -> list[Benchmark]:
    """The kernels in plain Python, whose work-items are independent."""
    kinds = Kind.COMPUTE, Kind.STREAMING, Kind.OTHER
    return [each for each in benchmarks.values() if each.kind in kinds]


def judge(results: Results, benchmarks: dict[str, Benchmark]) -> Iterator[Standing]:
    suite = suite_of(benchmarks)
    compute = [each for each in suite if each.kind is Kind.COMPUTE]
    starting = [each for each in compute if each.starting]
    later = [each for each in compute if not each.starting]
    streaming = [each for each in suite if each.kind is Kind.STREAMING]

    def speeds(kernels: list[Benchmark], side: str, others: tuple[str, ...]) -> Ratios:
        return {each.name: results.speed(each.name, side, others) for each in kernels}

    for language, side, strict in ("Python", "cpu", "strict"), ("C", "c", "c-strict"):
        for title, kernels, who, others, combine, target in [
            ("Starting suite over the best of three, mean", starting, side, THE_THREE, mean, 6),
            ("The same without fast math", starting, strict, THE_THREE, mean, None),
            ("Starting suite over ISPC, mean", starting, side, ISPC, mean, 2),
            ("Compute-bound over the best of three, mean", compute, side, THE_THREE, mean, 4),
            ("The same without fast math", compute, strict, THE_THREE, mean, None),
            (
                "Later compute-bound over the best of three, mean",
                later,
                side,
                THE_THREE,
                mean,
                None,
            ),
            ("Compute-bound over ISPC, mean", compute, side, ISPC, mean, 2),
            ("Later compute-bound over ISPC, mean", later, side, ISPC, mean, None),
            ("Worst kernel over the best of three", suite, side, THE_THREE, extreme, 0.9),
        ]:
            yield Standing(f"{language}: {title}", combine(speeds(kernels, who, others)), target)
        shares = {each.name: share_of_copy(results, each.name, side) for each in streaming}
        yield Standing(f"{language}: Worst streaming rate over the best copy", extreme(shares), 0.9)

    ten = [each for each in suite if each.starting]
    for title, kernels, side in [
        ("Python: Interpreter over Numba, mean of all", suite, "vm"),
        ("Python: Interpreter over Numba, mean of the starting ten", ten, "vm"),
        ("C: Interpreter over Numba, mean of the starting ten", ten, "c-vm"),
    ]:
        yield Standing(title, mean(speeds(kernels, side, NUMBA)), 0.5)
    generated = speeds(suite, "opencl", POCL)
    times = {name: speed and 1 / speed for name, speed in generated.items()}
    title = "Generated OpenCL's time over handwritten OpenCL C's on the same device, mean"
    yield Standing(title, mean(times), 1.1, at_most=True)
    add = [benchmarks["add"]]
    yield Standing("Python: Launch, speed over Numba's", mean(speeds(add, "cpu", NUMBA)), 2)
    yield Standing("C: Launch, speed over Numba's", mean(speeds(add, "c", NUMBA)), 4)
    first = quotient(results.first.get("numba"), results.first.get("cpu"))
    yield Standing("Python: First result, speed over Numba's", first, 20)

    scaling = speeds(compute, "cpu", ("single",))
    yield Standing("All threads over one, compute-bound, mean", mean(scaling), 1.8)
    uneven = speeds([benchmarks["mandelbrot"]], "cpu", ("single",))
    yield Standing("The same on uneven work", extreme(uneven), 1.8)
    yield from judge_compiles(results, suite)


def judge_compiles(results: Results, suite: list[Benchmark]) -> Iterator[Standing]:
    times = {each.name: 1e3 * (results.seconds(each.name, "compile") or 0) for each in suite}
    yield Standing("Longest compile, ms", extreme(times, max), 50, at_most=True)
    least, most = min(SIZES), max(SIZES)
    growth = quotient(results.growth.get(str(most)), results.growth.get(str(least)))
    title = f"Compile time at {most // least} times the size"
    yield Standing(title, growth, most // least, at_most=True)
    title = f"Compiles in {CHANGING_LAUNCHES} launches with a changing scalar"
    count = (results.recompiles, "") if results.recompiles else None
    yield Standing(title, count, MOST_VARIANTS, at_most=True)
