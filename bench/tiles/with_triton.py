"""Four of the tile examples in Triton, for dense arrays that their tiles divide."""

import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def add_tiles(a: tl.tensor, b: tl.tensor, out: tl.tensor, size: tl.constexpr) -> None:
    at = tl.program_id(0) * size + tl.arange(0, size)
    tl.store(out + at, tl.load(a + at) + tl.load(b + at))


def add(a: Tensor, b: Tensor, out: Tensor, size: int = 1024) -> None:
    add_tiles[len(out) // size,](a, b, out, size)


@triton.jit
def transpose_tiles(a: tl.tensor, out: tl.tensor, n: tl.tensor, side: tl.constexpr) -> None:
    i = tl.program_id(0) * side + tl.arange(0, side)[:, None]
    j = tl.program_id(1) * side + tl.arange(0, side)[None, :]
    tl.store(out + j * n + i, tl.load(a + i * n + j))


def transpose(a: Tensor, out: Tensor, side: int = 64) -> None:
    transpose_tiles[len(a) // side, len(a) // side](a, out, len(a), side)


@triton.jit
def whole_rows(x: tl.tensor, out: tl.tensor, width: tl.constexpr) -> None:
    at = tl.program_id(0) * width + tl.arange(0, width)
    values = tl.load(x + at)
    powers = tl.exp(values - tl.max(values))
    tl.store(out + at, powers / tl.sum(powers))


def softmax(x: Tensor, out: Tensor) -> None:
    whole_rows[len(x),](x, out, x.shape[1], num_warps=8)


@triton.jit
def multiply(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, side: tl.constexpr, step: tl.constexpr
) -> None:
    i = tl.program_id(0) * side + tl.arange(0, side)[:, None]
    j = tl.program_id(1) * side + tl.arange(0, side)[None, :]
    total = tl.zeros((side, side), tl.float32)
    for first in range(0, n, step):
        k = first + tl.arange(0, step)
        left, right = tl.load(a + i * n + k[None, :]), tl.load(b + k[:, None] * n + j)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(out + i * n + j, total.to(out.dtype.element_ty))


def matmul(a: Tensor, b: Tensor, out: Tensor, side: int = 128) -> None:
    blocks, step = len(a) // side, 128 // a.element_size()
    multiply[blocks, blocks](a, b, out, len(a), side, step, num_warps=8)
