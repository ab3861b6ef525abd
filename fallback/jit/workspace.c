/* Places cells and private arrays in the workspace. */
#include "fallback/jit/workspace.h"

#include "support/integer.h"
#include "translator/ids.h"

typedef struct placer {
    ir_rewrite rewrite;
    size_t *starts; /* by cell */
    bool *read;     /* by cell */
} placer;

static size_t size_of_cell(const ir_context *context, uint32_t cell) {
    const ir_assumptions *assumed = &context->assumptions;
    bool known = true;
    for (int a = 0; known && a < KERNEL_MAX_AXES; a++)
        known = ir_is_known(assumed, VM_WORD_GROUP + a);
    size_t items = known ? (size_t)vm_group_items(assumed->words) : VM_MAX_GROUP;
    return whole_cache_lines(items * kernel_type_size(context->cells.at[cell]));
}

size_t jit_cell_bytes(const ir_context *context) {
    size_t bytes = 0;
    for (uint32_t cell = 0; cell < context->cells.count; cell++)
        bytes += size_of_cell(context, cell);
    return bytes;
}

static ir_value plus_items(ir_function *f, ir_value offset, ir_value item, kernel_type type) {
    ir_value size = ir_i64(f, (int64_t)kernel_type_size(type));
    return ir_binary(f, KERNEL_OP_ADD, offset, ir_binary(f, KERNEL_OP_MUL, item, size));
}

static ir_value cell_address(const placer *p, uint64_t cell) {
    ir_function *f = p->rewrite.to;
    ir_value cells =
        ir_emit(f, IR_WORD, ir_scalar(KERNEL_I64), jit_cells_word(f->context->kernel), 0, NULL);
    return ir_binary(f, KERNEL_OP_ADD, cells, ir_i64(f, (int64_t)p->starts[cell]));
}

/* A PEEK outside the group reads the last item instead. */
static ir_value peeked_item(ir_function *f, ir_value item) {
    ir_value last = ir_binary(f, KERNEL_OP_SUB, ir_group_items(f), ir_i64(f, 1));
    return ir_convert(f,
                      ir_binary(f, KERNEL_OP_MIN, ir_convert(f, item, KERNEL_U64),
                                ir_convert(f, last, KERNEL_U64)),
                      KERNEL_I64);
}

static void place_cell(placer *p, ir_value v) {
    ir_rewrite *r = &p->rewrite;
    ir_function *f = r->to;
    const ir_instruction *old = ir_at(r->from, v);
    kernel_type type = f->context->cells.at[old->immediate], stored = vm_stored_as(type);
    ir_value item = old->op == IR_PEEK ? peeked_item(f, ir_mapped(r, v, 0)) : ir_item(f);
    ir_value address = plus_items(f, cell_address(p, old->immediate), item, stored),
             none = ir_i64(f, 0);
    if (old->op == IR_PUT && !p->read[old->immediate])
        return;
    if (old->op == IR_PUT)
        IR_EMIT(f, IR_STORE, IR_VOID, KERNEL_PRIVATE, none, address,
                ir_convert(f, ir_mapped(r, v, 0), stored));
    else
        r->map[v] = ir_convert(
            f, IR_EMIT(f, IR_LOAD, ir_scalar(stored), KERNEL_PRIVATE, none, address), type);
}

/* The operands become the number of items and then each cell's address. */
static void place_collective(placer *p, ir_value v) {
    ir_rewrite *r = &p->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    r->scratch[0] = ir_group_items(r->to);
    for (uint32_t i = 0; i < old->count; i++)
        r->scratch[1 + i] = cell_address(p, ir_at(r->from, ir_operand(r->from, v, i))->immediate);
    r->map[v] = ir_emit(r->to, old->op, old->type, 0, 1 + old->count, r->scratch);
}

static void place_private(ir_rewrite *r, ir_value v) {
    ir_function *f = r->to;
    const ir_instruction *old = ir_at(r->from, v);
    ir_type i64 = ir_scalar(KERNEL_I64);
    bool grouped = f->context->kernel->features & VM_COOPERATES;
    ir_value crowd = grouped ? ir_group_items(f) : ir_emit(f, IR_CROWD, i64, 0, 0, NULL);
    ir_value seat = grouped ? ir_item(f) : ir_emit(f, IR_SEAT, i64, 0, 0, NULL);
    ir_value value = old->op == IR_STORE ? ir_mapped(r, v, 2) : 0;
    ir_value offset = plus_items(f, ir_binary(f, KERNEL_OP_MUL, ir_mapped(r, v, 1), crowd), seat,
                                 value ? ir_type_of(f, value).element : old->type.element);
    r->map[v] = ir_emit(f, old->op, old->type, KERNEL_PRIVATE, old->count,
                        (ir_value[]){ir_mapped(r, v, 0), offset, value});
}

static void place_atomic(ir_rewrite *r, ir_value v) {
    const ir_context *context = r->to->context;
    const vm_variable *array = ir_array(r->from, ir_operand(r->from, v, 0));
    ptrdiff_t number = array ? array - context->kernel->variables.at : IR_MOST_TALLIED;
    ir_atomic atomic = ir_atomic_at(r->from, v);
    atomic.alone = atomic.space == KERNEL_LOCAL ||
                   (number < IR_MOST_TALLIED && context->assumptions.tallied >> number & 1);
    ir_copy(r, v);
    if (r->map[v])
        r->to->code.at[r->map[v]].immediate = atomic.bits;
}

static void place(placer *p, ir_value v) {
    const ir_instruction *old = ir_at(p->rewrite.from, v);
    switch (old->op) {
    case IR_PUT:
    case IR_TAKE:
    case IR_PEEK: place_cell(p, v); break;
    case IR_GROUP_ANY:
    case IR_BALLOT:
    case IR_RANK: place_collective(p, v); break;
    case IR_LOAD:
    case IR_STORE:
        (old->immediate == KERNEL_PRIVATE ? place_private : ir_copy)(&p->rewrite, v);
        break;
    case IR_ATOMIC: place_atomic(&p->rewrite, v); break;

    default: ir_copy(&p->rewrite, v);
    }
}

static void find_read_cells(const ir_function *f, bool *read) {
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_TAKE || at->op == IR_PEEK)
            read[at->immediate] = true;
        if (at->op == IR_GROUP_ANY || at->op == IR_BALLOT || at->op == IR_RANK)
            read[ir_at(f, ir_operand(f, v, at->count - 1))->immediate] = true;
    }
}

void jit_use_workspace(const ir_function *from, ir_function *to) {
    ir_context *context = to->context;
    placer p = {.starts = ARENA_NEW(&context->memory, size_t, context->cells.count + 1),
                .read = ARENA_NEW(&context->memory, bool, context->cells.count + 1)};
    if (!ir_rewrite_begin(&p.rewrite, from, to))
        return;
    for (uint32_t cell = 0; cell < context->cells.count; cell++)
        p.starts[cell + 1] = p.starts[cell] + size_of_cell(context, cell);
    find_read_cells(from, p.read);
    for (ir_value v = 1; v < from->code.count; v++)
        place(&p, v);
}
