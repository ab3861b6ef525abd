"""Times tile examples on the best GPU beside PyTorch and Triton, and prints a Markdown table.

Arrays are resident, and each launch is waited for. The tiles' sizes suit an H100.
"""

import pathlib
import sys
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from statistics import median
from typing import Any

import torch
import with_triton
from torch.nn import functional

import kernelcast as kc

sys.path.append(str(pathlib.Path(__file__).parents[2] / "examples" / "python" / "tiles"))

WARM_RUNS, RUNS = 3, 15
TOLERANCES = {torch.float32: 1e-4, torch.float16: 1e-2}  # as a share of the largest result


@dataclass
class Contest:
    """Kernelcast's and Triton's functions take the inputs and then an output."""

    title: str
    inputs: list[torch.Tensor]
    pytorch: Callable[..., torch.Tensor]
    kernelcast: Callable[..., Any]
    triton: Callable[..., Any] | None = None


def uniform(*shapes: tuple[int, ...], dtype: torch.dtype = torch.float32) -> list[torch.Tensor]:
    return [torch.rand(shape, dtype=dtype, device="cuda") * 2 - 1 for shape in shapes]


def layer_norm_backward(shape: tuple[int, int]) -> Contest:
    example, columns = import_module("layer_norm"), shape[1]
    x, weight, bias, d_out = uniform(shape, (columns,), (columns,), shape)
    _, mean, scale = torch.native_layer_norm(x, (columns,), weight, bias, 1e-5)
    d_parameters = kc.Array((2, columns), "f4", "opencl")
    return Contest(
        "Layer norm backward",
        [x, weight, torch.cat([mean, scale], 1), d_out],
        lambda *_: torch.ops.aten.native_layer_norm_backward(
            d_out, x, (columns,), mean, scale, weight, bias, [True] * 3
        )[0],
        lambda *arrays: example.backward(*arrays, d_parameters),
    )


def contests() -> Iterator[Contest]:
    square, row = (8192, 8192), (8192,)
    softmax, matmul = import_module("softmax"), import_module("matmul")
    forward, moments = import_module("layer_norm").forward, kc.Array((8192, 2), "f4", "opencl")
    of_rows = partial(torch.softmax, dim=1)
    yield Contest(
        "Vector add, 2^27",
        uniform((2**27,), (2**27,)),
        torch.add,
        import_module("vector_add").add,
        with_triton.add,
    )
    yield Contest(
        "Transpose, 8192^2",
        uniform(square),
        lambda a: a.T.contiguous(),
        import_module("transpose").transpose,
        with_triton.transpose,
    )
    yield Contest("Softmax, 8192^2", uniform(square), of_rows, softmax.softmax, with_triton.softmax)
    yield Contest(
        "Softmax in chunks", uniform(square), of_rows, partial(softmax.chunked_softmax, width=4096)
    )
    yield Contest(
        "Layer norm, 8192^2",
        uniform(square, row, row),
        lambda x, weight, bias: functional.layer_norm(x, row, weight, bias),
        lambda *arrays: forward(*arrays, moments),
    )
    for name, dtype, sizes in (
        ("f16", torch.half, (128, 128, 1024)),
        ("f32", torch.float, (128, 128, 4096)),
    ):
        yield Contest(
            f"Matrix product, {name}, 4096^3",
            uniform((4096, 4096), (4096, 4096), dtype=dtype),
            torch.matmul,
            partial(matmul.matmul, sizes=sizes),
            with_triton.matmul,
        )
    yield Contest(
        "Causal attention, f16, 8 x 16 x 1024 x 64",
        uniform(*[(8, 16, 1024, 64)] * 3, dtype=torch.half),
        partial(functional.scaled_dot_product_attention, is_causal=True),
        partial(import_module("attention").attention, sizes=(64, 64)),
    )
    yield layer_norm_backward(square)


def microseconds(run: Callable[[], Any]) -> float:
    return median(timeit.repeat(run, number=1, repeat=WARM_RUNS + RUNS)[WARM_RUNS:]) * 1e6


def waited(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return lambda: (function(*arguments), torch.cuda.synchronize())


def check(side: str, result: torch.Tensor, expected: torch.Tensor) -> None:
    if not (result - expected).abs().max() <= TOLERANCES[expected.dtype] * expected.abs().max():
        raise ArithmeticError(f"{side} and PyTorch give different results")


def measure(contest: Contest) -> list[float | None]:
    """Of Kernelcast, PyTorch, Triton, and a copy that moves as many bytes."""
    expected = contest.pytorch(*contest.inputs)
    out = torch.zeros_like(expected)
    arrays = kc.adapt("opencl", [x.cpu().numpy() for x in (*contest.inputs, out)])
    ours = microseconds(partial(contest.kernelcast, *arrays))
    check("Kernelcast", torch.from_numpy(kc.adapt("cpu", arrays[-1])).to(out.device), expected)
    triton = None
    if contest.triton:
        triton = microseconds(waited(contest.triton, *contest.inputs, out))
        check("Triton", out, expected)
    halves = torch.empty(
        2, sum(a.nbytes for a in arrays) // 2, dtype=torch.uint8, device=out.device
    )
    copy = microseconds(waited(halves[0].copy_, halves[1]))
    return [ours, microseconds(waited(contest.pytorch, *contest.inputs)), triton, copy]


def main() -> int:
    print("| Microseconds | Kernelcast | PyTorch | Triton | Copy |\n|---" + "|--:" * 4 + "|")
    failed = False
    for contest in contests():
        try:
            cells = [f"{time:.0f}" if time else "" for time in measure(contest)]
        except (kc.Error, ArithmeticError) as error:
            cells, failed = [str(error)], True
        print(f"| {' | '.join([contest.title, *cells])} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
