/* Stores that together fill a record, such as the parts of a complex number or a pixel. */
#ifndef FALLBACK_JIT_RECORDS_H
#define FALLBACK_JIT_RECORDS_H

#include "translator/ir.h"

enum { JIT_MOST_FIELDS = 8 };

/* Each of them may be put off until the last. */
typedef struct jit_record {
    int count;                              /* 3, or even */
    ir_value stores[JIT_MOST_FIELDS], last; /* the first are in the order of memory */
} jit_record;

/* By STORE: its record, or NULL. A failure shows in the context. */
const jit_record *const *jit_find_records(const ir_function *f);

#endif
