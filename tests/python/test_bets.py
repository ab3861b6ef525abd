"""Native code that bets on its arguments does no harm when it loses."""

import numpy as np
import pytest
from fences import fenced

import kernelcast as kc

pytestmark = pytest.mark.jit


@pytest.fixture
def launch(monkeypatch):
    def under_schedule(schedule, kernel, size, *arguments):
        monkeypatch.setenv("KERNELCAST_SCHEDULE", schedule)
        report = kernel.execute(size, *arguments, unit="jit")
        assert (report.unit, report.schedule) == ("jit", schedule)

    return under_schedule


def test_a_lost_batch_spoils_no_item_that_it_overlaps(launch):
    @kc.kernel
    def k(a, at, out):
        i = kc.global_id(0)
        out[i] = -1
        out[i] = a[at[i]]

    a, at, out = np.arange(1000), np.arange(67), np.zeros(67, int)
    at[64:] = -2
    launch("0,8,1x1x1", k, 67, a, at, out)
    assert (out == a[at]).all()


def test_keeping_an_element_leaves_a_lost_bet_harmless(launch):
    @kc.kernel
    def k(a, at, out, n):
        i = kc.global_id(0)
        out[0, i] = 1
        x = a[at[i]]
        for j in range(n):
            out[1, i] = x + j

    a, at, out = np.arange(100), np.arange(-32, 32), np.zeros((2, 64), int)
    launch("0,8,1x1x1", k, 64, a, at, out, 50)
    assert (out[1] == a[at] + 49).all()


def test_a_loop_without_trips_stores_no_kept_element(launch):
    @kc.kernel
    def k(trips, out):
        i = kc.global_id(0)
        for j in range(trips[i]):
            out[i] = j

    trips, out = np.arange(64) % 3, np.full(64, 9)
    launch("0,8,1x1x1", k, 64, trips, out)
    assert (out == np.where(trips, trips - 1, 9)).all()


@pytest.mark.parametrize("extent", [8, 100])
@pytest.mark.parametrize("choice", [-1000, 1000])
def test_a_proven_load_stays_below_the_test_that_the_proof_used(launch, extent, choice):
    @kc.kernel
    def k(table, chosen, a, out):
        i, j = kc.global_id(0), chosen[0]
        if j < 0:
            return
        if j >= 8:
            return
        s = 0
        for m in range(len(a)):
            s += table[j] * a[m]
        out[i] = s

    table, out = fenced(np.ones(extent, int), at_start=choice < 0), np.zeros(64, int)
    launch("0,8,1x1x1", k, 64, table, np.array([choice]), np.ones(50, int), out)
    assert not out.any()


def test_a_proven_load_stays_below_the_earlier_proofs(launch):
    @kc.kernel
    def k(table, a, out):
        x, y, s = kc.global_id(0), kc.global_id(1), 0
        j = y - 1
        for m in range(j, x):
            s += a[m] * table[j]
        out[y, x] = s

    table, a, out = fenced(np.arange(100), at_start=True), np.ones(64, int), np.ones((40, 64), int)
    launch("0,8,1x1x1", k, (64, 40), table, a, out)
    y, x = np.indices(out.shape)
    assert (out == np.maximum(x - y + 1, 0) * table[y - 1]).all()


def test_no_lane_reads_an_empty_table(launch):
    @kc.kernel
    def k(table, at, wanted, out, n):
        i = kc.global_id(0)
        j, wants, s = at[i], wanted[i] > 0, 0
        for m in range(n):
            if wants:
                s = s * m + table[j]
        out[i] = s

    table, out = fenced(np.ones(0, np.int32)), np.ones(64, int)
    launch("0,8,1x1x1", k, 64, table, np.zeros(64, np.uint8), np.zeros(64, int), out, 50)
    assert not out.any()


def test_a_sum_of_bytes_that_wraps_is_not_saturated(launch, define):
    doublings = "\n    s += s" * 63
    k = define(
        "import kernelcast as kc\n@kc.kernel\ndef k(a, out):\n    i = kc.global_id(0)"
        f"\n    s = a[i]{doublings}\n    out[i] = s < 3"
    ).k
    out = np.zeros(64, bool)
    launch("0,8,1x1x1", k, 64, np.ones(64, np.uint8), out)
    assert out.all()


@kc.kernel
def fill(source, out):
    x, y = kc.global_id(0), kc.global_id(1)
    for field in range(out.shape[2]):
        out[y, x, field] = source[x] + y + field


@pytest.mark.parametrize(("dtype", "fields"), [("f4", 1), ("u1", 1), ("f8", 2), ("i2", 3)])
def test_stores_that_pass_the_caches_keep_to_their_rows(dtype, fields):
    """The rows are odd and have gaps between them, so they start at every alignment."""
    width, gap, size = 1001, 4, np.dtype(dtype).itemsize
    pitch = width * fields + gap
    height = (49 << 20) // (width * fields * size)
    source = (np.arange(width) % 101).astype(dtype)
    expected = np.full((height, pitch), 7, dtype)
    rows = np.arange(height).astype(dtype)[:, None]
    expected[:, gap:] = rows + (source[:, None] + np.arange(fields, dtype=dtype)).ravel()
    memory = fenced(np.zeros(expected.nbytes + 1, np.uint8))
    for skew in (0, 1):
        whole = np.ndarray(expected.shape, dtype, memory, skew)
        whole[...] = 7
        out = whole[:, gap:].reshape(height, width, fields)
        assert fill.execute((width, height), source, out, unit="jit").unit == "jit"
        assert np.array_equal(whole, expected)


@pytest.mark.parametrize("lanes", [4, 8, 16, 32, 64])
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "i8"])
def test_lanes_that_are_picked_and_then_widened(launch, dtype, lanes):
    @kc.kernel
    def k(table, a, out):
        i = kc.global_id(0)
        out[0, i] = table[i & 15]
        out[1, i] = a[i // 9]

    table, a = fenced(np.arange(16, 0, -1, dtype=dtype)), fenced(np.arange(37, dtype=dtype))
    i, out = np.arange(333), np.zeros((2, 333), int)
    launch(f"0,{lanes},2x1x1", k, 333, table, a, out)
    assert (out == [table[i & 15], a[i // 9]]).all()


def test_a_proven_quotient_is_in_bounds_outside_its_branch(launch, tmp_path):
    """The `xor` hides the limits' bounds until the proof has bet on them."""
    key = 1 << 61
    (tmp_path / "k.kca").write_text(f"""
        kernel k(a: i64[], out: i64[], first: i64, limit: i64)
            var j: i64, s: i64
            $first {key} xor -5 max set $j
            loop
                $j $limit {key} xor ge break_if
                $j 0 ge if  $s $a $j 2 add 4 div load add set $s  end
                $j 1 add set $j
            end
            $out global_id 0 $s store
        end""")
    a, out = fenced(np.ones(1000, int), at_start=True), np.zeros(64, int)
    launch("0,8,1x1x1", kc.load(tmp_path / "k.kca"), 64, a, out, -5 ^ key, 100 ^ key)
    assert (out == 100).all()
