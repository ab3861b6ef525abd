/* Parses, compares and formats the values of a case file. Elements are little-endian. */
#include "tests/launch/values.h"

#include "tests/launch/fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNWRITTEN = 0xa5, GUARD_BYTES = 1024 };

typedef union scalar {
    uint64_t bits;
    float f32;
    double f64;
} scalar;

int values_parse_shape(const char *text, int64_t *numbers, int most) {
    for (int count = 0;; text++) {
        char *end;
        REQUIRE(count < most);
        numbers[count++] = strtoll(text, &end, 10);
        REQUIRE(end > text && (*end == 'x' || *end == '\0'));
        if (*end == '\0')
            return count;
        text = end;
    }
}

int64_t values_length(const kernel_view *array) {
    int64_t length = 1;
    for (int i = 0; i < array->rank; i++)
        length *= array->extent[i];
    return length;
}

static size_t size_of(const kernel_view *array) {
    return (size_t)values_length(array) * kernel_type_size(array->type);
}

kernel_view values_allocate(kernel_type type, const char *shape) {
    int64_t extent[KERNEL_MAX_RANK];
    int rank = values_parse_shape(shape, extent, KERNEL_MAX_RANK);
    kernel_view array = kernel_view_nd(type, NULL, rank, extent);
    size_t size = GUARD_BYTES + size_of(&array) + GUARD_BYTES;
    array.data = (char *)memset(zeroed(size, 1), UNWRITTEN, size) + GUARD_BYTES;
    return array;
}

void values_free(const kernel_view *array) {
    if (array->data)
        free((char *)array->data - GUARD_BYTES);
}

bool values_guards_intact(const kernel_view *array) {
    const uint8_t *begin = array->data, *end = begin + size_of(array);
    for (int i = 0; i < GUARD_BYTES; i++)
        if (begin[-1 - i] != UNWRITTEN || end[i] != UNWRITTEN)
            return false;
    return true;
}

static scalar parse_scalar(char *word, kernel_type type, char **end) {
    scalar value = {0};
    if (*word == '_') {
        memset(&value, UNWRITTEN, sizeof value);
        *end = word + 1;
    } else if (type == KERNEL_F32) {
        value.f32 = strtof(word, end);
    } else if (type == KERNEL_F64) {
        value.f64 = strtod(word, end);
    } else {
        value.bits = strtoull(word, end, 0);
    }
    return value;
}

bool values_parse(const char *list, kernel_type type, void *elements, int64_t length) {
    size_t size = kernel_type_size(type);
    int64_t count = 0;
    char word[64];
    for (int used; sscanf(list, "%63s%n", word, &used) == 1; list += used) {
        char *end;
        scalar value = parse_scalar(word, type, &end);
        int64_t repeats = *end == '*' ? strtoll(end + 1, &end, 10) : 1;
        if (*end || repeats > length - count)
            return false;
        for (; repeats > 0; repeats--)
            memcpy((char *)elements + size * count++, &value, size);
    }
    return count == length;
}

static scalar load(kernel_type type, const void *element) {
    scalar value = {0};
    memcpy(&value, element, kernel_type_size(type));
    return value;
}

static bool is_nan(kernel_type type, scalar value) {
    return (type == KERNEL_F32 && isnan(value.f32)) || (type == KERNEL_F64 && isnan(value.f64));
}

bool values_match(kernel_type type, const void *a, const void *b) {
    scalar x = load(type, a), y = load(type, b);
    return x.bits == y.bits || (is_nan(type, x) && is_nan(type, y));
}

void values_format(kernel_type type, const void *element, char *text, size_t size) {
    scalar value = load(type, element);
    if (type == KERNEL_F32 || type == KERNEL_F64)
        snprintf(text, size, "%.17g", type == KERNEL_F32 ? value.f32 : value.f64);
    else if (type == KERNEL_I64)
        snprintf(text, size, "%" PRId64, (int64_t)value.bits);
    else
        snprintf(text, size, "%#" PRIx64, value.bits);
}
