"""The inputs of the tile benchmarks, at the sizes that cuTile.jl publishes, all in 32 bits.

The matrix product alone is smaller. Every side makes the same inputs from the same seed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Run = Callable[[], Any]  # computes once, and gives the main result


def empty(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """It starts at a cache line, as PyTorch's own arrays do."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def centred(random: np.random.Generator, shape: tuple[int, ...], spread: float = 2) -> Array:
    array = random.random(dtype=np.float32, out=empty(*shape))
    array -= 0.5
    array *= spread
    return array


def uniform(*shapes: tuple[int, ...]) -> Callable[[np.random.Generator], list[Array]]:
    return lambda random: [centred(random, shape) for shape in shapes]


def signals(random: np.random.Generator) -> list[Array]:
    return [centred(random, (256, 2 * 4096)).view(np.complex64)]


def routed_tokens(random: np.random.Generator) -> list[Array]:
    tokens, features, experts, inner, per_token = 256, 1024, 32, 2048, 8
    shapes = [(experts, inner, features)] * 2 + [(experts, features, inner)]
    choices = np.array([random.permutation(experts)[:per_token] for _ in range(tokens)])
    shares = random.dirichlet(np.ones(per_token), tokens).astype(np.float32)
    weights = [centred(random, shape, 0.1) for shape in shapes]
    return [centred(random, (tokens, features)), *weights, choices, shares]


@dataclass
class Problem:
    title: str
    make: Callable[[np.random.Generator], list[Array]]


SQUARE, ROW = (4096, 4096), (4096,)
PROBLEMS = {
    "add": Problem("Vector add, 2^27", uniform((2**27,), (2**27,))),
    "transpose": Problem("Transpose, 8192^2", uniform((8192, 8192))),
    "layer_norm": Problem("Layer norm, 4096^2", uniform(SQUARE, ROW, ROW)),
    "layer_norm_backward": Problem("Layer norm backward", uniform(SQUARE, ROW, ROW, SQUARE)),
    "matmul": Problem("Matrix product, 2048^3", uniform((2048, 2048), (2048, 2048))),
    "batched_matmul": Problem(
        "Batched product, 8 of 1024 x 512 x 2048", uniform((8, 1024, 512), (8, 512, 2048))
    ),
    "fft": Problem("FFT, 256 of 4096", signals),
    "experts": Problem("Experts, 256 tokens, 8 of 32, 1024 x 2048", routed_tokens),
    "attention": Problem("Causal attention, 8 x 16 x 1024 x 64", uniform(*[(8, 16, 1024, 64)] * 3)),
    "softmax": Problem("Softmax, 4096^2", uniform(SQUARE)),
    "chunked_softmax": Problem("Softmax in chunks", uniform(SQUARE)),
}
