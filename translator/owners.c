/* Reads claims off the offsets of accesses, and follows those of stores through the code. */
#include "translator/owners.h"

#include "translator/build.h"

#include <string.h>

enum { DEEPEST_INDEX = 8, LARGEST_SCALE = 1 << 20, MOST_TERMS = 32 };

typedef ir_claim claim;

/* A sum of ids with constant factors. */
typedef struct affine {
    int64_t id[KERNEL_MAX_AXES], group[KERNEL_MAX_AXES], constant;
} affine;

static bool is_moderate(int64_t number) {
    return number >= -LARGEST_SCALE && number <= LARGEST_SCALE;
}

/* Adds `scale` times the value to the sum, unless it has no such form. */
static bool add_affine(const ir_function *f, ir_value v, int64_t scale, int depth, affine *sum) {
    const ir_instruction *at = ir_at(f, v);
    if (depth == DEEPEST_INDEX || !is_moderate(scale))
        return false;
    switch (at->op) {
    case IR_ID: sum->id[at->immediate] += scale; return true;
    case IR_GROUP: sum->group[at->immediate] += scale; return true;
    case IR_CONST:
        sum->constant += is_moderate((int64_t)at->immediate) ? scale * (int64_t)at->immediate : 0;
        return is_moderate((int64_t)at->immediate);
    case KERNEL_OP_ADD:
        return add_affine(f, ir_operand(f, v, 0), scale, depth + 1, sum) &&
               add_affine(f, ir_operand(f, v, 1), scale, depth + 1, sum);
    case KERNEL_OP_MUL: {
        const ir_instruction *factor = ir_at(f, ir_operand(f, v, 1));
        return factor->op == IR_CONST && is_moderate((int64_t)factor->immediate) &&
               add_affine(f, ir_operand(f, v, 0), scale * (int64_t)factor->immediate, depth + 1,
                          sum);
    }
    default: return false;
    }
}

static int64_t known_word(const ir_function *f, uint32_t word) {
    return ir_known_word(&f->context->assumptions, word);
}

static void claim_by_index(const ir_function *f, ir_value index, int dimension, claim *claims) {
    affine sum = {0};
    if (!add_affine(f, index, 1, 0, &sum))
        return;
    int axis = -1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        if ((sum.id[a] || sum.group[a]) && axis >= 0)
            return;
        axis = sum.id[a] || sum.group[a] ? a : axis;
    }
    if (axis < 0 || sum.id[axis] <= 0)
        return;
    int64_t width = sum.id[axis], group = known_word(f, VM_WORD_GROUP + axis);
    if (!(f->context->kernel->features & VM_COOPERATES) ||
        (group && sum.group[axis] == width * group))
        claims[axis] = (claim){dimension, width, sum.constant / width - (sum.constant % width < 0)};
}

static bool is_word(const ir_function *f, ir_value v, uint32_t word) {
    if (ir_is_const(f, v))
        return known_word(f, word) && ir_equals(f, v, (uint64_t)known_word(f, word));
    return ir_at(f, v)->op == IR_WORD && ir_at(f, v)->immediate == word;
}

/* A term of an offset counts only if it is an index into the whole of one of the array's own
 * dimensions. `stride` is 0 where folding has taken away a factor of 1. */
static void claim_by_term(const ir_function *f, const vm_variable *array, ir_value check,
                          ir_value stride, claim *claims) {
    const ir_instruction *at = ir_at(f, check);
    if (at->op != IR_CHECK || f->context->sites.at[at->immediate].fault != VM_FAULT_INDEX)
        return;
    for (int d = 0; d < array->type.rank; d++)
        if (is_word(f, ir_operand(f, check, 1), vm_extent_word(array, d)) &&
            (stride ? is_word(f, stride, vm_stride_word(array, d))
                    : known_word(f, vm_stride_word(array, d)) == 1))
            claim_by_index(f, ir_operand(f, check, 0), d, claims);
}

static void claim_by_offset(const ir_function *f, const vm_variable *array, ir_value offset,
                            claim *claims) {
    ir_value pending[MOST_TERMS + 2] = {offset};
    for (int count = 1, seen = 0; count && seen < MOST_TERMS; seen++) {
        ir_value v = pending[--count];
        if (ir_at(f, v)->op == KERNEL_OP_ADD) {
            pending[count++] = ir_operand(f, v, 0);
            pending[count++] = ir_operand(f, v, 1);
        } else if (ir_at(f, v)->op == KERNEL_OP_MUL) {
            claim_by_term(f, array, ir_operand(f, v, 0), ir_operand(f, v, 1), claims);
            claim_by_term(f, array, ir_operand(f, v, 1), ir_operand(f, v, 0), claims);
        } else {
            claim_by_term(f, array, v, 0, claims);
        }
    }
}

ir_claims ir_claims_of(const ir_function *f, ir_value access) {
    ir_claims claims = {0};
    claim_by_offset(f, ir_array(f, ir_operand(f, access, 0)), ir_operand(f, access, 1),
                    claims.along);
    return claims;
}

/* ---- Arrays that every item stores to ---- */

/* The bit of a store's array, if the store has the claims that `first` keeps for that array. */
static uint64_t filled_by(const ir_function *f, ir_value store, ir_claims *first, ir_fills *fills) {
    const vm_variable *array = ir_array(f, ir_operand(f, store, 0));
    size_t i = array ? (size_t)(array - f->context->kernel->variables.at) : IR_MOST_FILLED;
    if (i >= IR_MOST_FILLED || array->read || array->atomic || array->type.space != KERNEL_GLOBAL)
        return 0;
    ir_claims claims = ir_claims_of(f, store);
    if (!fills->axes[i]) {
        first[i] = claims;
        for (int a = 0; a < KERNEL_MAX_AXES; a++)
            fills->axes[i] |= (claims.along[a].width != 0) << a;
    }
    return (uint64_t)(fills->axes[i] && memcmp(&claims, &first[i], sizeof claims) == 0) << i;
}

ir_fills ir_find_fills(const ir_function *f) {
    ir_fills fills = {0};
    ir_claims first[IR_MOST_FILLED];
    /* By region, what has been stored to: on the way in, and on every way out. */
    struct passage {
        uint64_t in, out;
    } *of = ARENA_NEW(&f->context->memory, struct passage, f->code.count);
    uint64_t stored = 0;
    for (ir_value v = 1; of && f->context->assumptions.disjoint && v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (ir_opens_region(at->op))
            of[v] = (struct passage){stored, UINT64_MAX};
        else if (at->op == IR_BREAK || at->op == IR_BREAK_IF)
            of[at->immediate].out &= stored;
        else if (at->op == IR_ELSE || at->op == IR_END)
            stored = at->op == IR_ELSE ? of[at->immediate].in : of[at->immediate].out;
        else if (at->op == IR_STORE)
            stored |= filled_by(f, v, first, &fills);
    }
    for (int i = 0; i < IR_MOST_FILLED; i++)
        fills.axes[i] = stored >> i & 1 ? fills.axes[i] : 0;
    return fills;
}

bool ir_fills_whole(const ir_fills *fills, const vm_function *kernel, const uint64_t *words,
                    uint32_t parameter) {
    if (parameter >= IR_MOST_FILLED || !fills->axes[parameter])
        return false;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (words[VM_WORD_SIZE + a] != 1 && !(fills->axes[parameter] >> a & 1))
            return false;
    const vm_variable *array = &kernel->variables.at[parameter];
    uint64_t elements = 1;
    for (int d = 0; d < array->type.rank; d++)
        elements *= words[vm_extent_word(array, d)];
    return elements == vm_range_items(words);
}
