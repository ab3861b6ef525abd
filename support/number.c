/* Floats to and from text, by the C library in its default locale and floating-point mode. */
#include "support/number.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct host_state {
    fenv_t environment;
    locale_t locale;
} host_state;

/* The "C" locale is static, and so always there. */
static host_state enter_defaults(void) {
    host_state host;
    fegetenv(&host.environment);
    fesetenv(FE_DFL_ENV);
    host.locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    return host;
}

static void restore_host(const host_state *host) {
    freelocale(uselocale(host->locale));
    fesetenv(&host->environment);
}

/* Volatile, so that an f32 is widened or narrowed only while denormals count. */
typedef volatile union float_bits {
    uint64_t bits;
    float f32;
    double f64;
} float_bits;

/* ---- Reading ---- */

/* An f32 is rounded once, from the digits; widening it and narrowing it again is exact. */
static double convert(kernel_type type, const char *text, char **end) {
    return type == KERNEL_F32 ? strtof(text, end) : strtod(text, end);
}

bool number_parse_float(kernel_type type, const char *text, char **end, uint64_t *bits) {
    host_state host = enter_defaults();
    errno = 0;
    double value = convert(type, text, end);
    volatile bool lost = errno == ERANGE && (value == 0 || isinf(value));
    float_bits result = {0};
    if (type == KERNEL_F32)
        result.f32 = (float)value;
    else
        result.f64 = value;
    restore_host(&host);
    *bits = result.bits;
    return !lost;
}

/* ---- Writing ---- */

/* digits * 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static decimal round_to_digits(double magnitude, int count) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    decimal number = {0};
    const char *c = text;
    for (; *c != 'e'; c++)
        if (*c >= '0' && *c <= '9')
            number.digits = 10 * number.digits + (uint64_t)(*c - '0');
    number.exponent = (int)strtol(c + 1, NULL, 10) - (count - 1);
    return number;
}

static double read_back(kernel_type type, decimal number) {
    char text[64];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return convert(type, text, NULL);
}

static decimal shortest(kernel_type type, double magnitude) {
    for (int count = 1;; count++) {
        decimal number = round_to_digits(magnitude, count);
        double value = read_back(type, number);
        if (value < magnitude) {
            /* Above a power of two the floats are further apart, so the further decimal may do. */
            number.digits++;
            value = read_back(type, number);
        }
        if (value == magnitude)
            return number;
    }
}

static void lay_out(char *text, size_t size, const char *sign, decimal number) {
    static const char zeros[] = "000000000000000";
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number.digits);
    int whole = count + number.exponent; /* digits before the point */
    if (whole < -3 || whole > 16)
        snprintf(text, size, "%s%c%s%.16se%+03d", sign, digits[0], count > 1 ? "." : "", digits + 1,
                 whole - 1);
    else if (whole <= 0)
        snprintf(text, size, "%s0.%.*s%s", sign, -whole, zeros, digits);
    else if (whole >= count)
        snprintf(text, size, "%s%.16s%.*s.0", sign, digits, whole - count, zeros);
    else
        snprintf(text, size, "%s%.*s.%s", sign, whole, digits, digits + whole);
}

number_text number_format_float(kernel_type type, uint64_t bits) {
    host_state host = enter_defaults();
    float_bits given = {bits};
    double value = type == KERNEL_F32 ? given.f32 : given.f64;

    number_text result;
    const char *sign = signbit(value) ? "-" : "";
    if (isnan(value))
        snprintf(result.text, sizeof result.text, "nan");
    else if (isinf(value))
        snprintf(result.text, sizeof result.text, "%sinf", sign);
    else
        lay_out(result.text, sizeof result.text, sign, shortest(type, fabs(value)));
    restore_host(&host);
    return result;
}
