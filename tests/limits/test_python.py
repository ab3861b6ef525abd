"""Each limit of docs/limits.md that a Python kernel can pass."""

import runpy
from array import array

import pytest

import kernelcast as kc


def repeat(line, count):
    return "".join(line.replace("K", str(k)).replace("J", str(k + 1)) for k in range(count))


def kernel(body, before=""):
    return f"{before}\ndef k(a):\n x = a[0]\n{body}\n a[0] = x\n"


def calls(count):
    chain = repeat("def fK(x): return fJ(x) + 1\n", count) + f"def f{count}(x): return x"
    return kernel(" x = f0(x)", chain)


def carried(count):
    """A type moves one variable along in each sweep over the loop."""
    start, loop = repeat(" vJ = 0\n", count), repeat("  vK = vJ\n", count)
    return kernel(f"{start} for _ in range(len(a)):\n{loop}  v{count} = x")


# How to write a kernel with so many, a count within the limit, one past it, and the refusal.
LIMITS = {
    "parameters": (
        lambda n: f"def k(a{repeat(', pK=1', n)}): pass",
        250,
        3000,
        "parameters; the limit is 254",
    ),
    "globals": (
        lambda n: kernel(repeat(" x += gK\n", n), repeat("gK = K.5\n", n)),
        250,
        3000,
        "more than 255 numbers and arrays",
    ),
    "calls": (calls, 60, 1000, "calls nest more than 64 deep"),
    "recursion": (
        lambda n: kernel(f" x = f(len(a) + {n})", "def f(n): return f(n - 1) + 1 if n else 0"),
        990,
        10**9,
        "calls nest past the limit of 1000",
    ),
    "tuple": (lambda n: kernel(f" x = ({repeat('x, ', n)})[0]"), 255, 3000, "more than 255 items"),
    "table": (
        lambda n: kernel(" x = table[len(a)]", f"table = tuple(range({n}))"),
        250,
        10**6,
        "a tuple or a list may have 255",
    ),
    "local": (
        lambda n: kernel(f" x = kc.local({n}, 'uint8')[0]"),
        2**20,
        2**40,
        "past the limit of 1048576 bytes",
    ),
    "private": (
        lambda n: kernel(f" x = kc.private({n}, 'uint8')[0]"),
        2**16,
        2**40,
        "past the limit of 65536 bytes",
    ),
    "print": (lambda n: kernel(f" print({repeat('x, ', n)})"), 32, 200, "can show 32 numbers"),
    "string": (lambda n: kernel(f" assert x < 1, '{'s' * n}'"), 4000, 10**6, "4096 bytes"),
    "work": (carried, 100, 3000, "too large to compile"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limit(name, tmp_path):
    write, within, past, refusal = LIMITS[name]

    def launch(count):
        path = tmp_path / f"with_{count}.py"
        path.write_text(write(count))
        kc.kernel(runpy.run_path(path, {"kc": kc})["k"]).execute(1, array("d", [0]), unit="vm")

    launch(within)
    with pytest.raises(kc.Error, match=refusal):
        launch(past)


def test_an_endless_file_is_refused():
    with pytest.raises(kc.Error, match="a module is at most 64 MiB"):
        kc.load("/dev/zero")
