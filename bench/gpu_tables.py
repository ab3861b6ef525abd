"""Prints what a GPU's run measured, and how that stands against the project's targets."""

from collections.abc import Iterator

from gpu_sides import DIRECTIONS, ON_DEVICE, PLAIN_SIDES, SIDES
from posing import Benchmark, Kind
from results import Results
from tables import figure, print_standings, print_table, scaled
from targets import Figure, Ratios, Standing, extreme, mean, suite_of

CUDA = "cupy", "numba-cuda"


def plain(kernel: str) -> str:
    """The name of its results on NumPy's arrays."""
    return f"plain {kernel}"


def over_cuda(results: Results, kernel: str, side: str = "opencl") -> float | None:
    """The speed over the better of those that have the kernel."""
    peers = tuple(peer for peer in CUDA if results.seconds(kernel, peer))
    return results.speed(kernel, side, peers) if peers else None


def copy_rate(results: Results) -> float | None:
    """The best of any side, by a kernel or by the driver."""
    rates = (results.rate(name, side) for name in ("copy", ON_DEVICE) for side in SIDES)
    return max(filter(None, rates), default=None)


def share_of_copy(results: Results, kernel: str, side: str) -> float | None:
    rate, best = results.rate(kernel, side), copy_rate(results)
    return rate / best if rate and best else None


def partial_mean(ratios: Ratios) -> Figure:
    """Of those that were measured, since a GPU may not be at hand for another run."""
    known = {name: ratio for name, ratio in ratios.items() if ratio}
    return (mean(known)[0], f"{len(known)} of {len(ratios)}") if known else None


def judge(results: Results, suite: list[Benchmark]) -> Iterator[Standing]:
    for each in suite:
        if each.kind is Kind.STREAMING:
            share = extreme({"": share_of_copy(results, each.name, "opencl")})
            yield Standing(f"Streaming rate over the best copy: {each.name}", share, 0.9)
    starting = [each for each in suite if each.starting]
    for title, kernels, side, target in [
        ("Starting ten over the better of CuPy and Numba-CUDA, mean", starting, "opencl", 1),
        ("The whole suite over the same, mean", suite, "opencl", 1),
        ("The same without fast math", suite, "strict", None),
    ]:
        ratios = {each.name: over_cuda(results, each.name, side) for each in kernels}
        yield Standing(title, partial_mean(ratios), target)
    times = {each.name: results.speed(each.name, "handwritten", ("opencl",)) for each in suite}
    title = "Generated OpenCL's time over handwritten OpenCL C's, mean"
    yield Standing(title, partial_mean(times), 1.1, at_most=True)
    launch = extreme({"": results.speed("add", "opencl", ("numba-cuda",))})
    yield Standing("Launch, speed over Numba-CUDA's", launch, 2)


def cell(results: Results, name: str, side: str) -> str | None:
    """The time in µs, and the variant."""
    if side in results.errors.get(name, ()):
        return "failed"
    timing = results.timings.get(name, {}).get(side)
    return timing and f"{figure(timing.seconds * 1e6)} {timing.variant}".strip()


def print_tables(results: Results, benchmarks: dict[str, Benchmark]) -> None:
    print("", results.machine, *map(" ".join, results.versions.items()), sep="\n")
    measured = [name for name in benchmarks if name in results.timings]
    print_table(
        ["Median µs, and block", "MB", *SIDES, "opencl over CUDA"],
        (
            [
                name,
                results.sizes[name] // 10**6,
                *(cell(results, name, side) for side in SIDES),
                over_cuda(results, name),
            ]
            for name in measured
        ),
    )
    streaming = [name for name in measured if benchmarks[name].kind is Kind.STREAMING]
    print_table(
        [f"Over the best copy, {figure(scaled(copy_rate(results), 1e-9))} GB/s", *SIDES],
        ([name, *(share_of_copy(results, name, side) for side in SIDES)] for name in streaming),
    )
    print_table(
        ["A copy's GB/s", *SIDES],
        ([way, *(scaled(results.rate(way, side), 1e-9) for side in SIDES)] for way in DIRECTIONS),
    )
    print_table(
        ["On NumPy's arrays: median µs, and unit", *(side.description for side in PLAIN_SIDES)],
        ([x, *(cell(results, plain(x), side.name) for side in PLAIN_SIDES)] for x in benchmarks),
    )
    print_standings(judge(results, suite_of(benchmarks)))
    for name, errors in results.errors.items():
        for side, message in errors.items():
            print(f"{name} on {side} failed: {' '.join(message.split())[:200]}")
