/* Stores to one array gather while nothing could tell that they were late, and make a record if
 * their elements are then adjacent. */
#include "fallback/jit/records.h"

#include "support/integer.h"

enum { DEEPEST_OFFSET = 6 };

static const uint64_t unrelated = UINT64_C(1) << 62;

/* Takes off a value's checks, and gives it less the constant that it adds to `sum`. */
static ir_value stripped(const ir_function *f, ir_value v, uint64_t *sum) {
    for (;; v = ir_operand(f, v, 0)) {
        unsigned op = ir_at(f, v)->op;
        if (op == KERNEL_OP_ADD && ir_is_const(f, ir_operand(f, v, 1)))
            *sum += ir_at(f, ir_operand(f, v, 1))->immediate;
        else if (op != IR_CHECK && op != IR_PROVEN)
            return v;
    }
}

/* a - b, if that is a constant. */
static uint64_t distance(const ir_function *f, ir_value a, ir_value b, int depth) {
    uint64_t ahead = 0, behind = 0;
    a = stripped(f, a, &ahead), b = stripped(f, b, &behind);
    unsigned op = ir_at(f, a)->op;
    if (a == b)
        return ahead - behind;
    if (op != ir_at(f, b)->op || (op != KERNEL_OP_ADD && op != KERNEL_OP_MUL) ||
        depth == DEEPEST_OFFSET)
        return unrelated;
    uint64_t first = distance(f, ir_operand(f, a, 0), ir_operand(f, b, 0), depth + 1);
    uint64_t second = distance(f, ir_operand(f, a, 1), ir_operand(f, b, 1), depth + 1);
    if (first == unrelated || second == unrelated)
        return unrelated;
    if (op == KERNEL_OP_ADD)
        return first + second + ahead - behind;
    return ir_is_const(f, ir_operand(f, a, 1)) && !second
               ? first * ir_at(f, ir_operand(f, a, 1))->immediate + ahead - behind
               : unrelated;
}

/* In elements. */
static int64_t place_after(const ir_function *f, ir_value store, ir_value other) {
    int64_t size = (int64_t)kernel_type_size(ir_type_of(f, ir_operand(f, store, 2)).element);
    int64_t bytes = (int64_t)distance(f, ir_operand(f, store, 1), ir_operand(f, other, 1), 0);
    return bytes % size || bytes / size <= -JIT_MOST_FIELDS || bytes / size >= JIT_MOST_FIELDS
               ? INT8_MAX
               : bytes / size;
}

/* Ends the gathering of an array's stores. */
static void close_record(const ir_function *f, jit_record *open, const jit_record **of) {
    jit_record sorted = {open->count, {0}, open->last};
    int64_t lowest = 0;
    for (int i = 0; i < open->count; i++)
        lowest = least(lowest, place_after(f, open->stores[i], open->stores[0]));
    bool adjacent = open->count == 3 || (open->count && open->count % 2 == 0);
    for (int i = 0; i < open->count && adjacent; i++) {
        int64_t place = place_after(f, open->stores[i], open->stores[0]) - lowest;
        adjacent = place < open->count && !sorted.stores[place];
        if (adjacent)
            sorted.stores[place] = open->stores[i];
    }
    jit_record *kept = adjacent ? ARENA_NEW(&f->context->memory, jit_record, 1) : NULL;
    for (int i = 0; kept && i < open->count; i++) {
        *kept = sorted;
        of[open->stores[i]] = kept;
    }
    open->count = 0;
}

const jit_record *const *jit_find_records(const ir_function *f) {
    arena *memory = &f->context->memory;
    uint32_t arrays = f->context->kernel->parameter_count;
    const jit_record **of = ARENA_NEW(memory, const jit_record *, f->code.count);
    jit_record *open = ARENA_NEW(memory, jit_record, arrays + 1); /* by array operand */
    for (ir_value v = 1; v < f->code.count && !memory->failed && f->context->assumptions.disjoint;
         v++) {
        const ir_instruction *at = ir_at(f, v);
        ir_class class = ir_class_of(at->op);
        bool named = (at->op == IR_LOAD || at->op == IR_STORE) && ir_array(f, ir_operand(f, v, 0));
        jit_record *own = named ? &open[ir_at(f, ir_operand(f, v, 0))->immediate] : NULL;
        if (own && (at->op == IR_LOAD || own->count == JIT_MOST_FIELDS ||
                    (own->count && place_after(f, v, own->stores[0]) == INT8_MAX)))
            close_record(f, own, of);
        if (own && at->op == IR_STORE)
            own->last = own->stores[own->count++] = v;
        bool ends_all =
            (!own && class != IR_CLASS_PURE && class != IR_CLASS_CHECK) || v + 1 == f->code.count;
        for (uint32_t i = 1; ends_all && i <= arrays; i++)
            close_record(f, &open[i], of);
    }
    return of;
}
