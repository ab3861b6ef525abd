/* Writes plain steps. Values pass through variables, so the stack holds only one step's operands.
 */
#include "vm/library.h"
#include "vm/tiles/writer.h"

enum { MOST_STEPS = 1 << 21 };

void tile_put(tile_writer *w, vm_step step) {
    step.line = w->line;
    tile_limit(w->g, w->function->steps.count == MOST_STEPS,
               "its tiles come to more than 2^21 instructions on scalars");
    if (!tile_failed(w->g) && !VECTOR_PUSH(w->memory, &w->function->steps, step))
        w->g->memory->failed = true;
}

void tile_put_op(tile_writer *w, kernel_op op, kernel_type type) {
    bool compares = op >= KERNEL_OP_EQ && op <= KERNEL_OP_GE;
    tile_put(w, (vm_step){op, compares ? KERNEL_BOOL : type, .type = vm_scalar(type)});
}

void tile_put_convert(tile_writer *w, kernel_type from, kernel_type to) {
    if (from != to)
        tile_put(w, (vm_step){KERNEL_OP_CONVERT, to, .type = vm_scalar(from)});
}

void tile_put_bits(tile_writer *w, kernel_type type, uint64_t bits) {
    tile_put(w, (vm_step){KERNEL_OP_CONST, type, .type = vm_scalar(type), .bits = bits});
}

void tile_put_int(tile_writer *w, int64_t value) {
    tile_put_bits(w, KERNEL_I64, (uint64_t)value);
}

void tile_put_with(tile_writer *w, kernel_op op, int64_t value) {
    tile_put_int(w, value);
    tile_put_op(w, op, KERNEL_I64);
}

/* How many bits, from that one, follow one another in their variable too. */
static int run_length(const tile_place *bits, int first) {
    const tile_bit *run = &bits->at[first];
    int length = 1;
    while (first + length < bits->count && run[length].width && run[length].slot == run->slot &&
           run[length].bit == run->bit + length)
        length++;
    return length;
}

void tile_put_number(tile_writer *w, tile_place bits) {
    int64_t fixed = 0;
    for (int i = 0; i < bits.count; i++)
        fixed |= bits.at[i].width ? 0 : (int64_t)bits.at[i].bit << i;
    tile_put_int(w, fixed);
    for (int i = 0, length; i < bits.count; i += length) {
        tile_bit low = bits.at[i];
        length = low.width ? run_length(&bits, i) : 1;
        if (!low.width)
            continue;
        tile_get(w, (tile_variable){low.slot, vm_scalar(KERNEL_I64)});
        if (low.bit)
            tile_put_with(w, KERNEL_OP_SHR, low.bit);
        if (low.bit + length < low.width)
            tile_put_with(w, KERNEL_OP_AND, tile_run(0, length));
        if (i)
            tile_put_with(w, KERNEL_OP_MUL, INT64_C(1) << i);
        tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
    }
}

void tile_put_extent(tile_writer *w, tile_variable array, int d) {
    tile_get(w, array);
    tile_put(w, (vm_step){KERNEL_OP_EXTENT, KERNEL_I64, .type = array.type, .index = (uint32_t)d});
}

static void put_library(tile_writer *w, kernel_op op, kernel_type type) {
    const vm_function *callee = vm_library_function(op, type);
    w->g->memory->failed |= !callee;
    tile_put(w, (vm_step){KERNEL_OP_CALL, .callee = callee});
}

void tile_put_loaded(tile_writer *w, kernel_type element) {
    if (vm_is_scalar(element))
        tile_put_convert(w, vm_stored_as(element), element);
    else
        put_library(w, element == KERNEL_F16 ? KERNEL_OP_FROM_F16 : KERNEL_OP_FROM_BF16,
                    KERNEL_U16);
}

void tile_put_stored(tile_writer *w, kernel_type element) {
    if (vm_is_scalar(element))
        tile_put_convert(w, element, vm_stored_as(element));
    else
        put_library(w, element == KERNEL_F16 ? KERNEL_OP_TO_F16 : KERNEL_OP_TO_BF16, KERNEL_F32);
}

/* ---- Variables ---- */

tile_variable tile_declare(tile_writer *w, vm_type type) {
    vm_function *f = w->function;
    type.shape = 0;
    vm_variable variable = {.name = "tile", .type = type, .slot = f->frame_slots};
    if (!VECTOR_PUSH(w->memory, &f->variables, variable))
        w->g->memory->failed = true;
    f->frame_slots += vm_slot_count(type);
    return (tile_variable){variable.slot, type};
}

void tile_get(tile_writer *w, tile_variable variable) {
    tile_put(w, (vm_step){KERNEL_OP_GET, .type = variable.type, .slot = variable.slot});
}

void tile_set(tile_writer *w, tile_variable variable) {
    tile_put(w, (vm_step){KERNEL_OP_SET, .type = variable.type, .slot = variable.slot});
}

tile_variable tile_keep(tile_writer *w, vm_type type) {
    tile_variable variable = tile_declare(w, type);
    tile_set(w, variable);
    return variable;
}

/* ---- Control ---- */

void tile_put_control(tile_writer *w, kernel_op op) {
    vm_function *f = w->function;
    if (tile_failed(w->g))
        return;
    if (op == KERNEL_OP_ELSE || op == KERNEL_OP_END) {
        f->steps.at[VECTOR_LAST(&w->regions).step].next = f->steps.count;
        VECTOR_LAST(&w->regions).step = f->steps.count;
        w->regions.count -= op == KERNEL_OP_END;
    } else {
        tile_region opened = {op == KERNEL_OP_LOOP, f->steps.count, .start = w->time};
        (void)VECTOR_PUSH(w->g->memory, &w->regions, opened);
        f->nesting = w->regions.count > f->nesting ? w->regions.count : f->nesting;
    }
    tile_put(w, (vm_step){.op = op});
}

tile_variable tile_open_loop(tile_writer *w, int bits) {
    tile_put_int(w, 0);
    tile_variable counter = tile_keep(w, vm_scalar(KERNEL_I64));
    tile_put_control(w, KERNEL_OP_LOOP);
    tile_get(w, counter);
    tile_put_with(w, KERNEL_OP_GE, INT64_C(1) << bits);
    tile_put(w, (vm_step){.op = KERNEL_OP_BREAK_IF});
    if (w->sweep && !w->sweep->loops && w->interior)
        tile_prefetch(w, counter, INT64_C(1) << bits);
    return counter;
}

void tile_close_loop(tile_writer *w, tile_variable counter) {
    tile_get(w, counter);
    tile_put_with(w, KERNEL_OP_ADD, 1);
    tile_set(w, counter);
    tile_put_control(w, KERNEL_OP_END);
    w->known.count = 0;
}

void tile_settle(tile_writer *w) {
    if (w->needs_barrier)
        tile_put(w, (vm_step){.op = KERNEL_OP_BARRIER});
    w->needs_barrier = false;
}

void tile_put_errand(tile_writer *w, const void *errand, size_t size) {
    void *copy = arena_array(w->memory, 1, size);
    w->g->memory->failed |= !copy;
    tile_put(w, (vm_step){KERNEL_OP_BARRIER, .errand = copy ? memcpy(copy, errand, size) : NULL});
}
