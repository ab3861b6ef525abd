/* The text of a module: its encoding, its characters, and errors that point into it. */
#ifndef VM_FORMS_SOURCE_H
#define VM_FORMS_SOURCE_H

#include "support/error.h"
#include "vm/forms/names.h"

typedef struct forms_source {
    const char *name;
    const char *text; /* terminated, with no byte-order mark, and with every line ending as \n */
} forms_source;

/* Makes a source from a file's bytes. False, with the error set, if they are not text. */
bool forms_source_open(forms_source *source, arena *memory, const char *data, size_t size,
                       const char *name);

/* Sets the error to "name:line:column: message", the line, and a caret under `at`. Gives false. */
bool forms_fail(const forms_source *source, const char *at, const char *format, ...) PRINTF_LIKE(3);

/* The arguments for "%.*s" that show a span, or the start of a long one. */
#define FORMS_SHOW(span) forms_shown_length(span), (span).text
int forms_shown_length(forms_span span);

typedef struct forms_character {
    bool valid; /* if not, this is one byte that is not UTF-8 */
    uint32_t code;
    int bytes;
    int width; /* on a terminal; negative if it does not print */
} forms_character;

/* The first character of a terminated string. */
forms_character forms_decode(const char *text);

#endif
