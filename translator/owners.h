/* Which work-item an element belongs to, as far as the indices of an access tell. */
#ifndef TRANSLATOR_OWNERS_H
#define TRANSLATOR_OWNERS_H

#include "translator/ir.h"

/* Along an axis, the item with global id i keeps to the indices from (i + shift) * width up to the
 * next item's, in one dimension. A width of 0 claims nothing. */
typedef struct ir_claim {
    int64_t dimension, width, shift;
} ir_claim;

typedef struct ir_claims {
    ir_claim along[KERNEL_MAX_AXES];
} ir_claims;

/* For a load, store or atomic whose array is known. */
ir_claims ir_claims_of(const ir_function *f, ir_value access);

enum { IR_MOST_FILLED = 64 };

/* By parameter, for an array that nothing reads and that every item stores to: the set of axes
 * along which those stores tell items apart. For any other, 0. */
typedef struct ir_fills {
    uint8_t axes[IR_MOST_FILLED];
} ir_fills;

/* For a function that has not been cut into phases. */
ir_fills ir_find_fills(const ir_function *f);

/* Whether a pass that ends without a trap has stored to every element. It has, if no two items
 * share an element and there are as many of the one as of the other. */
bool ir_fills_whole(const ir_fills *fills, const vm_function *kernel, const uint64_t *words,
                    uint32_t parameter);

#endif
