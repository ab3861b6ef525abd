"""Kernels that grow in one way each, as bytecode and as Python. All take (a, out, n)."""

from collections.abc import Callable
from dataclasses import dataclass

Writer = Callable[[int], str]


@dataclass
class Shape:
    size: int  # of a large kernel that somebody might write by hand
    bytecode: Writer
    python: Writer | None = None


def repeat(line: str, count: int) -> str:
    """Copies of a line, with K for the number of each, J for the next, and a tab for K indents."""
    return "".join(
        line.replace("K", str(k)).replace("J", str(k + 1)).replace("\t", " " * k) + "\n"
        for k in range(count)
    )


def bytecode(*parts: str, functions: str = "") -> Writer:
    """Every second part of the body is repeated, and so are the functions."""

    def write(count: int) -> str:
        body = " ".join(repeat(part, count) if k % 2 else part for k, part in enumerate(parts))
        return f"""{repeat(functions, count)}
            kernel k(a: f32[], out: f32[], n: i64)
                var i: i64, j: i64, x: f32
                global_id 0 set $i  {body}  $out $i $x store
            end"""

    return write


def python(*parts: str, functions: str = "") -> Writer:
    def write(count: int) -> str:
        body = "".join(repeat(part, count) if k % 2 else part for k, part in enumerate(parts))
        start = "def k(a, out, n):\n i = kc.global_id(0)\n x = a[i]\n"
        return f"{repeat(functions, count)}{start}{body} out[i] = x\n"

    return write


ELEMENT = "$a $i K add load"
TILES = "var t: f32<16,16>  $a $i 0f32 tile_load <256> reshape <16,16> set $t"
TILE_SUM = "$t reshape <256> reduce add 0 reshape <> set $x"

SHAPES = {
    "statements": Shape(
        100,
        bytecode("", f"$x 0.5f32 mul {ELEMENT} add set $x"),
        python("", " x = x * 0.5 + a[i + K]"),
    ),
    "stores": Shape(
        50,
        bytecode("", f"$out $i 1000 mul K add {ELEMENT} store"),
        python("", " out[i * 1000 + K] = a[i + K]"),
    ),
    "variables": Shape(
        50,
        bytecode(
            "loop $j $n ge break_if",
            "var vK: f32  $vK $a $j K add load add set $vK",
            "$j 1 add set $j end",
            "$x $vK mul set $x",
        ),
        python("", " vK = x", " for j in range(n):\n", "  vK += a[j + K]", "", " x *= vK"),
    ),
    "nesting": Shape(
        9,
        bytecode("", f"{ELEMENT} $x gt if $x 0.5f32 add set $x", "", "end"),
        python("", "\t if a[i + K] > x:\n\t  x += 0.5"),
    ),
    "branches": Shape(
        50,
        bytecode("", f"{ELEMENT} $x gt if $x 0.5f32 add set $x else $out $i $x store end"),
        python("", " if a[i + K] > x:\n  x += 0.5\n else:\n  out[i] = x"),
    ),
    "exits": Shape(
        50,
        bytecode("block", f"{ELEMENT} $x lt break_if @0  $x 0.5f32 mul set $x", "end"),
        python("", " if a[i + K] < x:\n  return\n x *= 0.5"),
    ),
    "loops": Shape(
        10,
        bytecode(
            "",
            "0 set $j loop $j $n ge break_if"
            " $x $a $i $j add K add load add set $x  $j 1 add set $j end",
        ),
        python("", " for j in range(n):\n  x += a[i + j + K]"),
    ),
    "calls": Shape(
        50,
        bytecode(
            "",
            "$a $i $x call fK set $x",
            functions=f"function fK(a: f32[], i: i64, x: f32) -> f32 {ELEMENT} $x mul end",
        ),
        python("", " x = fK(a, i, x)", functions="def fK(a, i, x):\n return a[i + K] * x"),
    ),
    "atomics": Shape(
        20,
        bytecode("", f"$out $i K add {ELEMENT} atomic_add drop"),
        python("", " kc.atomic_add(out, i + K, a[i + K])"),
    ),
    "barriers": Shape(
        10,
        bytecode(
            "local t: f32[256]",
            "$t local_id 0 $x store barrier  $t local_id 0 J add 63 and load $x add set $x barrier",
        ),
        python(
            " t = kc.local(256, 'float32')\n me = kc.local_id(0)\n",
            " t[me] = x\n kc.barrier()\n x += t[(me + J) & 63]\n kc.barrier()",
        ),
    ),
    "tile-maths": Shape(50, bytecode(TILES, "$t $t mul 0.5f32 min K.5f32 div set $t", TILE_SUM)),
    "tile-folds": Shape(5, bytecode(TILES, "$t $t reduce max 1 sub set $t", TILE_SUM)),
    "tile-products": Shape(5, bytecode(TILES, "$t $t $t mma set $t", TILE_SUM)),
}
