/* Shortest float formatting on top of the C library. The locale can change only the decimal point,
 * so that is skipped in what printf writes and left out of what strtod reads. */
#include "support/number.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
    return type == KERNEL_F32 ? strtof(text, NULL) : strtod(text, NULL);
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
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    /* Volatile, so that an f32 is widened only now that denormals count. */
    volatile union {
        uint64_t bits;
        float f32;
        double f64;
    } given = {bits};
    double value = type == KERNEL_F32 ? given.f32 : given.f64;

    number_text result;
    const char *sign = signbit(value) ? "-" : "";
    if (isnan(value))
        snprintf(result.text, sizeof result.text, "nan");
    else if (isinf(value))
        snprintf(result.text, sizeof result.text, "%sinf", sign);
    else
        lay_out(result.text, sizeof result.text, sign, shortest(type, fabs(value)));
    fesetenv(&host);
    return result;
}
