/* The C library converts the digits; this file settles the type and the range. */
#include "vm/forms/constant.h"

#include "support/number.h"
#include "vm/type.h"

#include <assert.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* ---- Fields of a type ---- */

static uint64_t sign_bit(kernel_type type) {
    return UINT64_C(1) << (8 * kernel_type_size(type) - 1);
}

static int fraction_width(kernel_type type) {
    switch (type) {
    case KERNEL_F16: return 10;
    case KERNEL_BF16: return 7;
    case KERNEL_F32: return FLT_MANT_DIG - 1;
    default: return DBL_MANT_DIG - 1;
    }
}

static uint64_t fraction_mask(kernel_type type) {
    return (UINT64_C(1) << fraction_width(type)) - 1;
}

static uint64_t infinity_bits(kernel_type type) {
    return (sign_bit(type) - 1) & ~fraction_mask(type);
}

static uint64_t quiet_bit(kernel_type type) {
    return fraction_mask(type) / 2 + 1;
}

static uint64_t largest_magnitude(kernel_type type, bool negative) {
    if (vm_is_signed(type))
        return sign_bit(type) - !negative;
    return negative ? 0 : vm_wrap(type, UINT64_MAX);
}

bool forms_holds(kernel_type type, bool negative, uint64_t magnitude) {
    return magnitude <= largest_magnitude(type, negative);
}

/* ---- Magnitudes of f16 and bf16, which the C library knows only as f64 ---- */

static int exponent_bias(kernel_type type) {
    return (int)(infinity_bits(type) >> fraction_width(type)) / 2;
}

/* Rounds to nearest, ties to even. A carry out of the fraction raises the exponent, as it should.
 */
static uint64_t narrow(kernel_type type, uint64_t wide) {
    int exponent =
        (int)(wide >> fraction_width(KERNEL_F64)) - exponent_bias(KERNEL_F64) + exponent_bias(type);
    int cut = fraction_width(KERNEL_F64) - fraction_width(type) + MAX(1 - exponent, 0);
    assert(cut > 0);
    if (cut > DBL_MANT_DIG)
        return 0;
    uint64_t digits = (wide & fraction_mask(KERNEL_F64)) + fraction_mask(KERNEL_F64) + 1;
    digits = (digits + (UINT64_C(1) << (cut - 1)) - 1 + (digits >> cut & 1)) >> cut;
    return MIN(digits + ((uint64_t)MAX(exponent - 1, 0) << fraction_width(type)),
               infinity_bits(type));
}

static uint64_t widen(kernel_type type, uint64_t bits) {
    if (bits >= infinity_bits(type))
        return infinity_bits(KERNEL_F64) | (bits > infinity_bits(type) ? quiet_bit(KERNEL_F64) : 0);
    int exponent = (int)(bits >> fraction_width(type));
    uint64_t digits = (bits & fraction_mask(type)) + (exponent ? fraction_mask(type) + 1 : 0);
    int scale = MAX(exponent, 1) - exponent_bias(type) - fraction_width(type);
    return vm_float_bits(KERNEL_F64, ldexp((double)digits, scale));
}

/* ---- Reading ---- */

/* A number in its parts. Its digits run from `start` to `end`, where any suffix begins. */
typedef struct number {
    forms_span word;
    const char *start, *end;
    bool negative, hexadecimal, suffixed;
    kernel_type type;
} number;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool has_any(const char *start, const char *end, const char *characters) {
    while (start < end && !strchr(characters, *start))
        start++;
    return start < end;
}

static number split_number(forms_span word) {
    number n = {word, word.text, word.text + word.length, .negative = *word.text == '-'};
    n.start += *n.start == '-' || *n.start == '+';
    n.hexadecimal = n.start[0] == '0' && (n.start[1] | 0x20) == 'x';
    /* In 0x1f32 every character is a digit: a hexadecimal float needs its exponent. */
    bool may_be_float = !n.hexadecimal || has_any(n.start, n.end, "pP");
    /* Backwards, since bf16 ends as f16 does. */
    for (kernel_type type = may_be_float ? KERNEL_BF16 : KERNEL_U64; type >= KERNEL_I8; type--) {
        const char *suffix = kernel_type_name(type);
        size_t length = strlen(suffix);
        if ((size_t)(n.end - n.start) > length && memcmp(n.end - length, suffix, length) == 0) {
            n.end -= length;
            n.type = type;
            n.suffixed = true;
            return n;
        }
    }
    bool is_float = n.hexadecimal ? may_be_float : has_any(n.start, n.end, ".eEn");
    n.type = is_float ? KERNEL_F64 : KERNEL_I64;
    return n;
}

static bool is_special(const number *n, const char *name) {
    return forms_span_is((forms_span){n->start, (size_t)(n->end - n->start)}, name);
}

bool forms_is_constant(forms_span word) {
    if (is_digit(*word.text) || strchr("+-.", *word.text) || forms_span_is(word, "true") ||
        forms_span_is(word, "false"))
        return true;
    if (strncmp(word.text, "inf", 3) != 0 && strncmp(word.text, "nan", 3) != 0)
        return false;
    number n = split_number(word);
    return n.end == n.start + 3 || n.start[3] == '.';
}

static bool malformed(const forms_source *source, const number *n) {
    return forms_fail(source, n->word.text,
                      "'%.*s' is not a constant; constants look like -7, 0xffu32, 2.5 or 1e-3f32",
                      FORMS_SHOW(n->word));
}

static bool read_integer(const forms_source *source, const number *n, uint64_t *bits) {
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(n->start, &end, n->hexadecimal ? 16 : 10);
    if (!is_digit(*n->start) || end != n->end)
        return malformed(source, n);
    if (errno == ERANGE || !forms_holds(n->type, n->negative, magnitude))
        return forms_fail(
            source, n->word.text, "%.*s is out of range: %s holds %s%" PRIu64 " to %" PRIu64,
            FORMS_SHOW(n->word), kernel_type_name(n->type), vm_is_signed(n->type) ? "-" : "",
            largest_magnitude(n->type, true), largest_magnitude(n->type, false));
    *bits = vm_wrap(n->type, n->negative ? -magnitude : magnitude);
    return true;
}

static bool read_payload(const forms_source *source, const number *n, uint64_t *bits) {
    const char *digits = n->start + strlen("nan.");
    char *end;
    uint64_t fraction = strtoull(digits, &end, 10);
    *bits = infinity_bits(n->type) | fraction;
    return (is_digit(*digits) && end == n->end && fraction && fraction <= fraction_mask(n->type)) ||
           forms_fail(source, n->word.text, "the payload of an %s NaN is from 1 to %" PRIu64,
                      kernel_type_name(n->type), fraction_mask(n->type));
}

static bool read_magnitude(const forms_source *source, const number *n, uint64_t *bits) {
    if (is_special(n, "inf") || is_special(n, "nan")) {
        *bits = infinity_bits(n->type) | (*n->start == 'n' ? quiet_bit(n->type) : 0);
        return true;
    }
    if (strncmp(n->start, "nan.", strlen("nan.")) == 0)
        return read_payload(source, n, bits);
    char *end;
    bool is_half = !vm_is_float(n->type);
    bool in_range = number_parse_float(is_half ? KERNEL_F64 : n->type, n->start, &end, bits);
    if (!(is_digit(*n->start) || *n->start == '.') || end != n->end)
        return malformed(source, n);
    if (is_half && *bits) {
        *bits = narrow(n->type, *bits);
        in_range = *bits && *bits != infinity_bits(n->type);
    }
    return in_range ||
           forms_fail(source, n->word.text, "%.*s is out of range: as an %s it would be %s",
                      FORMS_SHOW(n->word), kernel_type_name(n->type), *bits ? "inf" : "0");
}

static bool read_number(const forms_source *source, const number *n, uint64_t *bits) {
    if (vm_is_integer(n->type))
        return read_integer(source, n, bits);
    if (!read_magnitude(source, n, bits))
        return false;
    *bits |= n->negative ? sign_bit(n->type) : 0;
    return true;
}

static bool read_bool(forms_span word, uint64_t *bits) {
    *bits = forms_span_is(word, "true");
    return *bits || forms_span_is(word, "false");
}

bool forms_read_constant(const forms_source *source, forms_span word, forms_constant *constant) {
    constant->type = KERNEL_BOOL;
    if (read_bool(word, &constant->bits))
        return true;
    number n = split_number(word);
    constant->type = n.type;
    return vm_is_scalar(n.type) ? read_number(source, &n, &constant->bits) : malformed(source, &n);
}

bool forms_read_element(const forms_source *source, forms_span word, kernel_type type,
                        uint64_t *bits) {
    number n = split_number(word);
    if (read_bool(word, bits))
        n.type = KERNEL_BOOL;
    else if (!n.suffixed && type != KERNEL_BOOL && (n.type == KERNEL_I64 || !vm_is_integer(type)))
        n.type = type;
    if (n.type != type)
        return forms_fail(source, word.text, "%.*s is %s, but the array's elements are %s",
                          FORMS_SHOW(word), kernel_type_name(n.type), kernel_type_name(type));
    return type == KERNEL_BOOL || read_number(source, &n, bits);
}

/* ---- Writing ---- */

static void spell_magnitude(char *text, size_t size, kernel_type type, uint64_t bits) {
    uint64_t fraction = bits & fraction_mask(type);
    if (bits <= infinity_bits(type) || fraction == quiet_bit(type))
        snprintf(text, size, "%.32s",
                 vm_is_float(type) ? number_format_float(type, bits).text
                                   : number_format_float(KERNEL_F64, widen(type, bits)).text);
    else
        snprintf(text, size, "nan.%" PRIu64, fraction);
}

forms_spelling forms_spell_element(forms_constant element) {
    forms_spelling spelling = {"-"};
    char *text = spelling.text;
    size_t size = sizeof spelling.text;
    kernel_type type = element.type;
    if (type == KERNEL_BOOL) {
        snprintf(text, size, "%s", element.bits ? "true" : "false");
    } else if (!vm_is_integer(type)) {
        bool negative = element.bits & sign_bit(type);
        spell_magnitude(text + negative, size - negative, type, element.bits & ~sign_bit(type));
    } else if (vm_is_signed(type)) {
        snprintf(text, size, "%" PRId64, vm_extend(type, element.bits));
    } else {
        snprintf(text, size, "%" PRIu64, element.bits);
    }
    return spelling;
}

forms_spelling forms_spell_constant(forms_constant constant) {
    forms_spelling spelling = forms_spell_element(constant);
    kernel_type type = constant.type;
    if (type != KERNEL_BOOL && type != KERNEL_I64 && type != KERNEL_F64)
        text_append(spelling.text, sizeof spelling.text, "%s", kernel_type_name(type));
    return spelling;
}
