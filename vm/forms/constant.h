/* Constants as text, the same under any locale and rounding mode. Every bit pattern has a spelling
 * that reads back exactly. */
#ifndef VM_FORMS_CONSTANT_H
#define VM_FORMS_CONSTANT_H

#include "vm/forms/source.h"

typedef struct forms_constant {
    kernel_type type;
    uint64_t bits;
} forms_constant;

/* Whether a word is meant as a constant, be it right or wrong. */
bool forms_is_constant(forms_span word);

/* Reads a word of the source, or gives false with the error set. */
bool forms_read_constant(const forms_source *source, forms_span word, forms_constant *constant);

/* The same for an element of a constant array, which needs no suffix and may be f16 or bf16. */
bool forms_read_element(const forms_source *source, forms_span word, kernel_type type,
                        uint64_t *bits);

/* Whether an integer type, or bool, holds the number with this sign and magnitude. */
bool forms_holds(kernel_type type, bool negative, uint64_t magnitude);

typedef struct forms_spelling {
    char text[48];
} forms_spelling;
forms_spelling forms_spell_constant(forms_constant constant);
forms_spelling forms_spell_element(forms_constant element);

#endif
