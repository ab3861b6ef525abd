"""Prints the results as Markdown tables, without the rows and columns that are empty."""

from collections.abc import Callable, Iterable
from functools import partial

from posing import Benchmark, Kind
from results import Results
from sides import SIDES, THE_THREE
from targets import ISPC, POCL, Standing, judge, share_of_copy, suite_of

Columns = dict[str, Callable[[str], float | str | None]]  # by heading; each takes a kernel's name


def figure(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
    return "" if value is None else str(value)


def scaled(value: float | None, scale: float) -> float | None:
    return value and value * scale


def print_table(heading: list[str], rows: Iterable[list[float | str | None]]) -> None:
    cells = [list(map(figure, row)) for row in rows if any(row[1:])]
    used = [i for i in range(len(heading)) if any(row[i] for row in cells)]
    if cells:
        lines = ["| " + " | ".join(row[i] for i in used) + " |" for row in [heading, *cells]]
        print("", lines[0], "|---" + "|--:" * (len(used) - 1) + "|", *lines[1:], sep="\n")


def print_kernels(title: str, kernels: list[Benchmark], columns: Columns) -> None:
    rows = ([each.title, *(column(each.name) for column in columns.values())] for each in kernels)
    print_table([title, *columns], rows)


def standing_row(standing: Standing) -> list[float | str | None]:
    value, kernel = standing.figure
    row = [standing.title, figure(value) + (f" ({kernel})" if kernel else "")]
    if standing.target is None:
        return [*row, None, None]
    met = value <= standing.target if standing.at_most else value >= standing.target
    return [
        *row,
        f"{'≤' if standing.at_most else '≥'} {standing.target}",
        "met" if met else "missed",
    ]


def print_standings(standings: Iterable[Standing]) -> None:
    rows = (standing_row(standing) for standing in standings if standing.figure)
    print_table(["Measure", "Figure", "Target", ""], rows)


def print_suite(results: Results, benchmarks: dict[str, Benchmark]) -> None:
    def times(*sides: str) -> Columns:
        return {
            side: lambda name, side=side: scaled(results.seconds(name, side), 1e3) for side in sides
        }

    def ratio(side: str, *others: str) -> Callable[[str], float | None]:
        return partial(results.speed, side=side, others=others)

    def variant(side: str) -> Callable[[str], str | None]:
        return lambda name: results.seconds(name, side) and results.timings[name][side].variant

    def of_kind(*kinds: Kind) -> list[Benchmark]:
        return [each for each in benchmarks.values() if each.kind in kinds]

    suite = [each for each in suite_of(benchmarks) if results.timings.get(each.name)]
    print_kernels(
        "Median ms",
        suite,
        {
            "Bound by": lambda name: benchmarks[name].kind.value,
            **times("cpu", "c", *THE_THREE, *ISPC),
            "cpu over best of three": ratio("cpu", *THE_THREE),
            "cpu over ISPC": ratio("cpu", *ISPC),
        },
    )
    print_kernels(
        "Median ms",
        suite,
        {
            **times("strict", "c-strict", "vm", "c-vm", "taichi", "single"),
            "cpu over single": ratio("cpu", "single"),
            "vm over Numba": ratio("vm", "numba"),
            **times("compile"),
        },
    )
    print_kernels(
        "OpenCL on one device, median ms",
        [each for each in benchmarks.values() if results.seconds(each.name, "opencl")],
        {**times("opencl", *POCL), "opencl's time over pocl's": ratio(*POCL, "opencl")},
    )
    print_kernels(
        "Variant", suite, {side: variant(side) for side in ("cpu", "c", "pocl", "openmp", "ispc")}
    )
    print_kernels(
        "Streaming",
        of_kind(Kind.STREAMING),
        {
            "cpu, GB/s": lambda name: scaled(results.rate(name, "cpu"), 1e-9),
            "cpu over best copy": partial(share_of_copy, results, side="cpu"),
            "c over best copy": partial(share_of_copy, results, side="c"),
        },
    )
    print_kernels(
        "Groups and atomics, median ms",
        of_kind(Kind.GROUPS, Kind.ATOMIC),
        {
            **times(*SIDES, "compile"),
            "c over PoCL": ratio("c", "pocl"),
            "c over OpenMP": ratio("c", "openmp"),
        },
    )


def print_tables(results: Results, benchmarks: dict[str, Benchmark]) -> None:
    versions = "".join(f"; {peer} {version}" for peer, version in results.versions.items())
    print(f"{results.machine}{versions}. Means are geometric.")
    print_standings(judge(results, benchmarks))
    print_suite(results, benchmarks)
    print_table(
        ["Adding 256 elements", *SIDES],
        [
            ["A warm launch, µs", *(scaled(results.seconds("add", side), 1e6) for side in SIDES)],
            ["To the first result, ms", *(scaled(results.first.get(side), 1e3) for side in SIDES)],
        ],
    )
    print_table(
        ["Size of a kernel", *(f"{size}x" for size in results.growth)],
        [["Compile, ms", *(seconds * 1e3 for seconds in results.growth.values())]],
    )
