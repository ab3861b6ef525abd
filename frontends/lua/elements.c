/* Converts elements as a kernel's loads and stores do. */
#include "frontends/lua/elements.h"

#include <math.h>
#include <string.h>

/* A 16-bit float has a sign, and shares the rest between its exponent and its fraction. */
typedef struct half_format {
    int fraction_bits, bias, infinity;
} half_format;

enum { HALF_SIGN = 0x8000 };

static half_format format_of(kernel_type type) {
    return type == KERNEL_F16 ? (half_format){10, 15, 0x7c00} : (half_format){7, 127, 0x7f80};
}

static double from_half(half_format format, int bits) {
    int size = bits & ~HALF_SIGN, exponent = size >> format.fraction_bits;
    exponent += !exponent; /* denormals have the scale of the least normal numbers */
    int digits = size - ((exponent - 1) << format.fraction_bits);
    double value = size < format.infinity
                       ? ldexp(digits, exponent - format.bias - format.fraction_bits)
                       : (size == format.infinity ? INFINITY : NAN);
    return bits & HALF_SIGN ? -value : value;
}

/* Digits that round up to the next power of two carry into the exponent. */
static uint16_t to_half(half_format format, double value) {
    int size = format.infinity | (isnan(value) ? 1 << (format.fraction_bits - 1) : 0);
    double magnitude = fabs(value);
    if (magnitude < ldexp(2, format.bias)) {
        int exponent = ilogb(fmax(magnitude, ldexp(2, -format.bias)));
        int digits = (int)rint(ldexp(magnitude, format.fraction_bits - exponent));
        size = ((exponent + format.bias - 1) << format.fraction_bits) + digits;
    }
    return (uint16_t)(signbit(value) ? size | HALF_SIGN : size);
}

/* Each size is a constant, so that an element moves in one instruction. */
#define LOAD(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))
#define STORE(type, to, value) memcpy(to, &(type){(type)(value)}, sizeof(type))

void klua_push_element(lua_State *L, kernel_type type, const char *from) {
    switch (type) {
    case KERNEL_BOOL: lua_pushboolean(L, LOAD(uint8_t, from)); break;
    case KERNEL_I8: lua_pushinteger(L, LOAD(int8_t, from)); break;
    case KERNEL_I16: lua_pushinteger(L, LOAD(int16_t, from)); break;
    case KERNEL_I32: lua_pushinteger(L, LOAD(int32_t, from)); break;
    case KERNEL_U8: lua_pushinteger(L, LOAD(uint8_t, from)); break;
    case KERNEL_U16: lua_pushinteger(L, LOAD(uint16_t, from)); break;
    case KERNEL_U32: lua_pushinteger(L, LOAD(uint32_t, from)); break;
    case KERNEL_I64:
    case KERNEL_U64: lua_pushinteger(L, LOAD(int64_t, from)); break;
    case KERNEL_F32: lua_pushnumber(L, LOAD(float, from)); break;
    case KERNEL_F64: lua_pushnumber(L, LOAD(double, from)); break;
    default: lua_pushnumber(L, from_half(format_of(type), LOAD(uint16_t, from))); break;
    }
}

static bool fits(kernel_type type, lua_Integer value) {
    switch (type) {
    case KERNEL_I8: return value == (int8_t)value;
    case KERNEL_I16: return value == (int16_t)value;
    case KERNEL_I32: return value == (int32_t)value;
    case KERNEL_U8: return value == (uint8_t)value;
    case KERNEL_U16: return value == (uint16_t)value;
    case KERNEL_U32: return value == (uint32_t)value;
    default: return true;
    }
}

static const char *store_integer(lua_State *L, int index, kernel_type type, char *to, bool exact) {
    int whole;
    lua_Integer value = lua_tointegerx(L, index, &whole);
    if (!whole)
        return "has no integer representation";
    if (exact && !fits(type, value))
        return "is out of range";
    if (type == KERNEL_I8 || type == KERNEL_U8)
        STORE(uint8_t, to, value);
    else if (type == KERNEL_I16 || type == KERNEL_U16)
        STORE(uint16_t, to, value);
    else if (type == KERNEL_I32 || type == KERNEL_U32)
        STORE(uint32_t, to, value);
    else
        STORE(uint64_t, to, value);
    return NULL;
}

/* The narrower floats are asked for by name, and so are expected to round, but only once. */
static const char *store_float(lua_State *L, int index, kernel_type type, char *to, bool exact) {
    double value = lua_tonumber(L, index);
    bool may_be_rounded = fabs(value) >= 0x1p53 && lua_isinteger(L, index);
    if (may_be_rounded && exact && type == KERNEL_F64 &&
        (value >= 0x1p63 || (lua_Integer)value != lua_tointeger(L, index)))
        return "is an integer that a float cannot hold exactly";
    if (type == KERNEL_F64)
        STORE(double, to, value);
    else if (type == KERNEL_F32)
        STORE(float, to, may_be_rounded ? (float)lua_tointeger(L, index) : (float)value);
    else
        STORE(uint16_t, to, to_half(format_of(type), value));
    return NULL;
}

const char *klua_store_element(lua_State *L, int index, int lua_type, kernel_type type, char *to,
                               bool exact) {
    if (type == KERNEL_BOOL) {
        if (lua_type != LUA_TBOOLEAN)
            return "is not a boolean";
        STORE(uint8_t, to, lua_toboolean(L, index));
        return NULL;
    }
    if (lua_type != LUA_TNUMBER)
        return "is not a number";
    return type >= KERNEL_F32 ? store_float(L, index, type, to, exact)
                              : store_integer(L, index, type, to, exact);
}

void klua_check_element(lua_State *L, int index, kernel_type type, char *to) {
    const char *problem = klua_store_element(L, index, lua_type(L, index), type, to, false);
    if (problem)
        klua_fail(L, "cannot store %s in an array of %s: it %s", luaL_tolstring(L, index, NULL),
                  kernel_type_name(type), problem);
}
