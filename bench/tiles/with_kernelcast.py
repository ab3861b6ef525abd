"""The examples of examples/python/tiles, with the tile sizes that they choose."""

import pathlib
import sys
from collections.abc import Callable
from importlib import import_module

from problems import Array, Run, empty

sys.path.append(str(pathlib.Path(__file__).parents[2] / "examples" / "python" / "tiles"))


def into(out: Array, function: Callable[..., None], *inputs: object) -> Run:
    def run() -> Array:
        function(*inputs, out)
        return out

    return run


def add(a: Array, b: Array) -> Run:
    return into(empty(*a.shape), import_module("vector_add").add, a, b)


def transpose(a: Array) -> Run:
    return into(empty(*a.T.shape), import_module("transpose").transpose, a)


def layer_norm(x: Array, weight: Array, bias: Array) -> Run:
    forward, moments = import_module("layer_norm").forward, empty(len(x), 2)
    return into(empty(*x.shape), lambda out: forward(x, weight, bias, out, moments))


def layer_norm_backward(x: Array, weight: Array, bias: Array, d_out: Array) -> Run:
    example = import_module("layer_norm")
    d_x, moments, d_parameters = empty(*x.shape), empty(len(x), 2), empty(2, len(bias))
    example.forward(x, weight, bias, d_x, moments)
    return into(d_x, lambda d_x: example.backward(x, weight, moments, d_out, d_x, d_parameters))


def matmul(a: Array, b: Array) -> Run:
    return into(empty(len(a), b.shape[1]), import_module("matmul").matmul, a, b)


def batched_matmul(a: Array, b: Array) -> Run:
    return into(empty(*a.shape[:2], b.shape[2]), import_module("matmul").batched_matmul, a, b)


def fft(x: Array) -> Run:
    return into(empty(*x.shape, dtype=x.dtype), import_module("fft").fft, x)


def experts(
    tokens: Array, gates: Array, ups: Array, downs: Array, choices: Array, shares: Array
) -> Run:
    mixture = import_module("experts").mixture
    return into(empty(*tokens.shape), mixture, tokens, (gates, ups, downs), choices, shares)


def attention(queries: Array, keys: Array, values: Array) -> Run:
    return into(empty(*values.shape), import_module("attention").attention, queries, keys, values)


def softmax(x: Array) -> Run:
    return into(empty(*x.shape), import_module("softmax").softmax, x)


def chunked_softmax(x: Array) -> Run:
    return into(empty(*x.shape), import_module("softmax").chunked_softmax, x)
