"""Native code runs each item of a range, and no other, however it cuts up the rows."""

import numpy as np
import pytest
from fences import fenced

import kernelcast as kc

pytestmark = pytest.mark.jit


def test_private_arrays_have_room_whichever_version_gives_up():
    """The uneven loop earns a scalar rival, and the negative indices lose its bets."""

    @kc.kernel
    def k(at, trips, out):
        i = kc.global_id(0)
        seen = kc.private(200, np.int64)
        for j in range(trips[at[i]]):
            seen[j] = i + j
        out[i] += seen[trips[i]]

    i = np.arange(20_000)
    at, trips, out = -1 - i, i % 7, np.zeros_like(i)
    for _ in range(4):
        assert k.execute(len(i), at, trips, out, unit="jit").unit == "jit"
    assert (out == 4 * np.where(trips < trips[at], i + trips, 0)).all()


@pytest.mark.parametrize("schedule", ["", "2,8,1x1x1", "2,4,2x2x2", "0,4,1x2x1"])
@pytest.mark.parametrize("store", ["=", "+="])
def test_margins_and_lost_rows_are_run(monkeypatch, define, schedule, store):
    """Clamps make margins, and negative indices lose batches between them. Only items that add
    would show being run twice, and only the others may be."""
    monkeypatch.setenv("KERNELCAST_SCHEDULE", schedule)
    k = define(f"""
        import kernelcast as kc
        @kc.kernel
        def k(a, at, out):
            z, y, x = kc.global_id(0), kc.global_id(1), kc.global_id(2)
            near = a[max(x - 2, 0)] + a[min(x + 3, len(a) - 1)]
            out[z, y, x] {store} near + a[at[z, y, x]]
        """).k
    random, shape = np.random.default_rng(1), (37, 23, 101)
    a, x = fenced(random.integers(1, 1000, shape[2])), np.arange(shape[2])
    at = random.integers(0, 50, shape) - 100 * (random.random(shape) < 0.002)
    whole = a[np.maximum(x - 2, 0)] + a[np.minimum(x + 3, len(a) - 1)] + a[at]
    for offset, size in ((0, 0, 0), shape), ((3, 1, 7), (33, 21, 67)), ((1, 2, 66), (35, 19, 35)):
        box = tuple(slice(first, first + n) for first, n in zip(offset, size, strict=True))
        out, expected = fenced(np.zeros(shape, int)), np.zeros(shape, int)
        expected[box] = whole[box]
        assert k.execute(kc.Range(size, offset=offset), a, at, out, unit="jit").unit == "jit"
        assert np.array_equal(out, expected)


@pytest.mark.parametrize(
    ("dtype", "width", "fields"),
    [
        ("f4", 2, (1, 0)),
        ("u1", 3, (2, 0, 1)),
        ("i2", 4, (0, 2, 3, 1)),
        ("i2", 6, (5, 0, 1, 3, 2, 4)),
        ("u1", 8, (0, 7, 1, 6, 2, 5, 3, 4)),
        ("i4", 4, (0, 1, 2)),  # with a gap
        ("i4", 3, (0, 1, 0)),  # as many stores as fields, but not to each
    ],
)
def test_interleaved_stores_reach_their_own_fields(monkeypatch, define, dtype, width, fields):
    monkeypatch.setenv("KERNELCAST_SCHEDULE", "0,8,2x1x1")
    stores = "; ".join(f"out[{width} * i + {f}] = a[{n}, i]" for n, f in enumerate(fields))
    k = define(f"""
        import kernelcast as kc
        @kc.kernel
        def k(a, out):
            i = kc.global_id(0)
            {stores}
        """).k
    a = np.random.default_rng(1).integers(1, 100, (len(fields), 101)).astype(dtype)
    out, expected = fenced(np.zeros(101 * width, dtype)), np.zeros((101, width), dtype)
    for values, field in zip(a, fields, strict=True):
        expected[:, field] = values
    assert k.execute(101, a, out, unit="jit").unit == "jit"
    assert np.array_equal(out, expected.ravel())


def test_views_that_were_fields_of_one_record_may_part():
    @kc.kernel
    def k(a, first, second):
        i = kc.global_id(0)
        first[i] = a[i]
        second[i] = -a[i]

    a = np.arange(1, 102, dtype=np.int32)
    for first, second in (0, 1), (1, 0), (0, 3), (0, 202):
        out, expected = fenced(np.zeros(403, np.int32)), np.zeros(403, np.int32)
        expected[first::2][:101], expected[second::2][:101] = a, -a
        assert (
            k.execute(101, a, out[first::2][:101], out[second::2][:101], unit="jit").unit == "jit"
        )
        assert np.array_equal(out, expected)


def test_unaligned_rows_of_a_vast_array_keep_to_the_range(monkeypatch):
    """The lanes are trips, so no step back over items could align them. The first item is lost."""
    monkeypatch.setenv("KERNELCAST_SCHEDULE", "0,16,1x1x1x1")

    @kc.kernel
    def k(vast, at, out):
        i = kc.global_id(0)
        x = vast[at[i]] + 1
        for j in range(out.shape[1]):
            out[i, j] = x

    items, first = 1 << 18, 16
    vast, at = np.zeros(49 << 20, np.uint8), np.zeros(first + items, np.int8)
    out = np.zeros((first + items, 43), np.uint8)
    at[first] = -1
    report = k.execute(kc.Range(items, offset=first), vast, at, out, unit="jit")
    assert (report.unit, report.schedule) == ("jit", "0,16,1x1x1x1")
    assert out[first:].all()
    assert not out[:first].any()
