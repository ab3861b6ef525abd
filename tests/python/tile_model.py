"""The functions of kernelcast.tile in NumPy, so that a tile kernel can run as plain Python.

`block` is the one that is running. Operators are NumPy's own, and so is their promotion.
"""

import numpy as np

block = 0

where, reshape, broadcast_to, expand_dims = np.where, np.reshape, np.broadcast_to, np.expand_dims
maximum, minimum, floor, abs, sqrt = np.fmax, np.fmin, np.floor, np.abs, np.sqrt
permute, transpose, cat, full = np.transpose, np.swapaxes, np.concatenate, np.full


def bid(axis):
    return block if axis == 0 else 0


def arange(size, dtype, start):
    return np.arange(start, start + size).astype(dtype)


def astype(x, dtype):
    if x.dtype.kind == "f" and np.dtype(dtype).kind in "iu":
        limits, x = np.iinfo(dtype), np.nan_to_num(x.astype(float))
        return np.where(x >= limits.max, limits.max, np.maximum(x, limits.min).astype(dtype))
    return x.astype(dtype)


def _inside(array, indices):
    indices = np.broadcast_arrays(*indices)
    inside = np.all([(i >= 0) & (i < n) for i, n in zip(indices, array.shape, strict=True)], 0)
    return inside, tuple(i[inside] for i in indices)


def gather(array, indices, mask=True, padding=0):
    inside, places = _inside(array, indices)
    result = np.full(inside.shape, padding, array.dtype)
    result[inside] = array[places]
    return np.where(mask, result, array.dtype.type(padding))


def _places(index, shape):
    return np.ix_(*(i * n + np.arange(n) for i, n in zip(index, shape, strict=True)))


def load(array, index, shape, order, padding):
    return gather(array.transpose(order), _places(index, shape), padding=padding)


def store(array, index, tile, order):
    view = array.transpose(order)
    inside, places = _inside(view, _places(index, tile.shape))
    view[places] = tile[inside]


def atomic_add(array, indices, update):
    inside, places = _inside(array, indices)
    np.add.at(array, places, np.broadcast_to(update, inside.shape)[inside])


def extract(x, index, shape):
    return x[_places(index, shape)]


def _wide(x):
    return x.astype(float) if x.dtype.kind == "f" else x


def sum(x, axis, keepdims):
    return _wide(x).sum(axis, keepdims=keepdims).astype(x.dtype)


def cumsum(x, axis, reverse):
    turn = (lambda y: np.flip(y, axis)) if reverse else (lambda y: y)
    return turn(turn(_wide(x)).cumsum(axis)).astype(x.dtype)


def _keeping_nan(function, dtype=None):
    def reduce(x, axis, keepdims, propagate_nan):
        assert propagate_nan
        return function(x, axis, keepdims=keepdims).astype(dtype or x.dtype)

    return reduce


max, min = _keeping_nan(np.max), _keeping_nan(np.min)
argmax, argmin = _keeping_nan(np.argmax, np.int32), _keeping_nan(np.argmin, np.int32)


def mma(x, y, acc):
    return acc + x.astype(acc.dtype) @ y.astype(acc.dtype)
