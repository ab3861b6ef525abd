"""The command line that the benchmarks for the processor and for a GPU have in common."""

import argparse
import os
import re
import sys
from pathlib import Path

from posing import Benchmark, Kind
from results import Results
from targets import suite_of
from with_peers import instruction_set


def name_sets(benchmarks: dict[str, Benchmark]) -> dict[str, list[str]]:
    sets = {"starting": [name for name, each in benchmarks.items() if each.starting]}
    sets["suite"] = [each.name for each in suite_of(benchmarks)]
    for kind in Kind:
        sets[kind.value] = [name for name, each in benchmarks.items() if each.kind is kind]
    return {name: members for name, members in sets.items() if members}


def listing(descriptions: dict[str, str]) -> str:
    return "".join(f"\n  {name:17}{text}" for name, text in descriptions.items())


class Parser(argparse.ArgumentParser):
    """`kernels` and `sides` describe all that can be chosen."""

    def __init__(
        self,
        description: str,
        benchmarks: dict[str, Benchmark],
        kernels: dict[str, str],
        sides: dict[str, str],
    ) -> None:
        self.kernels, self.sides, self.sets = kernels, sides, name_sets(benchmarks)
        super().__init__(
            description=description,
            epilog=f"sides:{listing(sides)}\n\nkernels:{listing(kernels)}"
            f"\n\nsets: {', '.join(self.sets)}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        add = self.add_argument
        add("kernels", nargs="*", metavar="KERNEL", help="or a set; default: all")
        add("--sides", metavar="NAME,...", type=lambda text: text.split(","), help="default: all")
        add("--rounds", type=int, default=5, help="of turns over the sides (%(default)s)")
        add("--seconds", type=float, default=0.015, help="of each turn (%(default)s)")
        add(
            "--json", type=Path, metavar="FILE", help="add the results to those in it, and show all"
        )
        add(
            "--reprint", action="store_true", help="measure nothing, and show the results in --json"
        )

    def parse(self) -> argparse.Namespace:
        options = self.parse_intermixed_args()
        words = options.kernels or self.kernels
        options.kernels = [name for word in words for name in self.sets.get(word, [word])]
        for kind, chosen, known in (
            ("kernel", options.kernels, self.kernels),
            ("side", options.sides, self.sides),
        ):
            for name in chosen or []:
                if name not in known:
                    self.error(f"there is no {kind} '{name}'; --help lists them")
        if options.rounds < 1:
            self.error("--rounds must be at least 1")
        if options.reprint and not (options.json and options.json.exists()):
            self.error("--reprint needs --json, with a file that an earlier run wrote")
        return options


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else os.uname().machine
    return f"{len(os.sched_getaffinity(0))} processors of {name}, {instruction_set()}"


def open_results(options: argparse.Namespace) -> Results:
    machine = describe_machine()
    results = (
        Results.load(options.json) if options.json and options.json.exists() else Results(machine)
    )
    if results.machine != machine and not options.reprint:
        sys.exit(f"{options.json} is from {results.machine}, not {machine}; name another file")
    return results
