/* Converts elements as a kernel's loads and stores do. */
#include "frontends/lua/elements.h"

#include <math.h>
#include <string.h>

typedef union element {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    float f32;
    double f64;
} element;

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

static bool is_float(kernel_type type) {
    return type >= KERNEL_F32;
}

static int64_t integer_of(kernel_type type, element e) {
    switch (type) {
    case KERNEL_I8: return e.i8;
    case KERNEL_I16: return e.i16;
    case KERNEL_I32: return e.i32;
    case KERNEL_U8: return e.u8;
    case KERNEL_U16: return e.u16;
    case KERNEL_U32: return e.u32;
    default: return e.i64;
    }
}

static double real_of(kernel_type type, element e) {
    switch (type) {
    case KERNEL_F32: return e.f32;
    case KERNEL_F64: return e.f64;
    default: return from_half(format_of(type), e.u16);
    }
}

void klua_push_element(lua_State *L, kernel_type type, const char *from) {
    element e = {.i64 = 0};
    memcpy(&e, from, kernel_type_size(type));
    if (type == KERNEL_BOOL)
        lua_pushboolean(L, e.u8);
    else if (is_float(type))
        lua_pushnumber(L, real_of(type, e));
    else
        lua_pushinteger(L, integer_of(type, e));
}

static const char *convert_to_integer(lua_State *L, int index, kernel_type type, bool exact,
                                      element *e) {
    int whole;
    lua_Integer value = lua_tointegerx(L, index, &whole);
    switch (kernel_type_size(type)) {
    case 1: e->u8 = (uint8_t)value; break;
    case 2: e->u16 = (uint16_t)value; break;
    case 4: e->u32 = (uint32_t)value; break;
    default: e->i64 = value; break;
    }
    if (!whole)
        return "has no integer representation";
    return exact && integer_of(type, *e) != value ? "is out of range" : NULL;
}

/* The narrower floats are asked for by name, and so are expected to round, but only once. */
static const char *convert_to_float(lua_State *L, int index, kernel_type type, bool exact,
                                    element *e) {
    double value = lua_tonumber(L, index);
    if (type == KERNEL_F64)
        e->f64 = value;
    else if (type == KERNEL_F32)
        e->f32 = lua_isinteger(L, index) ? (float)lua_tointeger(L, index) : (float)value;
    else
        e->u16 = to_half(format_of(type), value);
    bool rounded = exact && type == KERNEL_F64 && lua_isinteger(L, index) &&
                   (value >= 0x1p63 || (lua_Integer)value != lua_tointeger(L, index));
    return rounded ? "is an integer that a float cannot hold exactly" : NULL;
}

const char *klua_store_element(lua_State *L, int index, kernel_type type, char *to, bool exact) {
    element e = {.i64 = 0};
    const char *problem = NULL;
    if (lua_type(L, index) != (type == KERNEL_BOOL ? LUA_TBOOLEAN : LUA_TNUMBER))
        problem = type == KERNEL_BOOL ? "is not a boolean" : "is not a number";
    else if (type == KERNEL_BOOL)
        e.u8 = (uint8_t)lua_toboolean(L, index);
    else if (is_float(type))
        problem = convert_to_float(L, index, type, exact, &e);
    else
        problem = convert_to_integer(L, index, type, exact, &e);
    if (!problem)
        memcpy(to, &e, kernel_type_size(type));
    return problem;
}

void klua_check_element(lua_State *L, int index, kernel_type type, char *to) {
    const char *problem = klua_store_element(L, index, type, to, false);
    if (problem)
        klua_fail(L, "cannot store %s in an array of %s: it %s", luaL_tolstring(L, index, NULL),
                  kernel_type_name(type), problem);
}
