"""Kinds of kernel that other runtimes have got wrong."""

import mmap
import os
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc

G = 0


@kc.kernel
def increment(a):
    a[kc.global_id(0)] += 1


@pytest.mark.device
def test_any_number_of_items(run):
    cores = len(os.sched_getaffinity(0))
    for n in (0, 4, 1, cores - 1, cores + 1, 1000, 10007):
        a = np.zeros(n, np.int32)
        run(increment, n, a)
        assert_array_equal(a, np.ones(n))


def test_ids_beyond_32_bits(run, unit):
    @kc.kernel
    def last(out):
        if kc.global_id(0) == 2**31:
            out[0] = kc.global_id(0)

    out = np.zeros(1, np.int64)
    run(last, 2**31 + 1 if unit == "jit" else kc.Range(1001, offset=2**31 - 1000), out)
    assert out[0] == 2147483648


@pytest.mark.pool
def test_the_last_element_of_a_huge_array(run):
    @kc.kernel
    def last(a):
        a[len(a) - 1] = 7

    a = np.frombuffer(mmap.mmap(-1, 4 * (2**29 + 1)), np.float32)
    run(last, 1, a)
    assert a[-1] == 7
    assert not a[:1024].any()
    assert not a[-1025:-1].any()


@pytest.mark.device
def test_integer_arithmetic(run):
    @kc.kernel
    def integers(a, n, mask, out, bits):
        out[0] = kc.global_id(0) - 1 < 0
        out[1] = a[0] * 100
        out[2], out[3] = a[1] % a[3], a[2] // a[3]
        out[4] = n < len(a) and a[n] != 0
        for k in range(2):
            if ~mask[k]:
                out[5 + k] = 1
        outer = 1
        while outer <= 2:
            inner = 1
            while inner <= 2:
                inner += 1
            outer += 1
        out[7] = outer
        bits[0] = (1 << 8 * n) - 1
        bits[1] = np.uint32((1 << 8 * n) - 1)

    out, bits = np.zeros(8, np.int64), np.zeros(2, np.uint32)
    run(integers, 1, np.int32([406816880, -5, -10, 3]), 4, np.array([True, False]), out, bits)
    assert out.tolist() == [1, 40681688000, 1, -4, 0, 0, 1, 3]
    assert bits.tolist() == [4294967295] * 2


def test_negative_indices(run):
    @kc.kernel
    def mirror(a, out):
        i = kc.global_id(0)
        out[i] = a[-i]

    a, out = np.array([10, 20, 30]), np.zeros(5, int)
    run(mirror, 4, a, out)
    assert out.tolist() == [10, 30, 20, 10, 0]
    with pytest.raises(IndexError, match="index -4 "):
        run(mirror, 5, a, out)


def test_assigning_to_a_scalar_parameter(run):
    @kc.kernel
    def reassign(x, out):
        i = kc.global_id(0)
        if i % 3 == 0:
            x = i
        out[i] = x

    out = np.zeros(1000)
    run(reassign, 1000, 0.5, out)
    assert out.tolist() == [0.5 if i % 3 else i for i in range(1000)]


@pytest.mark.device
def test_a_write_past_the_end(run):
    memory = np.zeros(8, np.int32)
    with pytest.raises(IndexError, match="index 4 "):
        run(increment, 5, memory[:4])
    assert not memory[4:].any()


def test_writing_through_a_column(run):
    matrix = np.zeros((5, 3), np.int32)
    run(increment, 5, matrix[:, 1])
    assert matrix.tolist() == [[0, 1, 0]] * 5


def test_arrays_that_overlap(run):
    @kc.kernel
    def alias(x, y, j, out):
        x[0] = 1
        y[j] = 2
        out[0] = x[0]

    a, out = np.zeros(4), np.zeros(1)
    for x, y, j, expected in [(a, a + 0, 0, 1), (a, a, 0, 2), (a[1:], a, 1, 2), (a, a[::-1], 3, 2)]:
        out[0] = 0
        run(alias, 1, x, y, j, out)
        assert out[0] == expected


def test_three_dimensions(run):
    @kc.kernel
    def fill(a):
        i, j, k = kc.global_id(0), kc.global_id(1), kc.global_id(2)
        a[i, j, k] = 100 * i + 10 * j + k

    a = np.zeros((1, 2, 3), int)
    run(fill, a.shape, a)
    assert a.tolist() == [[[0, 1, 2], [10, 11, 12]]]


@kc.kernel
def count(a, total, debt, hist):
    total[0] += 1
    debt[-1] -= 1
    hist[a[kc.global_id(0)]] += 1


def check_counting(run, dtype):
    a = np.random.default_rng(0).integers(0, 256, 65535, np.uint8)
    total, debt, hist = np.zeros(1, dtype), np.zeros(2, dtype), np.zeros(256, dtype)
    run(count, len(a), a, total, debt, hist)
    assert_array_equal([total[0], debt[1]], np.array([65535, -65535]).astype(dtype))
    assert_array_equal(hist, np.bincount(a).astype(dtype))


@pytest.mark.device
def test_no_update_is_lost(run):
    check_counting(run, np.int64)


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4", "u8", "f4", "f8", "c8", "c16"])
def test_no_update_is_lost_in_any_type(run, dtype):
    check_counting(run, dtype)


def test_no_update_is_lost_through_views_fields_and_helpers(run):
    def bump(row, k):
        row[k] += 1

    @kc.kernel
    def scatter(grid, records, pairs):
        i = kc.global_id(0)
        bump(grid[i % 2], i % 3)
        grid[1:, 3:][0, 0] += 2
        records[i % 2].mass += 1
        records[0]["count"] -= 1
        record = records[1]
        record.count += 1
        pairs[i // 2] += 1

    grid, pairs = np.zeros((2, 4), np.int32), np.zeros(30000)
    records = np.zeros(2, [("mass", "f4"), ("count", "i8")])
    run(scatter, 60000, grid, records, pairs)
    assert grid.tolist() == [[10000, 10000, 10000, 0], [10000, 10000, 10000, 120000]]
    assert records.tolist() == [(30000, -60000), (30000, 60000)]
    assert (pairs == 2).all()


def test_a_global_is_read_at_each_launch(run, monkeypatch):
    @kc.kernel
    def store(out):
        out[0] = G

    out = np.zeros(1)
    for value in (5, 10, 2.5, True, np.float32(0.1), np.uint8(200), 5):
        monkeypatch.setitem(globals(), "G", value)
        run(store, 1, out)
        assert out[0] == value


@kc.kernel
def reverse(a, out):
    tile = kc.local(256, np.int64)
    me = kc.local_id(0)
    tile[me] = a[me]
    kc.barrier()
    out[me] = tile[kc.group_size(0) - 1 - me]


@pytest.mark.device
def test_a_bad_index_before_a_barrier(run):
    a, out = np.arange(16), np.zeros(16, int)
    with pytest.raises(IndexError):
        run(reverse, kc.Range(32, group=32), a, out)
    run(reverse, kc.Range(16, group=16), a, out)
    assert_array_equal(out, a[::-1])


@pytest.mark.device
def test_local_memory_from_two_threads(run):
    right = []

    def work(base):
        for step in range(50):
            a, out = np.arange(256) + base + step, np.zeros(256, int)
            run(reverse, kc.Range(256, group=256), a, out)
            right.append((out == a[::-1]).all())

    threads = [threading.Thread(target=work, args=(base,)) for base in (0, 1000)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert right == [True] * 100


@pytest.mark.parametrize("size", [1, 100_000])
def test_a_first_launch_runs_once(size):
    @kc.kernel
    def add_two(a):
        kc.atomic_add(a, 0, 2)

    a = np.zeros(1, np.int32)
    add_two.execute(size, a)
    assert a[0] == 2 * size
