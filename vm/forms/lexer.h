/* The tokens of the text form. A lexer is a plain value: a copy of it can look ahead. */
#ifndef VM_FORMS_LEXER_H
#define VM_FORMS_LEXER_H

#include "vm/forms/source.h"

typedef enum forms_token_kind {
    FORMS_END_OF_TEXT,
    FORMS_WORD, /* a keyword, an opcode, a name or a constant */
    FORMS_VARIABLE,
    FORMS_LABEL,
    FORMS_STRING,
    FORMS_PUNCTUATION,
} forms_token_kind;

typedef struct forms_token {
    forms_token_kind kind;
    forms_span written;
    forms_span value; /* without its $ or @, and without quotes and escapes */
    uint32_t line;
} forms_token;

typedef struct forms_lexer {
    forms_source source;
    arena *memory;
    forms_token token; /* the next one to be used */
} forms_lexer;

/* Each reads one token, or gives false with the error set. */
bool forms_lexer_start(forms_lexer *lexer, forms_source source, arena *memory);
bool forms_advance(forms_lexer *lexer);

/* The advice for one who writes % or `mod`. */
#define FORMS_REMAINDERS "'rem' (with the dividend's sign) or 'floor_mod' (with the divisor's)"

/* Whether a name reads back as one word. Any other must be written as a string. */
bool forms_is_word(const char *name);

#endif
