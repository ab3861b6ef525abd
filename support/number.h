/* Floats as text, whatever the host's locale and floating-point mode. */
#ifndef SUPPORT_NUMBER_H
#define SUPPORT_NUMBER_H

#include "kernelcast.h"

/* Reads an f32 or f64 as strtod does. False if it is out of range, and so became 0 or inf. */
bool number_parse_float(kernel_type type, const char *text, char **end, uint64_t *bits);

typedef struct number_text {
    char text[48];
} number_text;

/* The fewest digits that read back as the f32 or f64 with these bits, laid out as Python does:
 * "2.0", "-0.0", "0.0001", "1e-05", "1.5e+16", "inf", "-inf", and "nan" for every NaN. */
number_text number_format_float(kernel_type type, uint64_t bits);

#endif
