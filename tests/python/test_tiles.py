"""What each tile operation means, where the random programs do not reach."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelcast as kc
from kernelcast import tile as ct

NAN, INF = math.nan, math.inf


def whole(array):
    return ct.load(array, (0,) * array.ndim, array.shape)


@ct.kernel
def apply(function, outputs, x, y):
    results = function(whole(x), whole(y))
    store_each(results if isinstance(results, tuple) else (results,), outputs)


def store_each(tiles, outputs):
    if tiles:
        assert tiles[0].shape == outputs[0].shape
        assert tiles[0].dtype == outputs[0].dtype
        ct.store(outputs[0], (0,) * outputs[0].ndim, tiles[0])
        store_each(tiles[1:], outputs[1:])


@pytest.fixture
def check(run):
    """Compares a function of two tiles with the expected arrays, whose shapes and dtypes count."""

    def compare(function, x, y, *expected, rtol=0):
        outputs = tuple(np.zeros_like(array) for array in expected)
        run(apply, 1, function, outputs, x, y)
        for output, array in zip(outputs, expected, strict=True):
            assert_allclose(output, array, rtol) if rtol else assert_array_equal(output, array)

    return compare


# ---- Blocks and memory ----


@pytest.mark.device
def test_blocks_and_counts(run):
    @ct.kernel
    def describe(a, out):
        x, y = ct.bid(0), ct.bid(1)
        tiles = ct.num_tiles(a, 0, (4, 8)), ct.num_tiles(a, 0, (4, 8), order="F")
        out[x, y] = x, y, ct.num_blocks(1), *tiles, ct.sum(ct.ones(8, ct.int32))

    out = np.zeros((2, 3, 6), int)
    run(describe, (2, 3), np.zeros((9, 16)), out)
    assert out.tolist() == [[[x, y, 3, 3, 4, 8] for y in range(3)] for x in range(2)]


@pytest.mark.device
def test_cdiv_rounds_up(run):
    @ct.kernel
    def divide(a, b, numbers, tiles):
        for k in range(len(a)):
            numbers[k] = ct.cdiv(a[k], b[k])
        ct.store(tiles, 0, ct.cdiv(whole(a), whole(b)))

    a, b = [-36, 36, -36, 36, 35, 0, -(2**63), 2**63 - 1], [5, 5, -5, -5, 5, 5, 2, 2]
    expected = [-7, 8, 8, -7, 7, 0, -(2**62), 2**62]
    outputs = np.zeros((2, 8), int)
    run(divide, 1, np.array(a), np.array(b), *outputs)
    assert outputs.tolist() == [expected, expected] == [list(map(ct.cdiv, a, b))] * 2


def test_views_and_single_elements(run):
    @ct.kernel
    def move(a, out, one):
        ct.store(out[1:].T, (0, 0), ct.load(a[::-1].T, (1, 0), (2, 4), padding=-1))
        ct.store(one, 0, ct.load(a, (2, 1), ()) + ct.load(a, (3, 0), (), padding=100))
        ct.store(one, 1, 5)

    a, out, one = np.arange(9).reshape(3, 3), np.zeros((5, 2), int), np.zeros(2, int)
    run(move, 1, a, out, one[:1])
    assert out.tolist() == [[0, 0], [8, -1], [5, -1], [2, -1], [-1, -1]]
    assert one.tolist() == [107, 0]


@pytest.mark.device
def test_gather_and_scatter_skip_what_is_outside_or_masked(run):
    @ct.kernel
    def move(a, places, gathered, scattered):
        indices, lanes = whole(places), ct.arange(8)
        ct.store(gathered, 0, ct.gather(a, indices, mask=lanes != 0, padding_value=-lanes))
        ct.scatter(scattered, (1, indices), lanes, mask=lanes != 1)
        ct.scatter(scattered, (0, indices), 9, mask=False)

    places = np.array([3, 2, -1, 4, 0, 2**40, -(2**63), 1])
    gathered, scattered = np.zeros(8), np.full((2, 6), -1)
    run(move, 1, np.array([10.0, 11, 12, 13]), places, gathered, scattered[:, 1:5])
    assert gathered.tolist() == [0, 12, -2, -3, 10, -5, -6, 11]
    assert scattered.tolist() == [[-1] * 6, [-1, 4, 7, -1, 0, -1]]


@pytest.mark.device
def test_atomics_lose_no_update(run):
    @ct.kernel
    def tally(values, cells, total):
        x = ct.load(values, ct.bid(0), 16)
        bins = x % 5  # The last is outside.
        ct.atomic_add(cells[0], bins, x)
        ct.atomic_min(cells[1], bins, x)
        ct.atomic_max(cells[2], bins, x, order="relaxed")
        ct.atomic_and(cells[3], bins, x | 0x155)
        ct.atomic_or(cells[4], bins, x & 0x155)
        ct.atomic_xor(cells, (5, bins), x)
        ct.atomic_add(total, ct.bid(0) % 2, ct.sum(x))

    values = np.random.default_rng(0).integers(-999, 999, 640, np.int32)
    cells, total = np.full((6, 4), 6, np.int32), np.zeros(1, np.float32)
    expected = np.full((6, 5), 6, np.int32)
    functions = np.add, np.minimum, np.maximum, np.bitwise_and, np.bitwise_or, np.bitwise_xor
    updates = values, values, values, values | 0x155, values & 0x155, values
    for function, row, update in zip(functions, expected, updates, strict=True):
        function.at(row, values % 5, update)
    run(tally, 40, values, cells, total)
    assert_array_equal(cells, expected[:, :4])
    assert total[0] == values.reshape(-1, 2, 16)[:, 0].sum()


@pytest.mark.device
def test_atomics_give_the_old_values(run):
    @ct.kernel
    def swap(a, old):
        places = ct.arange(4)
        ct.store(old[0], 0, ct.atomic_cas(a, places, 20, places))
        ct.store(old[1], 0, ct.atomic_xchg(a, places - 2, 7))
        old[2, :2] = ct.atomic_cas(a, 2, 30, 31), ct.atomic_cas(a, 3, 44, 45)

    a, old = np.int32([10, 20, 30]), np.zeros((3, 4), int)
    run(swap, 1, a, old)
    assert old.tolist() == [[10, 20, 30, 20], [0, 0, 10, 1], [30, 44, 0, 0]]
    assert a.tolist() == [7, 7, 31]


def test_a_lock_guards_a_tile(run):
    @ct.kernel
    def accumulate(lock, total):
        while ct.atomic_cas(lock, 0, 0, 1, order="acquire") == 1:
            pass
        ct.store(total, 0, whole(total) + ct.arange(64))
        ct.atomic_xchg(lock, 0, 0, order="release")

    total = np.zeros(64, int)
    run(accumulate, 200, np.zeros(1, np.int32), total)
    assert_array_equal(total, 200 * np.arange(64))


# ---- Shapes ----


@pytest.mark.device
def test_a_part_that_is_not_there_is_an_error(run):
    @ct.kernel
    def take(out, index):
        ct.store(out, 0, ct.arange(32).extract(index, 16))

    out = np.zeros(16, int)
    for index in (4, 2, -1):
        with pytest.raises(kc.Error, match=r"extract|part"):
            run(take, 1, out, index)
    run(take, 1, out, 1)
    assert_array_equal(out, range(16, 32))


def test_arranging(check):
    def arrange(x, y):
        return (
            x[:, None] + y[None, :][:, None],
            ct.expand_dims(y, -1) * x.extract((1, 2), ()),
            ct.transpose(x[None], 0, -1),
            ct.broadcast_to(3, x.shape) + ct.full(4, x.ndim, ct.int8),
            ct.arange(4, ct.float32, start=1, step=-0.5) * ct.max(x, (1, 0), keepdims=True).item(),
        )

    x, y = np.arange(8).reshape(2, 4), np.arange(4)
    expected = x[:, None] + y, y[:, None] * 6, x[None].T, np.full((2, 4), 5, np.int32)
    check(arrange, x, y, *expected, np.float32([7, 3.5, 0, -3.5]))


def test_methods_as_in_numpy(check):
    def use(x, y):
        return x.T, y.T * y.prod(), x.sum((0, 2)), x.min(1) + x.max(), x.max(-1, keepdims=True)

    def locate(x, y):
        return x.argmax(0), x.argmin(-1) + y.argmax()

    x, y = np.random.default_rng(0).permutation(64).reshape(2, 4, 8), np.array([2, 1, 5, 3])
    check(use, x, y, *use(x, y))
    check(locate, x, y, *map(np.int32, locate(x, y)))


def test_a_constant_is_compiled_in_and_another_number_is_not():
    size = ct.Constant[int]

    def fill(out, marked: ct.Constant[float], plain):
        ct.store(out, 0, ct.full(2, marked + plain, ct.float32))

    def fill_by_alias(out, marked: size, plain):
        out[0] = marked + plain + 0 * (size is None)

    for kernel in map(ct.kernel, [fill, fill_by_alias]):
        out = np.zeros(1)
        for marked, plain, forms in ((1000, 1, 1), (1000, 2, 1), (2000, 2, 2), (1000, 3, 2)):
            kernel.execute(1, out, marked, plain, unit="vm")
            assert (out[0], kernel.specialisations) == (marked + plain, forms)


def test_a_tile_may_be_none_or_chosen(run):
    @ct.kernel
    def best(a, out):
        most = None
        for k in range(ct.num_tiles(a, 0, 4)):
            x = ct.load(a, k, 4)
            most = x if most is None else max(most, x)
        ct.store(out, ct.bid(0), (most, -most)[ct.bid(0)])

    a, out = np.random.default_rng(0).random((5, 4)), np.zeros(8)
    run(best, 2, a.ravel(), out)
    assert_array_equal(out, [*a.max(0), *-a.max(0)])


# ---- Elements ----

PROMOTIONS = [
    ("x + y", "int8", "int32", "int32"),
    ("x + y", "uint16", "uint8", "uint16"),
    ("x + y", "int64", "float16", "float16"),
    ("x + y", "float16", "float32", "float32"),
    ("x + y", "float64", "float32", "float64"),
    ("x + y", "bool", "uint8", "uint8"),
    ("x + y", "bool", "bool", "int32"),
    ("x & y", "bool", "bool", "bool"),
    ("x / y", "int64", "int64", "float32"),
    ("x * 2.0", "int64", "bool", "float32"),
    ("x * 2.0", "float16", "bool", "float16"),
    ("x + 2", "uint8", "bool", "uint8"),
    ("x * 2**40", "bool", "bool", "int64"),
    ("x * np.float64(2)", "float32", "bool", "float64"),
    ("x**0 + x**3", "int16", "bool", "int16"),
    ("x <= y", "int8", "float32", "bool"),
    ("ct.where(x, 1.0, 0)", "bool", "bool", "float32"),
    ("ct.sqrt(x)", "int32", "bool", "float32"),
    ("ct.floor(x)", "int32", "bool", "int32"),
    ("np.float16(x)", "int32", "bool", "float16"),
    ("ct.cat((x, y), 0).extract(0, 2)", "int8", "float32", "float32"),
]


@pytest.mark.parametrize(("expression", "left", "right", "result"), PROMOTIONS)
def test_promotion(define, expression, left, right, result):
    source = f"import numpy as np\nfrom kernelcast import tile as ct\nf = lambda x, y: {expression}"
    x, y, out = np.array([1, 0], left), np.array([1, 1], right), np.zeros(2, result)
    apply.execute(1, define(source).f, (out,), x, y, unit="vm")
    if "cat" not in expression:
        x, y = x.astype(int), y.astype(int)
        assert_array_equal(out, eval(expression, {"ct": np, "np": np, "x": x, "y": y}))


FUNCTIONS = {
    name: getattr(np, name)
    for name in "exp exp2 expm1 log log2 log1p sqrt sin cos tan sinh cosh tanh floor ceil".split()
} | {"rsqrt": lambda x: x**-0.5, "erf": np.vectorize(math.erf), "negative": np.negative}
OPERATORS = {
    **{name: name for name in "add mod pow atan2 equal not_equal less greater".split()},
    **{
        name: name for name in "less_equal greater_equal bitwise_and bitwise_or bitwise_xor".split()
    },
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "bitwise_lshift": "left_shift",
    "bitwise_rshift": "right_shift",
}


def test_functions_by_name():
    x, y = np.array([0.25, 1.5, 3, 7]), np.array([2, 1.5, -2, 3])
    for name, reference in FUNCTIONS.items():
        function, out = getattr(ct, name), np.zeros(4)
        apply.execute(1, lambda x, _: function(x), (out,), x, x, unit="vm")  # noqa: B023
        assert_allclose(out, reference(x), 1e-15, err_msg=name)
    for name, numpy_name in OPERATORS.items():
        a, b = (x.astype(int), abs(y).astype(int)) if "bitwise" in name else (x, y)
        expected = getattr(np, numpy_name)(a, b)
        out = np.zeros_like(expected)
        apply.execute(1, getattr(ct, name), (out,), a, b, unit="vm")
        assert_allclose(out, expected, 1e-15, err_msg=name)


def nearest(x, bits):
    """Rounded to that many significant bits, with ties to even."""
    fraction, exponent = np.frexp(x.astype(float))
    return np.ldexp(np.rint(np.ldexp(fraction, bits)), exponent - bits).astype(np.float32)


@pytest.mark.device
def test_narrow_floats_round_once(check):
    def narrow(x, y):
        brain = y.astype(ct.bfloat16)
        return (
            x.astype(ct.float16),
            ct.float32(ct.bfloat16(x)),
            ct.float32(ct.tfloat32(x)),
            ct.float32(y.astype(ct.tfloat32)),
            ct.float32(brain * brain),
            ct.bitcast(ct.bitcast(y.astype(ct.float16), ct.uint16) ^ 0x8000, ct.float16),
        )

    ties = 1 + np.array([1, 3]) * 2.0 ** np.array([[-8], [-11]])
    x = np.array([*ties.flat, *(ties + 2**-40).flat, *-ties.ravel(), 0.1, 100.3, INF, NAN])
    y = x.astype(np.float32)
    expected = nearest(x, 8), nearest(x, 11), nearest(y, 11), nearest(nearest(y, 8) ** 2, 8)
    check(narrow, x, y, x.astype(np.float16), *expected, -y.astype(np.float16))


@pytest.mark.device
def test_a_nan_is_passed_over_unless_it_is_to_propagate(check):
    def extremes(x, y):
        return (
            *(ct.max(x, 1), ct.min(x, 1, propagate_nan=True)),
            *(ct.argmin(x, 1), ct.argmax(x, 1, propagate_nan=True), ct.argmax(x, keepdims=True)),
            *(ct.maximum(x, y), ct.minimum(x, y, propagate_nan=True), ct.isnan(x)),
        )

    x = np.float32([[NAN, 1, 5, 1], [2, 9, 9, NAN], [NAN] * 4, [-INF] * 4])
    y = np.float32([NAN, NAN, 6, 0])
    reduced = np.float32([5, 9, -INF, -INF]), x.min(1)
    places = np.int32([1, 0, 0, 0]), np.int32(x.argmax(1)), np.int32([[5]])
    check(extremes, x, y, *reduced, *places, np.fmax(x, y), np.minimum(x, y), np.isnan(x))


def test_products_and_counts(check):
    def fold(x, y):
        return ct.prod(x, (0, 2)), ct.cumprod(x, -1), ct.sum(y, 0), ct.cumsum(y)

    x = np.random.default_rng(0).integers(1, 4, (2, 4, 8))
    y = x[0] > 1
    check(fold, x, y, x.prod((0, 2)), x.cumprod(-1), y.sum(0, np.int32), y.cumsum(0, np.int32))


def test_a_weak_integer_must_fit(run):
    @ct.kernel
    def add(a, n):
        ct.store(a, 0, whole(a) + n)

    with pytest.raises(OverflowError, match="int8"):
        run(add, 1, np.zeros(2, np.int8), 200)


# ---- Matrix products ----


@pytest.mark.device
def test_only_a_cast_rounds_the_factors(check):
    def products(x, y):
        zero = ct.zeros((16, 16), ct.float32)
        return (
            x @ y,
            ct.mma(x.astype(ct.tfloat32), y.astype(ct.tfloat32), zero),
            ct.mma(x.astype(ct.float16), y.astype(ct.float16), zero),
            ct.mma(x.astype(ct.bfloat16), y.astype(ct.bfloat16), acc=zero),
        )

    x, y = 1 + np.random.default_rng(0).random((2, 16, 16), np.float32)
    expected = [np.float32(nearest(x, n).astype(float) @ nearest(y, n)) for n in (24, 11, 11, 8)]
    check(products, x, y, *expected, rtol=1e-6)


def test_the_matrix_operator_takes_vectors_and_batches(check):
    def products(x, y):
        y @= y
        vector = y.extract((0, 1), (4, 1)).reshape(4)
        return (
            x @ y,
            x @ vector,
            vector @ y,
            ct.matmul(vector, x.transpose(1, 2)),
            (vector @ vector).reshape(1),
        )

    x = np.arange(64.0).reshape(2, 8, 4)
    y = np.arange(16.0).reshape(4, 4) % 5
    square = y @ y
    vector = square[:, 1]
    expected = x @ square, x @ vector, vector @ square, vector @ x.mT, (vector @ vector)[None]
    check(products, x, y, *expected)


def test_products_of_halves_are_summed_in_f32(check):
    x = np.ones((1, 4096), np.float16)
    check(lambda x, y: ct.mma(x, y, ct.ones((1, 1), ct.float16) * 4), x, x.T, np.float16([[4100]]))


# ---- Errors ----

TEMPLATE = """\
import numpy as np
from kernelcast import tile as ct

def launch(a, z):
    x, y, n = ct.load(a, (0, 0), (4, 8)), ct.zeros((2, 4), ct.int32), int(a[0, 0])
    {}
"""

REFUSED = [
    ("x + y", r"\(4, 8\) and \(2, 4\)"),
    ("ct.where(y > 0, x, 0)", r"\(2, 4\) and \(4, 8\)"),
    ("ct.mma(x, x, x)", r"\(4, 8\) and \(4, 8\)"),
    ("ct.mma(x, x.transpose(), x)", r"\(4, 8\) .* \(4, 4\)"),
    ("y @ ct.arange(8)", r"\(2, 4\) and \(8,\)"),
    ("x.reshape((-1, 64))", r"\(4, 8\) to \(1, 64\)"),
    ("ct.broadcast_to(x, (4, 1))", r"\(4, 8\) .* \(4, 1\)"),
    ("ct.cat((x, y), 0)", r"\(4, 8\) and \(2, 4\)"),
    ("ct.gather(a, (y, ct.arange(8)))", r"\(2, 4\) and \(8,\)"),
    ("ct.scatter(a, (y, 0), x)", r"\(4, 8\) .* \(2, 4\)"),
    ("ct.gather(a, (y, 0), mask=x > 0)", r"\(4, 8\) .* \(2, 4\)"),
    ("x.extract((0, 0), (8, 8))", r"\(4, 8\) .* \(8, 8\)"),
    ("ct.extract(ct.arange(32), (4,), (16,))", r"index 4 .* \(16,\) .* \(32,\)"),
    ("x.item()", r"\(4, 8\) to \(\)"),
    ("ct.sum(x if n else x.transpose())", r"\(4, 8\) or .* \(8, 4\)|\(8, 4\) or .* \(4, 8\)"),
    ("for _ in range(n): x = ct.cat((x, x), 0)", r"\(4, 8\) or .* \(8, 8\)"),
    ("ct.store(a, (0, 0), ct.arange(4))", r"\(4,\) .* 2-D array"),
    ("ct.load(a, 0, (4, 4))", "length of 1, and not 2"),
    ("ct.load(a, (y, 0), (4, 4))", "must be an integer, not tile"),
    ("ct.load(a, (0, 0), (4, 6))", "power of two.* not 6"),
    ("ct.load(a, (0, 0), (4, n))", "must be a constant"),
    ("ct.load(a, (0, 0), (4, 4), order=(1, 1))", "not an order of 2"),
    ("ct.load(a, (0, 0), (4, 4), padding_mode=0)", "it has array, index, shape, order, padding"),
    ("ct.load(z, 0, 4)", "real numbers, not 1-D array of complex128"),
    ("ct.ensure_constant((1, n))", "must be a constant"),
    ("ct.zeros((2048, 1024), ct.int8)", "past the limit"),
    ("ct.arange(2048)[:, None] + ct.arange(1024)", r"\(2048, 1024\) is past the limit"),
    ("ct.zeros((1,) * 6, ct.int8)[None]", "at most 6 dimensions"),
    ("ct.zeros(4, complex)", "complex"),
    ("ct.sum(x, 2)", "no axis 2"),
    ("ct.sum(x, (1, -1))", "named twice"),
    ("x[None].transpose()", "which axes"),
    ("ct.sum(a)", "not 2-D array"),
    ("x + a", "tile of float64 with shape .* and 2-D array"),
    ("x & 1", "cannot apply '&'"),
    ("y ** y", "constant exponent"),
    ("y + y.astype(ct.uint32)", "int32 and uint32 have no common type"),
    ("ct.float16(x) * ct.bfloat16(x)", "float16 and bfloat16 have no common type"),
    ("ct.tfloat32(x) + 1", "tfloat32 is only"),
    ("y @ y.transpose()", "int32 have no matrix product"),
    ("ct.mma(x, ct.float32(x).transpose(), x)", "float64 .* float32"),
    ("ct.mma(x, x.transpose(), ct.zeros((4, 4), ct.float32))", "cannot be added"),
    ("ct.bitcast(x, ct.int32)", "bits of float64 as int32"),
    ("ct.gather(a, (x, 0))", "must be of integers"),
    ("ct.gather(a, y)", "1 dimensions of a 2-D"),
    ("ct.atomic_and(a, (y, y), 1)", "does not work on elements of float64"),
    ("x[0]", "tile's index"),
    ("x[:, :, :]", "tile's index"),
    ("x[0, 0] = 1", "cannot store into tile"),
    ("a[0, 0] = x", "cannot convert tile"),
    ("np.exp(x)", "real number, not tile"),
    ("x.sum().max()", "has no 'max'"),
    ("x.size", "has no 'size'"),
    ("if x > 0: pass", "neither true nor false"),
]


@pytest.mark.parametrize(("statement", "words"), REFUSED)
def test_a_compile_error(define, statement, words):
    kernel = ct.kernel(define(TEMPLATE.format(statement)).launch)
    with pytest.raises(kc.CompileError, match=words) as caught:
        kernel.execute(1, np.zeros((4, 8)), np.zeros(4, complex))
    assert caught.value.line == 6
    assert caught.value.advice


def test_floats_are_not_stored_in_integers_unasked():
    @ct.kernel
    def halve(a):
        ct.store(a, 0, whole(a) / 2)

    with pytest.raises(kc.CompileError, match=r"float32 .* for an array of int64"):
        halve.execute(1, np.zeros(4, int))


def test_a_block_has_no_group():
    @ct.kernel
    def wait(a):
        ct.store(a, 0, whole(a) + 1)
        kc.barrier()

    with pytest.raises(kc.CompileError, match=r"^[^:]*:\d+: 'wait' uses tiles, .* barriers"):
        wait.execute(1, np.zeros(4))


def test_outside_a_kernel():
    for call in (lambda: ct.bid(0), lambda: ct.exp(1), lambda: ct.float32(1)):
        with pytest.raises(kc.OutsideKernelError, match=r"kernelcast\.tile\.(bid|exp|float32) "):
            call()
    named = [ct.tfloat32, ct.exp, ct.atomic_add]
    assert pickle.loads(pickle.dumps(named)) == named
