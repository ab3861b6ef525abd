"""Ids, local and private arrays, barriers, atomics, subgroups, collectives and the race checker."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc

TILE = 4


def test_ids(run):
    @kc.kernel
    def ids(out):
        mine = out[kc.pass_id(), kc.global_id(0) - 10, kc.global_id(1) + 3]
        for d in range(2):
            mine[d, 0], mine[d, 1], mine[d, 2] = kc.local_id(d), kc.group_id(d), kc.global_size(d)
            mine[d, 3], mine[d, 4], mine[d, 5] = kc.group_size(d), kc.num_groups(d), kc.lane_id()

    out = np.zeros((2, 4, 9, 2, 6), int)
    run(ids, kc.Range((4, 9), group=(2, 3), offset=(10, -3)), out, passes=2)
    for p, i, j in np.ndindex(2, 4, 9):
        lane = i % 2 + 2 * (j % 3)
        expected = [[i % 2, i // 2, 4, 2, 2, lane], [j % 3, j // 3, 9, 3, 3, lane]]
        assert out[p, i, j].tolist() == expected


@pytest.mark.device
def test_a_tiled_matrix_product(run):
    @kc.kernel
    def product(a, b, c):
        left = kc.local((TILE, TILE), np.float32)
        right = kc.local(shape=(TILE, TILE), dtype=b.dtype)
        x, y = kc.global_id(0), kc.global_id(1)
        tx, ty = kc.local_id(0), kc.local_id(1)
        total = np.float32(0)
        for start in range(0, a.shape[1], TILE):
            left[ty, tx] = a[y, start + tx]
            right[ty, tx] = b[start + ty, x]
            kc.barrier()
            for k in range(TILE):
                total += left[ty, k] * right[k, tx]
            kc.barrier()
        c[y, x] = total

    a, b = np.arange(96, dtype="f4").reshape(8, 12), np.arange(48, dtype="f4").reshape(12, 4)
    c = np.zeros((8, 4), "f4")
    run(product, kc.Range((4, 8), group=(TILE, TILE)), a, b, c)
    assert_array_equal(c, a @ b)


def test_a_histogram_in_local_memory(run):
    def clear(bins):
        for k in range(kc.local_id(0), len(bins), kc.group_size(0)):
            bins[k] = 0
        kc.barrier()

    @kc.kernel
    def histogram(a, out):
        bins = kc.local(50, "int32")
        clear(bins)
        for i in range(kc.global_id(0), len(a), kc.global_size(0)):
            bins[a[i]] += 1
        kc.barrier()
        if kc.local_id(0) >= len(bins):
            return
        out[kc.local_id(0)] += bins[kc.local_id(0)]

    a, out = np.random.default_rng(0).integers(0, 50, 5000), np.zeros(50, int)
    run(histogram, kc.Range(256, group=64), a, out)
    assert_array_equal(out, np.bincount(a))
    histogram.execute(kc.Range(256, group=64), a, out, unit="check")
    assert_array_equal(out, 2 * np.bincount(a))


@pytest.mark.parametrize("dtype", [np.uint8, float, "f32", np.dtype("i2"), complex])
def test_private_arrays_start_at_zero(run, dtype):
    @kc.kernel
    def mark(out):
        i = kc.global_id(0)
        marks = kc.private((2, 3), dtype)
        marks[i % 2, i % 3] += 1
        for k in range(6):
            out[i, k] = marks[k // 3][k % 3].real

    out = np.zeros((100, 6))
    run(mark, 100, out)
    assert_array_equal(out, np.eye(6)[[i % 2 * 3 + i % 3 for i in range(100)]])


@pytest.mark.device
def test_atomics_give_the_old_value(run):
    @kc.kernel
    def each(a, old):
        old[0] = kc.atomic_add(a, (0, 0), 5)
        old[1] = kc.atomic_sub(a, (0, 1), 5, order="acq_rel")
        old[2] = kc.atomic_min(a[0], 2, 5, scope="group")
        old[3] = kc.atomic_max(a[0], 3, 50)
        old[4] = kc.atomic_and(a, (0, -1), 5)
        old[5] = kc.atomic_or(a, (1, 0), 5)
        old[6] = kc.atomic_xor(a, (1, 1), 5)
        old[7] = kc.atomic_exchange(a[1], 2, 5)
        old[8] = kc.atomic_cas(a[1], 3, 11, 5) + kc.atomic_cas(a[1], 3, 12, 6, order="seq_cst")
        kc.fence(order="release", scope="device")
        kc.sleep(10)
        old[9] = kc.atomic_load(a[1], 4, order="relaxed")
        kc.atomic_store(a, (1, 4), 99)

    a, old = np.full((2, 5), 12, np.int32), np.zeros(10)
    run(each, 1, a, old)
    assert old.tolist() == [12] * 8 + [24, 12]
    assert a.tolist() == [[17, 7, 5, 50, 4], [13, 9, 5, 6, 99]]


def test_compaction_by_an_atomic_counter(run):
    @kc.kernel
    def keep_odd(a, count, out):
        value = a[kc.global_id(0)]
        if value % 2:
            out[kc.atomic_add(count, 0, 1)] = value

    count, out = np.zeros(1, np.uint32), np.zeros(25000, int)
    run(keep_odd, 50000, np.arange(50000), count, out)
    assert_array_equal(np.sort(out), np.arange(1, 50000, 2))


def test_a_group_waits_for_the_one_before(run):
    @kc.kernel
    def chain(ready, sums):
        g = kc.group_id(0)
        while g > 0 and not kc.atomic_load(ready, g - 1):
            kc.sleep(100)
        sums[g] = g + (sums[g - 1] if g > 0 else 0)
        kc.atomic_store(ready, g, 1)

    ready, sums = np.zeros(100, np.int32), np.zeros(100, int)
    run(chain, kc.Range(100, group=1), ready, sums)
    assert_array_equal(sums, np.arange(100).cumsum())


@pytest.mark.device
def test_shuffles_and_votes(run):
    @kc.kernel
    def exchange(a, out):
        i = kc.global_id(0)
        v = a[i]
        out[0, i] = kc.shuffle(v, 3)
        out[1, i] = kc.shuffle_up(v, 1)
        out[2, i] = kc.shuffle_down(v / 2, 2) * 2
        out[3, i] = kc.shuffle_xor(v, 1)
        out[4, i] = kc.vote_any(v == 40) + 2 * kc.vote_all(v < 40) + 4 * kc.vote_equal(v > 40)
        out[5, i] = kc.ballot(v % 2)
        out[6, i] = kc.match_any(v % 4)

    out = np.zeros((7, 64), int)
    run(exchange, kc.Range(64, group=64), np.arange(64, dtype=np.int32), out)
    for i in range(64):
        lane = i % 32
        moved = [i - lane + 3, i - (lane > 0), i + 2 * (lane < 30), i ^ 1]
        assert out[:, i].tolist() == [*moved, 6 if i < 32 else 1, 0xAAAAAAAA, 0x11111111 << i % 4]


@pytest.mark.device
def test_collectives(run):
    def left(x, _):
        return x

    @kc.kernel
    def collect(a, out):
        i = kc.global_id(0)
        out[0, i] = kc.subgroup_reduce(a[i], "add")
        out[1, i] = kc.subgroup_scan(2.0, "mul")
        out[2, i] = kc.group_scan(a[i], left)
        out[3, i] = kc.group_reduce(a[i], op="max")
        out[4, i] = kc.group_scan(-a[i], "min")
        out[5, i] = kc.group_reduce(a[i] > 9, "add")
        out[6, i] = kc.group_scan(a[i], lambda x, y: x ^ y)

    a, out = np.arange(1, 65, dtype=np.uint8), np.zeros((7, 64), int)
    run(collect, kc.Range(64, group=64), a, out)
    assert out[0].tolist() == [528] * 32 + [528 + 1024] * 32
    assert out[1].tolist() == [2 ** (i % 32 + 1) for i in range(64)]
    assert out[2:6].tolist() == [[1] * 64, [64] * 64, list(range(-1, -65, -1)), [55] * 64]
    assert_array_equal(out[6], np.bitwise_xor.accumulate(a))


def test_vector_loads_and_stores(run):
    @kc.kernel
    def rotate(a, out):
        i = kc.global_id(0)
        x, y, z, w = kc.vload(a, 4 * i, 4)
        kc.vstore(out, (i, 0), (y, z, w + x, 1))

    out = np.zeros((3, 4), np.float32)
    run(rotate, 2, np.arange(200, 208, dtype=np.uint8), out)
    assert out.tolist() == [[201, 202, 403, 1], [205, 206, 411, 1], [0] * 4]
    with pytest.raises(IndexError):
        run(rotate, 3, np.arange(11, dtype=np.uint8), out)


def test_a_group_must_divide_the_range():
    @kc.kernel
    def grouped(out):
        out[kc.global_id(0)] = kc.local_id(0)

    with pytest.raises(kc.Error, match="divide"):
        grouped.execute(kc.Range(10, group=4), np.zeros(10))


def test_the_checker_names_both_lines_of_a_race():
    def reverse(a, careful):
        tile = kc.local(8, np.float64)
        me = kc.local_id(0)
        tile[me] = a[me]
        if careful:
            kc.barrier()
        a[me] = tile[7 - me]

    kernel, a = kc.kernel(reverse), np.arange(8.0)
    first = inspect.getsourcelines(reverse)[1]
    assert str(kernel.execute(kc.Range(8, group=8), a, True, unit="check").unit) == "check"
    with pytest.raises(kc.RaceError, match="tile") as caught:
        kernel.execute(kc.Range(8, group=8), a, False, unit="check")
    for text in (f"line {first + 3}", f"line {first + 6}", "test_cooperation.py"):
        assert text in str(caught.value)


def test_the_checker_tells_an_update_from_a_read_and_a_write():
    @kc.kernel
    def update(total):
        total[0] += 1

    @kc.kernel
    def read_and_write(total):
        total[0] = total[0] + 1

    total = np.zeros(1)
    update.execute(10, total, unit="check")
    assert total[0] == 10
    with pytest.raises(kc.RaceError, match="total"):
        read_and_write.execute(10, total, unit="check")
