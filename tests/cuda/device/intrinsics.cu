// The integer intrinsics, directed rounding, and the 16-bit floats, against plain host code.
#include "tests/cuda/device/running.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <fenv.h>

#ifndef SAMPLES
#define SAMPLES 512
#endif

typedef unsigned long long u64;
typedef long double wide;

/* Each case has the device's expression and the host's, which must give the same bits. Their
 * operands are these, under several types. */
#define OPERANDS                                                                     \
    const u64 p = operands[3 * i], q = operands[3 * i + 1], r = operands[3 * i + 2]; \
    const unsigned a = p >> 32, b = q >> 32, c = r >> 32;                            \
    const float x = as<float>(a), y = as<float>(b), z = as<float>(c);                \
    const double u = as<double>(p), v = as<double>(q), w = as<double>(r);

template <class To, class From> __host__ __device__ static To as(From from) {
    return __builtin_bit_cast(To, from);
}

/* All NaNs count as one. */
template <class T> __host__ __device__ static u64 bits_of(T integer) {
    return integer;
}
__host__ __device__ static u64 bits_of(double real) {
    return real == real ? as<u64>(real) : ~0ull;
}
__host__ __device__ static u64 bits_of(float real) {
    return bits_of((double)real);
}

#define STORE(found, expected) *out = bits_of(found), out += SAMPLES;
#define DESCRIBE(found, expected)                                                    \
    {#found, [](const u64 *operands, int i) { OPERANDS return bits_of(expected); }},
#define KERNEL(name, cases)                               \
    __global__ void name(const u64 *operands, u64 *out) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x;    \
        OPERANDS                                          \
        out += i;                                         \
        cases(STORE)                                      \
    }

struct intrinsic {
    const char *text;
    u64 (*reference)(const u64 *operands, int i);
};

/* Sparse and dense bits make ties, exact results and extremes. Floats and doubles near 1 have sums
 * that cancel; so does the top half of a float, as a 16-bit one. */
static u64 operand(int place) {
    const u64 specials[] = {0, 1ull << 63, ~0ull, 0x7ffull << 52, 0xff8ull << 52, ~0ull >> 1};
    int i = place / 3;
    u64 bits = random_bits();
    if (i < 36)
        return specials[place % 3 == 1 ? i / 6 : (i + place % 3) % 6];
    for (int thinning = 0; thinning < i % 4; thinning++)
        bits &= random_bits();
    bits = i & 4 ? ~bits : bits;
    return i & 8 ? (bits & ~(0x7e0ull << 52)) | 0x400ull << 52 : bits;
}

template <size_t count>
static void compare(void (*kernel)(const u64 *, u64 *), const intrinsic (&intrinsics)[count]) {
    mirror<u64> operands(3 * SAMPLES, operand), out(count * SAMPLES);
    launch(kernel, {SAMPLES / 64, 64}, operands, out);
    for (const intrinsic &each : intrinsics) {
        const u64 *found = &out[(&each - intrinsics) * SAMPLES];
        int i = 0;
        while (i < SAMPLES - 1 && found[i] == each.reference(operands.host, i))
            i++;
        u64 expected = each.reference(operands.host, i);
        char message[256];
        snprintf(message, sizeof message, "%s of %llx, %llx, %llx is %llx, not %llx", each.text,
                 operands[3 * i], operands[3 * i + 1], operands[3 * i + 2], found[i], expected);
        expect(found[i] == expected, message, __FILE__, __LINE__);
    }
}

/* ---- Integers ---- */

/* The sum of a term for each k below a count. */
#define SUM(count, term) ({ u64 sum = 0; for (int k = 0; k < count; k++) sum += term; sum; })
#define BIT(word, k) ((u64)(word) >> (k) & 1)
#define LOW24(word) (((word & 0xffffff) ^ 0x800000) - 0x800000ll)
#define LANE(type, word) (long long)(type)(word >> 8 * sizeof(type) * k)
#define LANES(type, value)                                                      \
    SUM(4 / (int)sizeof(type), ({                                               \
        long long m = LANE(type, a), n = LANE(type, b);                         \
        ((u64)(value) & ((1 << 8 * sizeof(type)) - 1)) << 8 * sizeof(type) * k; \
    }))
#define CLAMP(value, least, most) (value < least ? least : value > most ? most : value)
#define INTEGER_CASES(X)                                                                           \
    X(__popc(a), SUM(32, BIT(a, k))) X(__popcll(p), SUM(64, BIT(p, k)))                            \
    X(__clz(a), SUM(32, !(a >> k))) X(__clzll(p), SUM(64, !(p >> k)))                              \
    X(__ffs(a), a ? 1 + SUM(32, !(a << k)) : 0) X(__ffsll(p), p ? 1 + SUM(64, !(p << k)) : 0)      \
    X(__brev(a), SUM(32, BIT(a, k) << (31 - k))) X(__brevll(p), SUM(64, BIT(p, k) << (63 - k)))    \
    X(__mul24(a, b),                                                                               \
      (int)(LOW24(a) * LOW24(b)))                                                                  \
    X(__umul24(a, b), a % (1 << 24) * (b % (1 << 24)))                                             \
    X(__mulhi(a, b), 1ll * (int)a * (int)b >> 32) X(__umulhi(a, b), 1ull * a * b >> 32)            \
    X(__mul64hi(p, q), (__int128)(long long)p * (long long)q >> 64)                                \
    X(__umul64hi(p, q), (unsigned __int128)p * q >> 64)                                            \
    X(__hadd((int)a, (int)b), (0ll + (int)a + (int)b) >> 1) X(__urhadd(a, b), (1ll + a + b) >> 1)  \
    X(__sad(a, b, c), (unsigned)(llabs(0ll + (int)a - (int)b) + c))                                \
    X(__usad(a, b, c), (unsigned)(llabs(0ll + a - b) + c))                                         \
    X(__funnelshift_l(a, b, c), c % 32 ? b << c % 32 | a >> (32 - c % 32) : b)                     \
    X(__funnelshift_rc(a, b, c % 64),                                                              \
      c % 64 > 31 ? b : c % 64 ? a >> c % 64 | b << (32 - c % 64) : a)                             \
    X(__byte_perm(a, b, c),                                                                        \
      SUM(4, ((c >> 4 * k & 4 ? b : a) >> 8 * (c >> 4 * k & 3) & 255) << 8 * k))                   \
    X(__fns(a, 0, 3), __builtin_popcount(a) < 3 ? ~0u : SUM(32, __builtin_popcount(a << k) < 3))   \
    X(abs((int)a), (int)llabs((int)a)) X(min((int)a, b), a < b ? a : b)                            \
    X(max((long long)p, (long long)q), (long long)p > (long long)q ? p : q)                        \
    X(__dp4a((int)a, (int)b, (int)c), (int)(c + SUM(4, LANE(int8_t, a) * LANE(int8_t, b))))        \
    X(__dp2a_hi(a, b, c), (unsigned)(c + SUM(2, LANE(uint16_t, a) * LANE(uint8_t, b >> 16))))      \
    X(__vadd4(a, b), LANES(int8_t, m + n)) X(__vneg2(a), LANES(int16_t, -m))                       \
    X(__vaddss2(a, b), LANES(int16_t, CLAMP(m + n, -32768, 32767)))                                \
    X(__vsubus4(a, b), LANES(uint8_t, CLAMP(m - n, 0, 255)))                                       \
    X(__vabsss4(a), LANES(int8_t, CLAMP(llabs(m), 0, 127)))                                        \
    X(__vavgs4(a, b), LANES(int8_t, llround((m + n) / 2.0)))                                       \
    X(__vmaxu2(a, b), LANES(uint16_t, m > n ? m : n))                                              \
    X(__vcmplts4(a, b), LANES(int8_t, m < n ? 255 : 0))                                            \
    X(__vsetne2(a, b), LANES(int16_t, m != n))                                                     \
    X(__vsadu4(a, b), SUM(4, llabs(LANE(uint8_t, a) - LANE(uint8_t, b))))                          \
    X(__hiloint2double(__double2hiint(u), __double2loint(v)),                                      \
      as<double>(p >> 32 << 32 | (unsigned)q))

KERNEL(use_integers, INTEGER_CASES)

static void integers() {
    compare(use_integers, {INTEGER_CASES(DESCRIBE)});
}

/* ---- Directed rounding, against the host's processor in that mode ---- */

template <class T> static T opaque(T value) {
    volatile T held = value;
    return held;
}

#define IN_MODE(mode, value)          \
    ({                                \
        fesetround(mode);             \
        auto rounded = opaque(value); \
        fesetround(FE_TONEAREST);     \
        rounded;                      \
    })

template <class Integer> static Integer saturated(wide whole, wide least, wide most) {
    return whole != whole ? 0 : (Integer)CLAMP(whole, least, most);
}

#define REAL_CASES(X, suffix, mode, x, y, z, real, letter, fused)                            \
    X(__##letter##add_##suffix(x, y), IN_MODE(mode, opaque(x) + y))                          \
    X(__##letter##mul_##suffix(x, y), IN_MODE(mode, opaque(x) * y))                          \
    X(__##letter##div_##suffix(x, y), IN_MODE(mode, opaque(x) / y))                          \
    X(__##letter##sqrt_##suffix(x), IN_MODE(mode, std::sqrt(opaque(x))))                     \
    X(__##fused##_##suffix(x, y, z), IN_MODE(mode, std::fma(opaque(x), y, z)))               \
    X(__ll2##real##_##suffix(p), IN_MODE(mode, (real)opaque((long long)p)))                  \
    X(__##real##2int_##suffix(x),                                                            \
      saturated<int>(IN_MODE(mode, rintl(opaque(x))), INT_MIN, INT_MAX))                     \
    X(__##real##2ull_##suffix(x), saturated<u64>(IN_MODE(mode, rintl(opaque(x))), 0, ~0ull))
#define MODE_CASES(X, suffix, mode)                                         \
    REAL_CASES(X, suffix, mode, x, y, z, float, f, fmaf)                    \
    REAL_CASES(X, suffix, mode, u, v, w, double, d, fma)                    \
    X(__uint2float_##suffix(a), IN_MODE(mode, (float)opaque((long long)a))) \
    X(__double2float_##suffix(u), IN_MODE(mode, (float)opaque(u)))
#define EACH_MODE(cases, ...)                                                  \
    cases(__VA_ARGS__, rn, FE_TONEAREST) cases(__VA_ARGS__, rz, FE_TOWARDZERO) \
    cases(__VA_ARGS__, ru, FE_UPWARD) cases(__VA_ARGS__, rd, FE_DOWNWARD)
#define ROUNDING_CASES(X) EACH_MODE(MODE_CASES, X)

KERNEL(use_roundings, ROUNDING_CASES)

static void roundings() {
    compare(use_roundings, {ROUNDING_CASES(DESCRIBE)});
}

/* ---- 16-bit floats, against their definition ---- */

struct format {
    int digits, bias;

    /* The value of the top half of a word. */
    float decode(unsigned word) const {
        int field = (word << 1) >> (16 + digits), whole = 1 << (digits - 1);
        int fraction = word >> 16 & (whole - 1);
        int last = (field ? field : 1) - bias - digits + 1;
        float size = field > 2 * bias ? (fraction ? NAN : INFINITY)
                                      : ldexpf(fraction + (field ? whole : 0), last);
        return word >> 31 ? -size : size;
    }

    float round(wide exact, int mode = FE_TONEAREST) const {
        if (!std::isfinite(exact))
            return exact;
        int last = (fabsl(exact) < ldexpl(1, 1 - bias) ? 1 - bias : ilogbl(exact)) - digits + 1;
        wide value = ldexpl(IN_MODE(mode, rintl(opaque(ldexpl(exact, -last)))), last);
        wide most = ldexpl((1 << digits) - 1, bias - digits + 1);
        bool overflows = mode == FE_TONEAREST || mode == (exact < 0 ? FE_DOWNWARD : FE_UPWARD);
        return fabsl(value) <= most ? value : copysignl(overflows ? INFINITY : most, exact);
    }
};

static const format of_half = {11, 15}, of_bfloat16 = {8, 127};

/* Exact, or else between the same two doubles as the exact value, so that it rounds alike. */
static wide near_fused(double x, double y, double z) {
    wide below = IN_MODE(FE_DOWNWARD, fma(opaque(x), y, z));
    return (below + IN_MODE(FE_UPWARD, fma(opaque(x), y, z))) / 2;
}

#define NARROW(name, word) __ushort_as_##name(word >> 16)
#define NARROWING_CASES(X, name, suffix, mode)                                                   \
    X((float)__float2##name##_##suffix(x), of_##name.round(x, mode))                             \
    X((float)__int2##name##_##suffix((int)a >> b % 32), of_##name.round((int)a >> b % 32, mode)) \
    X(__##name##2short_##suffix(NARROW(name, a)),                                                \
      saturated<short>(IN_MODE(mode, rintl(opaque(of_##name.decode(a)))), -32768, 32767))
#define FORMAT_CASES(X, name, A, B, C, m, n, o)                                                   \
    EACH_MODE(NARROWING_CASES, X, name)                                                           \
    X(__##name##2float(A), m) X((float)__double2##name(u), of_##name.round(u))                    \
    X((float)(A + B), of_##name.round((wide)m + n))                                               \
    X((float)__hsub(A, B), of_##name.round((wide)m - n))                                          \
    X((float)(A * B), of_##name.round((wide)m * n))                                               \
    X((float)(A / B), of_##name.round((wide)m / n))                                               \
    X((float)__hfma(A, B, C), of_##name.round(near_fused(m, n, o)))                               \
    X((float)-A, -m) X((float)hsqrt(A), of_##name.round(sqrtl(m))) X((float)hfloor(A), floorf(m)) \
    X((float)__hmax(A, B), m == n && m == 0 ? m + n : fmaxf(m, n))                                \
    X((float)__hmul_sat(A, B), m * n > 0 ? fminf(of_##name.round((wide)m * n), 1) + 0 : 0)        \
    X((A < B) + 2 * (A != B) + 4 * __hne(A, B) + 8 * __hgeu(A, B),                                \
      (m < n) + 2 * (m != n) + 4 * (m < n || m > n) + 8 * !(m < n))                               \
    X(__high2float(__halves2##name##2(C, A) * __lowhigh2highlow(make_##name##2(B, C))),           \
      of_##name.round((wide)m * n))                                                               \
    X(__##name##22float2(__floats2##name##2_rn(x, y)).y, of_##name.round(y))
#define CASES_OF(X, name)                                                                         \
    FORMAT_CASES(X, name, NARROW(name, a), NARROW(name, b), NARROW(name, c), of_##name.decode(a), \
                 of_##name.decode(b), of_##name.decode(c))
#define NARROW_CASES(X) CASES_OF(X, half) CASES_OF(X, bfloat16)

KERNEL(use_narrow_floats, NARROW_CASES)

static void narrow_floats() {
    compare(use_narrow_floats, {NARROW_CASES(DESCRIBE)});
}

/* The host has conversions of its own. Each value is tried, and the tie above it. */
static void halves_on_the_host() {
    for (unsigned bits = 0; bits < 0x10000; bits++) {
        float value = of_half.decode(bits << 16);
        float tie = (value + of_half.decode((bits + 1) << 16)) / 2;
        if (!EXPECT_INT(bits_of(__half2float(__ushort_as_half(bits))), bits_of(value)) ||
            !EXPECT_INT(bits_of((float)__float2half(value)), bits_of(value)) ||
            !EXPECT_INT(bits_of((float)__float2half(tie)), bits_of(of_half.round(tie))))
            break;
    }
}

TEST_MAIN(TEST(integers), TEST(roundings), TEST(narrow_floats), TEST(halves_on_the_host))
