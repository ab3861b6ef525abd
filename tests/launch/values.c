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

/* The elements that a list has yet to fill. */
typedef struct space {
    kernel_type type;
    char *next, *end;
} space;

static bool append(space *room, const void *elements, size_t size) {
    if (size > (size_t)(room->end - room->next))
        return false;
    memcpy(room->next, elements, size);
    room->next += size;
    return true;
}

static bool append_repeats(space *room, char *word) {
    char *end;
    scalar value = parse_scalar(word, room->type, &end);
    int64_t repeats = *end == '*' ? strtoll(end + 1, &end, 10) : 1;
    for (; repeats > 0; repeats--)
        if (!append(room, &value, kernel_type_size(room->type)))
            return false;
    return !*end;
}

static bool append_count(space *room, const char *word) {
    char *end;
    int64_t first = strtoll(word, &end, 10);
    int64_t last = strtoll(end + strlen(".."), &end, 10);
    int64_t step = *end == '/' ? strtoll(end + 1, &end, 10) : 1;
    if (*end || step < 1 || (last - first) % step)
        return false;
    step = last < first ? -step : step;
    for (int64_t number = first; number != last + step; number += step) {
        scalar value = room->type == KERNEL_F32   ? (scalar){.f32 = (float)number}
                       : room->type == KERNEL_F64 ? (scalar){.f64 = (double)number}
                                                  : (scalar){.bits = (uint64_t)number};
        if (!append(room, &value, kernel_type_size(room->type)))
            return false;
    }
    return true;
}

bool values_parse(const char *list, kernel_type type, void *elements, int64_t length) {
    char *begin = elements, word[64];
    space room = {type, begin, begin + length * kernel_type_size(type)};
    for (int used; sscanf(list, "%63s%n", word, &used) == 1; list += used) {
        if (strcmp(word, "...") == 0) {
            size_t period = room.next - begin;
            while (period && append(&room, begin, period))
                continue;
        } else if (!(strstr(word, "..") ? append_count(&room, word)
                                        : append_repeats(&room, word))) {
            return false;
        }
    }
    return room.next == room.end;
}

static scalar load(kernel_type type, const void *element) {
    scalar value = {0};
    memcpy(&value, element, kernel_type_size(type));
    return value;
}

static int compare_bits(const void *a, const void *b, void *type) {
    uint64_t x = load(*(kernel_type *)type, a).bits, y = load(*(kernel_type *)type, b).bits;
    return (x > y) - (x < y);
}

void values_sort(kernel_type type, void *elements, int64_t length) {
    qsort_r(elements, length, kernel_type_size(type), compare_bits, &type);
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
