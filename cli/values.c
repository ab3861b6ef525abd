/* Parses sizes and scalars. The command never sets a locale, so a decimal point is always '.'. */
#include "cli/values.h"

#include "cli/npy.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int values_parse_sizes(const char *text, int64_t least, int capacity, int64_t *sizes) {
    for (int count = 0; count < capacity; count++) {
        char *end;
        errno = 0;
        sizes[count] = strtoll(text, &end, 10);
        if (end == text || errno || sizes[count] < least)
            return 0;
        if (tolower((unsigned char)*end) != 'x')
            return *end ? 0 : count + 1;
        text = end + 1;
    }
    return 0;
}

static cli_status checked(kernel_status status) {
    return status ? cli_library_error() : CLI_OK;
}

static cli_status reject(const kernel_parameter *parameter, const char *text, const char *wanted) {
    return CLI_MISUSE("%s=%s: '%s' has type %s, and takes %s", parameter->name, text,
                      parameter->name, kernel_type_name(parameter->type), wanted);
}

static cli_status bind_bool(kernel_instance *kernel, const kernel_parameter *parameter,
                            const char *text) {
    bool value = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (!value && strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0)
        return reject(parameter, text, "true or false");
    return checked(kernel_bind_int(kernel, parameter->name, value));
}

static cli_status bind_integer(kernel_instance *kernel, const kernel_parameter *parameter,
                               const char *text) {
    /* A leading zero does not mean octal, and strtoull would wrap a negative number. */
    int base = strpbrk(text, "xX") ? 16 : 10;
    bool negative = strchr(text, '-') != NULL;
    char *end;
    errno = 0;
    uint64_t bits = negative ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
    if (end == text || *end)
        return reject(parameter, text, "a whole number such as 42 or 0x2a");
    if (errno)
        return reject(parameter, text, "a number within its range");
    return checked(negative ? kernel_bind_int(kernel, parameter->name, (int64_t)bits)
                            : kernel_bind_uint(kernel, parameter->name, bits));
}

static cli_status bind_float(kernel_instance *kernel, const kernel_parameter *parameter,
                             const char *text) {
    char *end;
    errno = 0;
    /* Going through a double would round an f32 twice. */
    double value = parameter->type == KERNEL_F32 ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end)
        return reject(parameter, text, "a number such as 2.5 or 1e-3");
    if (errno && isinf(value))
        return reject(parameter, text, "a number within its range");
    return checked(kernel_bind_float(kernel, parameter->name, value));
}

static kernel_status bind_element(kernel_instance *kernel, const char *name,
                                  const npy_array *array) {
    union {
        uint64_t u64;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } element = {0};
    memcpy(&element, array->view.data, array->size);
    switch (array->view.type) {
    case KERNEL_BOOL: return kernel_bind_int(kernel, name, element.u64 != 0);
    case KERNEL_I8: return kernel_bind_int(kernel, name, element.i8);
    case KERNEL_I16: return kernel_bind_int(kernel, name, element.i16);
    case KERNEL_I32: return kernel_bind_int(kernel, name, element.i32);
    case KERNEL_I64: return kernel_bind_int(kernel, name, element.i64);
    case KERNEL_F32: return kernel_bind_float(kernel, name, element.f32);
    case KERNEL_F64: return kernel_bind_float(kernel, name, element.f64);
    default: return kernel_bind_uint(kernel, name, element.u64);
    }
}

static cli_status bind_file(kernel_instance *kernel, const char *name, const char *path) {
    npy_array array;
    cli_status status = npy_read(&array, path);
    if (!status && array.view.rank != 0)
        status = CLI_FAIL("%s has shape %s, but '%s' is a scalar: give a number or a 0-d array",
                          path, npy_shape_text(&array.view).text, name);
    if (!status && (array.view.type == KERNEL_F16 || array.view.type == KERNEL_BF16))
        status =
            CLI_FAIL("%s holds %s, which is for arrays only; convert it with astype('float32')",
                     path, npy_type_name(array.view.type));
    if (!status && bind_element(kernel, name, &array))
        status = CLI_FAIL("%s: %s", path, kernel_last_error()->message);
    free(array.view.data);
    return status;
}

bool values_is_file(const char *text) {
    const char *dot = strrchr(text, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

cli_status values_bind_scalar(kernel_instance *kernel, const kernel_parameter *parameter,
                              const char *text) {
    if (values_is_file(text))
        return bind_file(kernel, parameter->name, text);
    switch (parameter->type) {
    case KERNEL_BOOL: return bind_bool(kernel, parameter, text);
    case KERNEL_F32:
    case KERNEL_F64: return bind_float(kernel, parameter, text);
    default: return bind_integer(kernel, parameter, text);
    }
}
