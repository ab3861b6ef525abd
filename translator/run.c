/* Runs passes. Each works in an arena of its own, of which only its result is kept, so a pipeline
 * of dozens takes little more memory than its largest. */
#include "translator/passes.h"

enum { MOST_ROUNDS = 4 };

static void *copy_of(arena *memory, const void *elements, uint32_t count, size_t size) {
    void *copy = arena_array(memory, count, size);
    return copy && count ? memcpy(copy, elements, count * size) : copy;
}

#define MOVE_VECTOR(memory, vector)                                                       \
    ((vector)->at = copy_of(memory, (vector)->at, (vector)->count, sizeof *(vector)->at), \
     (vector)->capacity = (vector)->count)

/* Moves what a pass has made into the context's arena. */
static void keep(ir_function *result, const ir_context *before) {
    ir_context *context = result->context;
    MOVE_VECTOR(&context->memory, &result->code);
    MOVE_VECTOR(&context->memory, &result->operands);
    result->numbers = NULL;
    result->number_count = result->number_capacity = 0;
    if (context->sites.at != before->sites.at)
        MOVE_VECTOR(&context->memory, &context->sites);
    if (context->cells.at != before->cells.at)
        MOVE_VECTOR(&context->memory, &context->cells);
}

/* If it fails, the function stays as it was. */
static void run_unchecked(ir_function *f, ir_pass *pass) {
    ir_context *context = f->context, before = *context;
    if (ir_failed(context))
        return;
    context->memory = (arena){0};
    ir_function result;
    if (ir_begin(&result, context))
        pass(f, &result);
    arena scratch = context->memory;
    context->memory = before.memory;
    context->memory.failed = scratch.failed;
    if (!ir_failed(context))
        keep(&result, &before);
    arena_free(&scratch);
    if (ir_failed(context))
        context->sites = before.sites, context->cells = before.cells;
    else
        *f = result;
}

void ir_run(ir_function *f, ir_pass *pass) {
    run_unchecked(f, pass);
    if (!ir_failed(f->context))
        f->context->broken = ir_check(f, &(ir_value){0});
}

static void optimise(const ir_function *from, ir_function *to) {
    *to = *from;
    ir_run(to, ir_remove_dead);
    for (uint32_t round = 0, size = UINT32_MAX; round < MOST_ROUNDS && to->code.count < size;
         round++) {
        size = to->code.count;
        ir_run(to, ir_simplify);
        ir_run(to, ir_remove_dead);
    }
    ir_run(to, ir_hoist);
}

void ir_optimise(ir_function *f) {
    run_unchecked(f, optimise);
}
