"""Products of factors that are loaded, which tensor cores take straight from their arrays."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc
from kernelcast import tile as ct

# `check` runs the form for tensor cores. Of devices, only NVIDIA's get that.
UNITS = ["check", pytest.param("opencl", marks=pytest.mark.opencl)]


def factor(array, index, shape, flipped):
    if flipped:
        return ct.load(array, index, shape, order="F")
    return ct.load(array, index, shape)


@ct.kernel
def multiply(a, b, out, sizes: ct.Constant, flips: ct.Constant, kind: ct.Constant):
    rows, columns, depth = sizes
    row, column = ct.bid(0), ct.bid(1)
    total = ct.zeros((rows, columns), out.dtype)
    for step in range(ct.cdiv(a.shape[0 if flips[0] else 1], depth)):
        left = factor(a, (row, step), (rows, depth), flips[0])
        right = factor(b, (step, column), (depth, columns), flips[1])
        total = ct.mma(left.astype(kind), right.astype(kind), total)
    ct.store(out, (row, column), total)


def stored(values, dtype, flipped):
    values = values.T if flipped else values
    array = kc.Array(values.shape, dtype, "cpu")
    array[...] = values
    return array


# The arrays' type, the product's, the tile's sizes, which arrays are transposed, and their sizes.
# The deep ones take several slabs. An odd extent leaves rows unaligned.
PRODUCTS = [
    ("float16", ct.float16, (128, 128, 128), (False, False), (130, 136, 264)),
    ("float16", ct.float16, (64, 128, 64), (True, True), (72, 136, 72)),
    ("float16", ct.float16, (128, 64, 128), (True, False), (131, 61, 70)),
    ("float32", ct.bfloat16, (64, 256, 128), (False, True), (64, 256, 128)),
    ("float16", ct.float16, (32, 16, 1024), (True, True), (41, 19, 1100)),
    ("float16", ct.float16, (16, 8, 16), (True, False), (32, 24, 48)),
    ("bfloat16", ct.bfloat16, (64, 64, 32), (False, True), (64, 72, 80)),
    ("int8", ct.int8, (32, 32, 1024), (False, True), (40, 33, 1056)),
    ("uint8", ct.uint8, (16, 16, 64), (True, False), (32, 32, 129)),
    ("float32", ct.tfloat32, (32, 16, 512), (False, False), (33, 16, 520)),
    ("float32", ct.float16, (32, 8, 32), (False, True), (32, 17, 64)),
    ("float32", ct.float32, (32, 32, 256), (False, False), (32, 36, 516)),
    ("float64", ct.float64, (16, 16, 256), (False, True), (17, 16, 513)),
]


@pytest.mark.parametrize("where", UNITS)
@pytest.mark.parametrize(("dtype", "kind", "sizes", "flips", "extents"), PRODUCTS)
def test_loaded_factors(where, dtype, kind, sizes, flips, extents, monkeypatch):
    monkeypatch.setenv("KERNELCAST_TENSOR_CORES", "1")
    m, n, k = extents
    random = np.random.default_rng(k)
    low = 0 if dtype == "uint8" else -8
    a, b = random.integers(low, 9, (m, k)), random.integers(low, 9, (k, n))
    out = np.empty((m, n), {"int8": "i4", "uint8": "i4", "float64": "f8"}.get(dtype, "f4"))
    arrays = stored(a, dtype, flips[0]), stored(b, dtype, flips[1]), out
    blocks = ct.cdiv(m, sizes[0]), ct.cdiv(n, sizes[1])
    multiply.execute(blocks, *arrays, sizes, flips, kind, unit=where)
    assert_array_equal(out, a @ b)


@ct.kernel
def multiply_twice(a, b, out, shared: ct.Constant[bool]):
    left = ct.load(a, (0, 0, 0), (2, 64, 64))
    right = ct.load(b, (0, 0, 0), (1 if shared else 2, 64, 64))
    first = ct.mma(left, right, ct.zeros((2, 64, 64), ct.float32))
    ct.store(out, (0, 0, 0), ct.mma(first.astype(ct.float16), right, first))


@pytest.mark.parametrize("where", UNITS)
@pytest.mark.parametrize("batches", [1, 2])
def test_a_batch_whose_product_is_a_factor(where, batches, monkeypatch):
    monkeypatch.setenv("KERNELCAST_TENSOR_CORES", "1")
    random = np.random.default_rng(batches)
    a, b = (random.integers(-3, 4, (n, 64, 64)) for n in (2, batches))
    out = np.empty((2, 64, 64), np.float32)
    multiply_twice.execute(1, np.float16(a), np.float16(b), out, batches == 1, unit=where)
    assert_array_equal(out, a @ b @ b + a @ b)


def aligned_halves(rows, columns):
    return np.float16(np.random.default_rng(rows).integers(-8, 9, (rows, columns)))


@pytest.mark.parametrize("where", UNITS)
def test_factors_that_are_views(where, monkeypatch):
    """One program meets rows that may be copied in packs, and then some that may not."""
    monkeypatch.setenv("KERNELCAST_TENSOR_CORES", "1")
    a, b = aligned_halves(72, 160), aligned_halves(160, 72)
    for left, right in (
        (a[:64, :136], b[:136, :64]),
        (a[:60, 8:141][::-1], np.broadcast_to(b[0, :61], (133, 61))),
        (a[:64, 1:137], b[:136, 63::-1]),
        (a[:1, :1], b[:1, :1]),
    ):
        out = np.empty((len(left), right.shape[1]), np.float32)
        multiply.execute(1, left, right, out, (64, 64, 64), (False, False), ct.float16, unit=where)
        assert_array_equal(out, np.float32(left) @ np.float32(right))


# Only one work-item makes the scalar store, and only one meets each divisor.
TRAPPING = """
kernel k(a: f16[,], divisors: i32[,], out: f32[,], marks: i32[], at: i64)
    var sum: f32<64,64>
    $marks $at 1i32 store
    $out 0 0
    $a 0 0 0f32 tile_load <64,256>
    6i32  $divisors 0 0 1i32 tile_load <256,64>  div convert f32
    $sum mma f16  tile_store
end
"""


@pytest.mark.parametrize("where", UNITS)
def test_one_item_traps_before_a_product(where, monkeypatch, tmp_path):
    monkeypatch.setenv("KERNELCAST_TENSOR_CORES", "1")
    (tmp_path / "k.kca").write_text(TRAPPING)
    kernel, a = kc.load(tmp_path / "k.kca"), aligned_halves(64, 256)
    divisors = np.random.default_rng(0).integers(1, 7, (256, 64), np.int32)
    out, marks = np.empty((64, 64), np.float32), np.zeros(1, np.int32)
    with pytest.raises(IndexError):
        kernel.execute(1, a, divisors, out, marks, 1, unit=where)
    for row in 3, 200:  # in the first slab, and in one that is staged beside a product
        faulty = divisors.copy()
        faulty[row, 5] = 0
        with pytest.raises(ZeroDivisionError):
            kernel.execute(1, a, faulty, out, marks, 0, unit=where)
    kernel.execute(1, a, divisors, out, marks, 0, unit=where)
    assert_array_equal(out, np.float32(a) @ (6 // divisors))
