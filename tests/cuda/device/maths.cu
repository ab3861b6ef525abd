// The maths library and its fast intrinsics, against the host's libm in long double.
#include "tests/cuda/device/running.h"

#include <cuComplex.h>
#include <math_constants.h>

#ifndef SAMPLES
#define SAMPLES 128
#endif

typedef long double wide;
static const wide pi = 3.14159265358979323846264338327950288L;

/* ---- References that libm lacks ---- */

/* Where a rising function has that value, by bisection. */
template <class Function> static wide root_of(Function rising, wide value) {
    wide low = -40, high = 40;
    for (int i = 0; i < 128; i++)
        (rising((low + high) / 2) < value ? low : high) = (low + high) / 2;
    return high;
}

static wide normal_cdf(wide x) {
    return erfcl(-x / sqrtl(2)) / 2;
}

/* By its integral over half a turn, for which the midpoint rule converges at once. */
static wide modified_bessel(int order, wide x) {
    wide sum = 0;
    for (wide angle = pi / 256; angle < pi; angle += pi / 128)
        sum += expl(x * cosl(angle)) * cosl(order * angle);
    return sum / 128;
}

/* ---- Results that come through a pointer ---- */

#define SECOND(type, call) ({ type second; call; second; })
#define FIRST(type, call) ({ type second; call; })
#define SINCOS(function, which) ({ T both[2]; function(x, &both[0], &both[1]); both[which]; })
#define F(name, ...) (sizeof(T) == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

/* Each case has the device's expression, the host's, the range of x and y, and a bound in ulp that
 * holds on any device. With ANY they are every pair of special values, and then random bits. */
#define LIBM1(X, name, ...) X(name(x), name##l(x), __VA_ARGS__)
#define LIBM2(X, name, ...) X(name(x, y), name##l(x, y), __VA_ARGS__)
#define ANY 0, 0
#define EXACT_CASES(X)                                                                           \
    LIBM1(X, fabs, ANY, 0) LIBM1(X, sqrt, ANY, 0.5) LIBM1(X, logb, ANY, 0)                       \
    LIBM1(X, floor, -9, 9, 0) LIBM1(X, ceil, -9, 9, 0) LIBM1(X, trunc, -9, 9, 0)                 \
    LIBM1(X, rint, ANY, 0) LIBM1(X, nearbyint, ANY, 0) LIBM1(X, round, ANY, 0)                   \
    LIBM1(X, lrint, -999, 999, 0) LIBM1(X, llround, -999, 999, 0)                                \
    LIBM2(X, fmin, -9, 9, 0) LIBM2(X, fmax, -9, 9, 0) LIBM2(X, fdim, ANY, 0.5)                   \
    LIBM2(X, fmod, ANY, 0) LIBM2(X, remainder, ANY, 0) LIBM2(X, copysign, -9, 9, 0)              \
    X(min(x, (T)NAN), x, ANY, 0) X(max(x, 1), fmaxl(x, 1), ANY, 0) X(abs(x), fabsl(x), ANY, 0)   \
    X(fma(x, y, -(x * y)), fmal(x, y, -(T)((T)x * (T)y)), -9, 9, 0)                              \
    X(x * y + x, fmal(x, y, x), -9, 9, 0.5)                                                      \
    X(nextafter(x, y), std::nextafter((T)x, (T)y), ANY, 0)                                       \
    X(ldexp(x, 3 * i - 200), ldexpl(x, 3 * i - 200), ANY, 0.5)                                   \
    X(scalbln(x, (i - 64) * 40l), scalblnl(x, (i - 64) * 40l), ANY, 0.5)                         \
    X(ilogb(x), ilogbl(x), -99, 99, 0)                                                           \
    X(FIRST(int, frexp(x, &second)), FIRST(int, frexpl(x, &second)), ANY, 0)                     \
    X(SECOND(int, frexp(x, &second)), SECOND(int, frexpl(x, &second)), ANY, 0)                   \
    X(FIRST(T, modf(x, &second)), FIRST(wide, modfl(x, &second)), ANY, 0)                        \
    X(SECOND(T, modf(x, &second)), truncl(x), ANY, 0)                                            \
    X(SECOND(int, remquo(x, y, &second)) % 8, SECOND(int, remquol(x, y, &second)) % 8, -9, 9, 0) \
    X(isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * (x == x && signbit(x)),                    \
      (x != x ? 1 : x - x != 0 ? 2 : 4) + 8 * (x < 0 || 1 / x < 0), ANY, 0)

#define ELEMENTARY_CASES(X)                                                       \
    LIBM1(X, exp, -80, 80, 3) LIBM1(X, exp2, ANY, 3) LIBM1(X, exp10, -30, 30, 3)  \
    LIBM1(X, expm1, -2, 2, 3) LIBM1(X, log, ANY, 3) LIBM1(X, log2, 0, 9, 3)       \
    LIBM1(X, log10, 0, 9, 3) LIBM1(X, log1p, -1, 1, 2) LIBM2(X, pow, 0, 9, 16)    \
    LIBM1(X, sin, -99, 99, 4) LIBM1(X, cos, -99, 99, 4) LIBM1(X, tan, -9, 9, 5)   \
    LIBM1(X, asin, -1, 1, 4) LIBM1(X, acos, -1, 1, 4) LIBM1(X, atan, -9, 9, 5)    \
    LIBM1(X, sinh, -9, 9, 4) LIBM1(X, cosh, -9, 9, 4) LIBM1(X, tanh, -9, 9, 5)    \
    LIBM1(X, asinh, -9, 9, 4) LIBM1(X, acosh, 1, 9, 4) LIBM1(X, atanh, -1, 1, 5)  \
    LIBM2(X, atan2, -9, 9, 6) LIBM2(X, hypot, -9, 9, 4) LIBM1(X, cbrt, -9, 9, 2)  \
    LIBM1(X, erf, -3, 3, 16) LIBM1(X, erfc, -3, 9, 16)                            \
    LIBM1(X, tgamma, 0, 30, 16) LIBM1(X, lgamma, 3, 99, 16)                       \
    X(pow(x, 2), x * x, ANY, 0.5) X(std::pow(x, 3), x * x * x, -9, 9, 16)         \
    X(rsqrt(x), 1 / sqrtl(x), ANY, 1.5) X(rcbrt(x), 1 / cbrtl(x), -9, 9, 4)       \
    X(SINCOS(sincos, 0), sinl(x), -9, 9, 4)                                       \
    X(SINCOS(sincospi, 1), sinl((0.5 - x) * pi), -0.4, 1.4, 5)                    \
    X(sinpi(x), sinl(pi * (x - rintl(x))) * (lrintl(x) % 2 ? -1 : 1), -99, 99, 5) \
    X(F(rhypot, x, y), 1 / hypotl(x, y), -9, 9, 8)                                \
    X(F(norm3d, x, y, x), sqrtl(2 * x * x + y * y), -9, 9, 8)                     \
    X(F(rnorm4d, x, y, y, x), 1 / sqrtl(2 * x * x + 2 * y * y), -9, 9, 16)

/* The Bessel functions are lifted clear of their zeros, where the error is absolute. */
#define SPECIAL_CASES(X)                                                     \
    X(erfinv(x), root_of(erfl, x), -1, 1, 16)                                \
    X(erfcinv(x), -root_of([](wide z) { return erfcl(-z); }, x), 0, 0.9, 16) \
    X(erfcx(x), expl(x * x) * erfcl(x), -3, 30, 16)                          \
    X(normcdf(x), normal_cdf(x), -12, 6, 16)                                 \
    X(normcdfinv(x), root_of(normal_cdf, x), 0, 0.4, 16)                     \
    X(cyl_bessel_i0(x), modified_bessel(0, x), -30, 30, 32)                  \
    X(cyl_bessel_i1(x), modified_bessel(1, x), 1, 30, 32)

#define BESSEL_CASES(X)                                                                       \
    X(2 + j0(x), 2 + j0l(x), -50, 50, 4) X(2 + jn(i % 40, x), 2 + jnl(i % 40, x), -50, 50, 4) \
    X(y1(x) - 2, y1l(x) - 2, 0, 50, 8) X(yn(5, x) - 2, ynl(5, x) - 2, 0, 50, 16)

#define FAST_CASES(X)                                                                            \
    X(__expf(x), expl(x), -9, 9, 3) X(__exp10f(x), exp10l(x), -9, 9, 3)                          \
    X(__logf(x), logl(x), 0, 9, 3) X(__log2f(x), log2l(x), 0, 9, 3)                              \
    X(__log10f(x), log10l(x), 0, 9, 3) X(__powf(x, y), powl(x, y), 0, 9, 16)                     \
    X(__sinf(x), sinl(x), -9, 9, 4)                                                              \
    X(__cosf(x), cosl(x), -9, 9, 4) X(__tanf(x), tanl(x), -9, 9, 5)                              \
    X(SINCOS(__sincosf, 1), cosl(x), -9, 9, 4) X(__fdividef(x, y), x / y, ANY, 0.5)              \
    X(__saturatef(x), x > 0 ? fminl(x, 1) : 0, ANY, 0) X(__frsqrt_rn(x), 1 / sqrtl(x), ANY, 0.5) \
    X(sqrtf(x) * CUDART_PI_F, sqrtl(x) * pi, 0, 9, 2)

#define Z(x, y) make_cuComplex(x, y)
#define COMPLEX_CASES(X)                                                               \
    X(cuCabsf(cuCsubf(Z(x, y), cuConjf(Z(x, y)))), 2 * y, 1, 9, 4)                     \
    X(cuCimagf(cuCfmaf(Z(x, y), Z(y, x), Z(0, 1))), x * x + y * y + 1, 1, 9, 2)        \
    X(cuCrealf(cuCdivf(Z(y, x), Z(x, y))), 2 * x * y / (x * x + y * y), 1e30, 9e30, 8)

#define COMMON_CASES(X) EXACT_CASES(X) ELEMENTARY_CASES(X) SPECIAL_CASES(X)

/* ---- Running them ---- */

struct function {
    const char *text;
    wide (*reference)(wide x, wide y, int i);
    double least, most, bound;
};

#define DESCRIBE(found, expected, ...)                                             \
    {#found, [](wide x, wide y, int i) -> wide { return expected; }, __VA_ARGS__},
#define EVALUATE(found, ...)                  \
    {                                         \
        T x = xs[place], y = ys[place];       \
        out[place] = found, place += SAMPLES; \
    }

template <class T> __global__ void evaluate(const T *xs, const T *ys, T *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, place = i;
    COMMON_CASES(EVALUATE)
    if constexpr (sizeof(T) == sizeof(float)) {
        FAST_CASES(EVALUATE) COMPLEX_CASES(EVALUATE)
    } else {
        BESSEL_CASES(EVALUATE)
    }
}

template <class T> static T operand(const function &f, int special) {
    const T tiny = std::nextafter((T)0, (T)1);
    const T specials[] = {0, -(T)0, 0.5, -2.5, tiny, INFINITY, -INFINITY, NAN};
    if (f.least != f.most)
        return (T)random_between(f.least, f.most);
    if (special >= 0)
        return specials[special];
    uint64_t bits = random_bits();
    T any;
    memcpy(&any, &bits, sizeof any);
    return any == any ? any : 1;
}

/* Infinite if the two are of different kinds, or are zeros of different signs. */
template <class T> static wide error_in_ulp(T found, wide exact) {
    T nearest = (T)exact;
    if (!std::isfinite(found) || !std::isfinite(nearest))
        return found == nearest || (found != found && exact != exact) ? 0 : INFINITY;
    if (found == 0 && nearest == 0)
        return std::signbit(found) == std::signbit(nearest) ? 0 : INFINITY;
    T size = std::fabs(nearest);
    return fabsl(found - exact) / (std::nextafter(size, (T)INFINITY) - size);
}

template <class T, size_t count> static void compare(const function (&functions)[count]) {
    auto operands = [&](int step) {
        return [&, step](int place) {
            int i = place % SAMPLES;
            return operand<T>(functions[place / SAMPLES], i < 64 ? i / step % 8 : -1);
        };
    };
    mirror<T> xs(count * SAMPLES, operands(1)), ys(count * SAMPLES, operands(8)), out(xs.count);
    launch(evaluate<T>, {SAMPLES / 64, 64}, xs, ys, out);
    for (const function &f : functions) {
        wide worst = -1;
        char message[256] = "";
        for (int i = 0, place = (int)(&f - functions) * SAMPLES; i < SAMPLES; i++, place++) {
            wide error = error_in_ulp(out[place], f.reference(xs[place], ys[place], i));
            if (error > worst)
                snprintf(message, sizeof message, "%s at %a, %a is %a, off by %.2Lf ulp", f.text,
                         xs[place], ys[place], out[place], worst = error);
        }
        expect(worst <= f.bound, message, __FILE__, __LINE__);
    }
}

static void floats() {
    typedef float T;
    compare<T>({COMMON_CASES(DESCRIBE) FAST_CASES(DESCRIBE) COMPLEX_CASES(DESCRIBE)});
}

static void doubles() {
    typedef double T;
    compare<T>({COMMON_CASES(DESCRIBE) BESSEL_CASES(DESCRIBE)});
}

TEST_MAIN(TEST(floats), TEST(doubles))
