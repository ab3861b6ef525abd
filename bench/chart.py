"""Draws each kernel's speed over the peers', as SVG."""

from pathlib import Path

from posing import Benchmark
from results import Results
from sides import THE_THREE
from targets import ISPC, suite_of

SERIES = [
    ("Over the best of Numba, PoCL and OpenMP", THE_THREE, "#1f6fb4", -0.2),
    ("Over ISPC", ISPC, "#e8912d", 0.2),
]


def draw_chart(results: Results, benchmarks: dict[str, Benchmark], file: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    # Text stays text, and equal results give an equal file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    suite = [each for each in suite_of(benchmarks) if results.seconds(each.name, "cpu")]
    suite.sort(key=lambda each: -(results.speed(each.name, "cpu", THE_THREE) or 0))
    figure = Figure(figsize=(8, 1.2 + 0.22 * len(suite)), layout="constrained")
    axes = figure.subplots()
    for label, others, colour, shift in SERIES:
        ratios = [results.speed(each.name, "cpu", others) or 1 for each in suite]
        places = [row + shift for row in range(len(suite))]
        axes.barh(places, [ratio - 1 for ratio in ratios], 0.4, 1, color=colour, label=label)
    axes.set_yticks(range(len(suite)), [each.title for each in suite])
    axes.set_ylim(len(suite) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("Kernelcast's speed from Python; bars to the left are losses")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper center", ncols=len(SERIES), frameon=False)
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
