"""Random numbers inside kernels, against the streams' definition in plain Python."""

import math

import numpy as np
import pytest

import kernelcast as kc

WORD = 2**32


def philox(key, counter):
    keys = [key % WORD, key // WORD % WORD]
    words = [counter >> shift & WORD - 1 for shift in (0, 32, 64, 96)]
    for _ in range(10):
        first, second = divmod(0xD2511F53 * words[0], WORD), divmod(0xCD9E8D57 * words[2], WORD)
        words = [second[0] ^ words[1] ^ keys[0], second[1], first[0] ^ words[3] ^ keys[1], first[1]]
        keys = [(keys[0] + 0x9E3779B9) % WORD, (keys[1] + 0xBB67AE85) % WORD]
    return words


def word(seed, n, distribution, bits):
    block, place = divmod(n % 2**64, 128 // bits)
    words = philox(seed, block + (distribution << 64) + ((bits == 32) << 96))
    return sum(w << 32 * i for i, w in enumerate(words)) >> place * bits & 2**bits - 1


def uniform(seed, n, bits=64):
    digits = 53 if bits == 64 else 24
    return (word(seed, n, 0, bits) >> bits - digits) / 2**digits


def normal(seed, n, bits=64):
    radius = math.sqrt(-2 * math.log((word(seed, n & ~1, 1, bits) | 1) / 2**bits))
    angle = math.tau * word(seed, n | 1, 1, bits) / 2**bits
    return radius * (math.cos(angle) if n % 2 else math.sin(angle))


def exponential(seed, n, bits=64):
    return -math.log((word(seed, n, 2, bits) | 1) / 2**bits)


@pytest.mark.device
def test_each_stream_follows_its_definition_and_is_a_contexts(run):
    @kc.kernel
    def draw(seed, out):
        i = kc.global_id(0)
        out[0, i] = kc.random(seed, i)
        out[1, i] = kc.random(seed, i, np.float32)
        out[2, i] = kc.randn(seed, i)
        out[3, i] = kc.randexp(seed, i, float)
        out[4, i] = kc.randn(seed, i, dtype="f32")
        out[5, i] = kc.randexp(counter=i, seed=seed, dtype=np.float32)

    out = np.zeros((6, 50))
    run(draw, 50, 42, out)
    assert out[0].tolist() == [uniform(42, n) for n in range(50)]
    assert out[1].tolist() == [uniform(42, n, 32) for n in range(50)]
    rows = [(normal, 64), (exponential, 64), (normal, 32), (exponential, 32)]
    for row, (number, bits) in zip(out[2:], rows, strict=True):
        expected = [number(42, n, bits) for n in range(50)]
        assert row == pytest.approx(expected, abs=1e-13 if bits == 64 else 1e-5)

    fills = ["rand", "rand", "randn", "randexp", "randn", "randexp"]
    for row, fill, dtype in zip(out, fills, "dfddff", strict=True):
        filled = getattr(kc.Context("vm", np.dtype(dtype), 42), fill)(50)
        assert row.tolist() == np.asarray(filled).tolist()


def test_seeds_and_counters_are_any_64_bits(run):
    @kc.kernel
    def draw(seed, counter, out):
        out[0] = kc.random(seed, counter)
        out[1] = kc.random(0xFFFFFFFFFFFFFFFE, -3)

    out = np.zeros(2)
    for a in (-1, 2**64 - 1, 2**63, -(2**63), np.uint64(2**63 + 5), np.int32(-7), np.uint32(9)):
        run(draw, 1, a, a, out)
        assert out.tolist() == [uniform(int(a), int(a)), uniform(-2, 2**64 - 3)]


def test_a_plain_number_adapts_to_the_other_operand(run):
    @kc.kernel
    def scale(x, out):
        out[0] = kc.random(1, 2) * x
        out[1] = kc.random(1, 2, np.float64) * x
        out[2] = kc.random(1, 2, np.float32) * 0.3

    out, x = np.zeros(3), np.float32(0.3)
    run(scale, 1, x, out)
    single = np.float32(uniform(1, 2, 32))
    assert out.tolist() == [uniform(1, 2) * x, np.float64(uniform(1, 2)) * x, single * 0.3]


def test_philox_gives_its_four_words(run):
    @kc.kernel
    def blocks(key, low, high, out):
        out[0], out[1], out[2], out[3] = kc.philox(key, low, high)
        kc.vstore(out, 4, kc.philox(key, low))

    out = np.zeros(8, np.uint32)
    key, low, high = 0x299F31D0A4093822, 0x85A308D3243F6A88, 0x0370734413198A2E
    run(blocks, 1, key, low, high, out)
    assert out[:4].tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]  # from Random123
    assert out[4:].tolist() == philox(key, low)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("random(0.5, 1)", "the seed must be an integer, not float"),
        ("randn(1, out)", "the counter must be an integer"),
        ("random(2**64, 1)", "the seed does not fit in 64 bits"),
        ("randexp(1, 2, int)", r"randexp\(\) cannot give int64"),
        ("random(1, 2, complex)", r"random\(\) cannot give complex128"),
        ("random(1)", r"random\(\) needs its argument 'counter'"),
    ],
)
def test_wrong_arguments_are_explained(define, call, message):
    module = define(f"import kernelcast as kc\ndef f(out):\n    out[0] = kc.{call}\n")
    with pytest.raises(kc.CompileError, match=message):
        kc.kernel(module.f).execute(1, np.zeros(1))


def test_they_work_only_inside_kernels():
    for function in (kc.random, kc.randn, kc.randexp, kc.philox):
        with pytest.raises(kc.OutsideKernelError, match=function.__name__):
            function(1, 2)
