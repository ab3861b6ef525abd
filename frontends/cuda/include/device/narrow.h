/* A 16-bit float, a pair of them, and their functions. It is included once for each format.
 *
 * The includer names the two types, __KC_ONE and __KC_TWO, and their plain forms, __KC_RAW(). It
 * gives the __KC_FORMAT, and __KC_NAME puts the format's word into a function's name.
 *
 * Arithmetic is done in floats. They have over twice the digits, so the second rounding of a sum, a
 * product, a quotient or a root gives what one rounding would. */

/* ---- The types ---- */

struct __KC_RAW() {
    unsigned short x;
};
struct __align__(4) __KC_RAW(2) {
    unsigned short x, y;
};

#define __KC_EACH_INTEGER(X, ...)          \
    X(short, short, __VA_ARGS__)           \
    X(ushort, unsigned short, __VA_ARGS__) \
    X(int, int, __VA_ARGS__)               \
    X(uint, unsigned, __VA_ARGS__)         \
    X(ll, long long, __VA_ARGS__)          \
    X(ull, unsigned long long, __VA_ARGS__)
#define __KC_FROM(type)                                                        \
    __KC_METHOD __KC_ONE(type x) : __x(__kernelcast::narrow<__KC_FORMAT>(x)) { \
    }
#define __KC_FROM_AND_TO(name, type, ...)                                                \
    __KC_FROM(type)                                                                      \
    __KC_METHOD explicit operator type() const {                                         \
        return __kernelcast::to_integer<type>((float)*this, __kernelcast::towards_zero); \
    }

struct __KC_ONE {
    unsigned short __x;

    __KC_ONE() = default;
    __KC_METHOD constexpr __KC_ONE(__KC_RAW() raw) : __x(raw.x) {
    }
    __KC_METHOD operator __KC_RAW()() const {
        return {__x};
    }
    __KC_METHOD operator float() const {
        return __KC_FORMAT::decode(__x);
    }
    __KC_FROM(float)
    __KC_FROM(double)
    __KC_FROM_AND_TO(, long, )
    __KC_FROM_AND_TO(, unsigned long, )
    __KC_EACH_INTEGER(__KC_FROM_AND_TO, )

    /* For volatile values. Being templates, the first two leave the type trivial to copy. */
    template <int = 0> __KC_METHOD __KC_ONE(const volatile __KC_ONE &other) : __x(other.__x) {
    }
    template <int = 0> __KC_METHOD void operator=(__KC_ONE other) volatile {
        __x = other.__x;
    }
    __KC_METHOD operator float() const volatile {
        return __KC_FORMAT::decode(__x);
    }
};
#undef __KC_FROM
#undef __KC_FROM_AND_TO

struct __align__(4) __KC_TWO {
    __KC_ONE x, y;

    __KC_TWO() = default;
    __KC_METHOD constexpr __KC_TWO(__KC_ONE low, __KC_ONE high) : x(low), y(high) {
    }
    __KC_METHOD constexpr __KC_TWO(__KC_RAW(2) raw) : x(__KC_RAW(){raw.x}), y(__KC_RAW(){raw.y}) {
    }
    __KC_METHOD operator __KC_RAW(2)() const {
        return {x.__x, y.__x};
    }
};

/* A program's own definition, written for a GPU that lacked this one, takes its place. */
#define __KC_IS(result, name, parameters, ...)          \
    __KC_DEFAULT __KC_ANYWHERE result name parameters { \
        return __VA_ARGS__;                             \
    }

/* ---- Conversions ---- */

#define __KC_NARROW(name, type, mode) \
    __KC_IS(__KC_ONE, name, (type x), __KC_RAW(){__kernelcast::narrow<__KC_FORMAT>(x, mode)})
#define __KC_WIDEN(name, type, mode) \
    __KC_IS(type, name, (__KC_ONE x), __kernelcast::to_integer<type>((float)x, mode))
#define __KC_INTEGER(name, type, suffix, mode)                 \
    __KC_NARROW(__KC_NAME(__##name##2, _##suffix), type, mode) \
    __KC_WIDEN(__KC_NAME(__, 2##name##_##suffix), type, mode)
#define __KC_ROUNDED(suffix, mode, ...)                      \
    __KC_NARROW(__KC_NAME(__float2, _##suffix), float, mode) \
    __KC_EACH_INTEGER(__KC_INTEGER, suffix, mode)
// clang-format off
__KC_EACH_ROUNDING(__KC_ROUNDED, )
__KC_WIDEN(__KC_NAME(__, 2char_rz), signed char, __kernelcast::towards_zero)
__KC_WIDEN(__KC_NAME(__, 2uchar_rz), unsigned char, __kernelcast::towards_zero)
__KC_IS(__KC_ONE, __KC_NAME(__float2, ), (float x), x)
__KC_IS(__KC_ONE, __KC_NAME(__double2, ), (double x), x)
__KC_IS(float, __KC_NAME(__, 2float), (__KC_ONE x), x)

__KC_IS(short, __KC_NAME(__, _as_short), (__KC_ONE x), (short)x.__x)
__KC_IS(unsigned short, __KC_NAME(__, _as_ushort), (__KC_ONE x), x.__x)
__KC_IS(__KC_ONE, __KC_NAME(__short_as_, ), (short x), __KC_RAW(){(unsigned short)x})
__KC_IS(__KC_ONE, __KC_NAME(__ushort_as_, ), (unsigned short x), __KC_RAW(){x})

#define __KC_PAIR(name, parameters, low, high) __KC_IS(__KC_TWO, name, parameters, __KC_TWO(low, high))
#define __KC_AFTER(start) __KC_NAME(start, 2)
__KC_PAIR(__KC_NAME(make_, 2), (__KC_ONE x, __KC_ONE y), x, y)
__KC_PAIR(__KC_NAME(__halves2, 2), (__KC_ONE x, __KC_ONE y), x, y)
__KC_PAIR(__KC_AFTER(__KC_NAME(__, 2)), (__KC_ONE x), x, x)
__KC_PAIR(__KC_NAME(__float2, 2_rn), (float x), x, x)
__KC_PAIR(__KC_NAME(__floats2, 2_rn), (float x, float y), x, y)
__KC_PAIR(__KC_NAME(__float22, 2_rn), (float2 a), a.x, a.y)
__KC_PAIR(__KC_NAME(__low2, 2), (__KC_TWO a), a.x, a.x)
__KC_PAIR(__KC_NAME(__high2, 2), (__KC_TWO a), a.y, a.y)
__KC_PAIR(__KC_NAME(__lows2, 2), (__KC_TWO a, __KC_TWO b), a.x, b.x)
__KC_PAIR(__KC_NAME(__highs2, 2), (__KC_TWO a, __KC_TWO b), a.y, b.y)
__KC_PAIR(__lowhigh2highlow, (__KC_TWO a), a.y, a.x)
__KC_IS(float2, __KC_NAME(__, 22float2), (__KC_TWO a), {a.x, a.y})
__KC_IS(__KC_ONE, __KC_NAME(__low2, ), (__KC_TWO a), a.x)
__KC_IS(__KC_ONE, __KC_NAME(__high2, ), (__KC_TWO a), a.y)
__KC_IS(float, __low2float, (__KC_TWO a), a.x)
__KC_IS(float, __high2float, (__KC_TWO a), a.y)
#undef __KC_NARROW
#undef __KC_WIDEN
#undef __KC_INTEGER
#undef __KC_ROUNDED
#undef __KC_AFTER
#undef __KC_EACH_INTEGER

/* ---- Arithmetic ---- */

/* Each defines a function of single values, and one of pairs that has a 2 before its suffix. */
#define __KC_UNARY(name, ...)                                 \
    __KC_IS(__KC_ONE, name, (__KC_ONE x), __VA_ARGS__)        \
    __KC_PAIR(name##2, (__KC_TWO a), name(a.x), name(a.y))
#define __KC_BINARY(name, suffix, ...)                                     \
    __KC_IS(__KC_ONE, name##suffix, (__KC_ONE x, __KC_ONE y), __VA_ARGS__) \
    __KC_PAIR(name##2##suffix, (__KC_TWO a, __KC_TWO b), name##suffix(a.x, b.x), name##suffix(a.y, b.y))
#define __KC_TERNARY(name, suffix, ...)                                                \
    __KC_IS(__KC_ONE, name##suffix, (__KC_ONE x, __KC_ONE y, __KC_ONE z), __VA_ARGS__) \
    __KC_PAIR(name##2##suffix, (__KC_TWO a, __KC_TWO b, __KC_TWO c),                   \
              name##suffix(a.x, b.x, c.x), name##suffix(a.y, b.y, c.y))
#define __KC_OPERATOR(type, sign, name)                                                 \
    __KC_IS(type, operator sign, (const type &x, const type &y), name(x, y))            \
    __KC_IS(type &, operator sign##=, (type &x, const type &y), x = name(x, y))
#define __KC_ARITHMETIC(name, sign)                                \
    __KC_BINARY(name, , (float)x sign (float)y)                    \
    __KC_BINARY(name, _rn, name(x, y))                             \
    __KC_BINARY(name, _sat, __kernelcast::saturate(name(x, y)))    \
    __KC_OPERATOR(__KC_ONE, sign, name) __KC_OPERATOR(__KC_TWO, sign, name##2)

namespace __kernelcast {
__KC_IS(__KC_ONE, saturate, (__KC_ONE x), (float)x > 0 ? ((float)x < 1 ? (float)x : 1) : 0)
__KC_IS(__KC_ONE, rectify, (__KC_ONE x), (float)x < 0 ? 0 : (float)x)
/* Orders numbers by value, with -0 before 0. */
__KC_IS(int, place, (__KC_ONE x), x.__x >> 15 ? 0x7fff - x.__x : x.__x)
}

__KC_ARITHMETIC(__hadd, +) __KC_ARITHMETIC(__hsub, -) __KC_ARITHMETIC(__hmul, *)
__KC_BINARY(__hdiv, , (float)x / (float)y)
__KC_IS(__KC_TWO, __h2div, (__KC_TWO a, __KC_TWO b), __hdiv2(a, b))
__KC_OPERATOR(__KC_ONE, /, __hdiv) __KC_OPERATOR(__KC_TWO, /, __h2div)
__KC_UNARY(__hneg, -(float)x)
__KC_UNARY(__habs, __builtin_fabsf(x))
__KC_TERNARY(__hfma, , __kernelcast::odd_sum((__KC_FORMAT::product)x * (__KC_FORMAT::product)y,
                                             (__KC_FORMAT::product)z))
__KC_TERNARY(__hfma, _sat, __kernelcast::saturate(__hfma(x, y, z)))
__KC_TERNARY(__hfma, _relu, __kernelcast::rectify(__hfma(x, y, z)))
__KC_PAIR(__hcmadd, (__KC_TWO a, __KC_TWO b, __KC_TWO c),
          __hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)))

#define __KC_STEP(type, sign, one)                                      \
    __KC_IS(type &, operator sign##sign, (type &x), x sign##= one)      \
    __KC_DEFAULT __KC_ANYWHERE type operator sign##sign(type &x, int) { \
        type old = x;                                                   \
        sign##sign x;                                                   \
        return old;                                                     \
    }
#define __KC_SIGNS(type, negate, one)                    \
    __KC_IS(type, operator+, (const type &x), x)         \
    __KC_IS(type, operator-, (const type &x), negate(x)) \
    __KC_STEP(type, +, one) __KC_STEP(type, -, one)
__KC_SIGNS(__KC_ONE, __hneg, __KC_ONE(1.f))
__KC_SIGNS(__KC_TWO, __hneg2, __KC_TWO(1.f, 1.f))

/* ---- Comparisons ---- */

#define __KC_TEST(name, ...)                                                                     \
    __KC_IS(bool, __h##name, (__KC_ONE x, __KC_ONE y), __VA_ARGS__)                              \
    __KC_PAIR(__h##name##2, (__KC_TWO a, __KC_TWO b),                                            \
              (float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y))                            \
    __KC_IS(bool, __hb##name##2, (__KC_TWO a, __KC_TWO b), __h##name(a.x, b.x) && __h##name(a.y, b.y)) \
    __KC_IS(unsigned, __h##name##2_mask, (__KC_TWO a, __KC_TWO b),                               \
            0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y))
/* The form that ends in u also holds for NaN. C++'s operator is one of the two. */
#define __KC_COMPARISON(name, sign, like_operator)                                           \
    __KC_TEST(name, (float)x sign (float)y && !__hisnan(x) && !__hisnan(y))                  \
    __KC_TEST(name##u, (float)x sign (float)y || __hisnan(x) || __hisnan(y))                 \
    __KC_IS(bool, operator sign, (const __KC_ONE &x, const __KC_ONE &y), __h##like_operator(x, y)) \
    __KC_IS(bool, operator sign, (const __KC_TWO &a, const __KC_TWO &b), __hb##like_operator##2(a, b))
#define __KC_EXTREME(name, sign)                                                                   \
    __KC_BINARY(name, , __hisnan(x) || (!__hisnan(y) && __kernelcast::place(y) sign __kernelcast::place(x)) ? y : x) \
    __KC_BINARY(name, _nan, __hisnan(x) || __hisnan(y) ? __hadd(x, y) : name(x, y))

__KC_IS(bool, __hisnan, (__KC_ONE x), (float)x != (float)x)
__KC_PAIR(__hisnan2, (__KC_TWO a), (float)__hisnan(a.x), (float)__hisnan(a.y))
__KC_IS(int, __hisinf, (__KC_ONE x), ((float)x == __builtin_inff()) - ((float)x == -__builtin_inff()))
__KC_COMPARISON(eq, ==, eq) __KC_COMPARISON(lt, <, lt) __KC_COMPARISON(le, <=, le)
__KC_COMPARISON(ne, !=, neu) __KC_COMPARISON(gt, >, gt) __KC_COMPARISON(ge, >=, ge)
__KC_EXTREME(__hmin, <) __KC_EXTREME(__hmax, >)

/* ---- For the device alone ---- */

#ifdef __CUDA__
#define __KC_FUNCTION(name, value)                                                                 \
    __KC_DEFAULT __KC_DEVICE __KC_ONE h##name(__KC_ONE x) { return value; }                        \
    __KC_DEFAULT __KC_DEVICE __KC_TWO h2##name(__KC_TWO a) { return {h##name(a.x), h##name(a.y)}; }
#define __KC_AS_FLOAT(name) __KC_FUNCTION(name, __maths_##name((float)x))
__KC_AS_FLOAT(sqrt) __KC_AS_FLOAT(rsqrt) __KC_FUNCTION(rcp, 1 / (float)x)
__KC_AS_FLOAT(floor) __KC_AS_FLOAT(ceil) __KC_AS_FLOAT(trunc) __KC_AS_FLOAT(rint)
__KC_AS_FLOAT(exp) __KC_AS_FLOAT(exp2) __KC_AS_FLOAT(exp10)
__KC_AS_FLOAT(log) __KC_AS_FLOAT(log2) __KC_AS_FLOAT(log10)
__KC_AS_FLOAT(sin) __KC_AS_FLOAT(cos) __KC_AS_FLOAT(tanh)
#undef __KC_FUNCTION
#undef __KC_AS_FLOAT

__KC_DEFAULT __KC_DEVICE __KC_ONE atomicAdd(__KC_ONE *at, __KC_ONE value) {
    auto add = [=](unsigned short old) { return __hadd(__KC_RAW(){old}, value).__x; };
    return __KC_RAW(){__kernelcast::update(&at->__x, add)};
}

__KC_DEFAULT __KC_DEVICE __KC_TWO atomicAdd(__KC_TWO *at, __KC_TWO value) {
    return {atomicAdd(&at->x, value.x), atomicAdd(&at->y, value.y)};
}
#endif
// clang-format on

#undef __KC_IS
#undef __KC_PAIR
#undef __KC_UNARY
#undef __KC_BINARY
#undef __KC_TERNARY
#undef __KC_OPERATOR
#undef __KC_ARITHMETIC
#undef __KC_STEP
#undef __KC_SIGNS
#undef __KC_TEST
#undef __KC_COMPARISON
#undef __KC_EXTREME
#undef __KC_ONE
#undef __KC_TWO
#undef __KC_NAME
#undef __KC_RAW
#undef __KC_FORMAT
