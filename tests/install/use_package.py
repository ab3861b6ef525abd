"""Uses an installed package, in an environment that holds nothing else, not even NumPy.

With --self-contained, the libraries that it links must have come with it.
"""

import array
import math
import sys
from importlib import metadata, resources
from pathlib import Path

import kernelcast as kc


def mapped(library):
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[5]) for line in lines if f"/{library}" in line}


def check_libraries():
    assert Path(kc.__file__).is_relative_to(sys.prefix), kc.__file__
    assert not mapped("libLLVM") and not mapped("libOpenCL"), "these must be opened on first need"
    if "--self-contained" in sys.argv:
        notices = {f.name for f in metadata.files("kernelcast") if "licenses" in f.parts}
        for library in "libsleef", "libffi":
            assert any(path.is_relative_to(sys.prefix) for path in mapped(library)), library
            assert library in notices, notices


def check_files():
    for file in metadata.files("kernelcast"):
        if file.parts[0] == "kernelcast":
            assert file.suffix in {".py", ".pyc", ".pyi", ".typed", ".so"}, file
        else:
            assert file.parts[0].endswith((".dist-info", ".libs")), file
    for name in "py.typed", "_native.pyi", "_native.abi3.so":
        assert resources.files(kc).joinpath(name).is_file(), name


def check_kernel(unit):
    @kc.kernel
    def wave(x, out, scale):
        i = kc.global_id(0)
        out[i] = scale * math.sin(x[i])

    x = array.array("d", range(1000))
    out = array.array("d", [math.nan] * len(x))
    report = wave.execute(len(x), x, out, 2.5, unit=unit)
    assert str(report.unit) == unit, report
    assert all(math.isclose(y, 2.5 * math.sin(i), rel_tol=1e-14) for i, y in enumerate(out))


check_libraries()
check_files()
check_kernel("vm")
check_kernel("jit")
