"""PyTorch's own operators on the CPU, with an output to write into wherever they take one."""

from functools import partial

import torch
from problems import Array, Run, empty
from torch import from_numpy as tensor
from torch.nn import functional


def add(a: Array, b: Array) -> Run:
    return partial(torch.add, tensor(a), tensor(b), out=tensor(empty(*a.shape)))


def transpose(a: Array) -> Run:
    return partial(tensor(empty(*a.T.shape)).copy_, tensor(a).T)


def layer_norm(x: Array, weight: Array, bias: Array) -> Run:
    return partial(functional.layer_norm, tensor(x), bias.shape, tensor(weight), tensor(bias))


def layer_norm_backward(x: Array, weight: Array, bias: Array, d_out: Array) -> Run:
    leaves = [tensor(array).requires_grad_() for array in (x, weight, bias)]
    out = functional.layer_norm(leaves[0], bias.shape, *leaves[1:])
    return lambda: torch.autograd.grad(out, leaves, tensor(d_out), retain_graph=True)[0]


def matmul(a: Array, b: Array) -> Run:
    out = empty(*a.shape[:-1], b.shape[-1])
    return partial(torch.matmul, tensor(a), tensor(b), out=tensor(out))


batched_matmul = matmul


def fft(x: Array) -> Run:
    return partial(torch.fft.fft, tensor(x))


def experts(*arrays: Array) -> Run:
    tokens, gates, ups, downs, choices, shares = map(tensor, arrays)

    def run() -> torch.Tensor:
        out = torch.zeros_like(tokens)
        for expert, (gate, up, down) in enumerate(zip(gates, ups, downs, strict=True)):
            rows, turns = torch.where(choices == expert)
            chosen = tokens[rows]
            hidden = functional.silu(chosen @ gate.T) * (chosen @ up.T)
            out.index_add_(0, rows, hidden @ down.T * shares[rows, turns, None])
        return out

    return run


def attention(*arrays: Array) -> Run:
    return partial(functional.scaled_dot_product_attention, *map(tensor, arrays), is_causal=True)


def softmax(x: Array) -> Run:
    return partial(torch.softmax, tensor(x), 1, out=tensor(empty(*x.shape)))


chunked_softmax = softmax
