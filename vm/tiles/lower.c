/* The pipeline from a kernel with tiles to one without, and what each kind of node becomes. */
#include "support/error.h"
#include "vm/interpreter/action.h"
#include "vm/tiles/writer.h"

enum {
    GPU_LOCAL_BYTES = 47 << 10, /* with room for what the back end adds */
    HOPPER_LOCAL_BYTES = 224 << 10,
    LEAST_SLAB_BUDGET = 4 << 10,
};

/* ---- Scalars ---- */

static void put_query(tile_writer *w, kernel_op op, uint32_t axis) {
    tile_put(w, (vm_step){op, KERNEL_I64, .index = axis});
}

/* The lowered kernel's range is the block's, times the group along axis 0. */
static void put_step(tile_writer *w, vm_step step) {
    if (step.op == KERNEL_OP_GLOBAL_SIZE) {
        put_query(w, KERNEL_OP_NUM_GROUPS, step.index);
    } else if (step.op == KERNEL_OP_GLOBAL_ID || step.op == KERNEL_OP_GLOBAL_OFFSET) {
        put_query(w, KERNEL_OP_GLOBAL_OFFSET, step.index);
        tile_put_with(w, KERNEL_OP_SHR, step.index ? 0 : w->group_bits);
    } else {
        tile_put(w, step);
    }
    if (step.op == KERNEL_OP_GLOBAL_ID) {
        put_query(w, KERNEL_OP_GROUP_ID, step.index);
        tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
    }
}

static void keep_results(tile_writer *w, tile_node *node) {
    if (node->sibling)
        keep_results(w, node->sibling);
    if (node->step.dropped)
        tile_put(w, (vm_step){KERNEL_OP_DROP, .type = node->type});
    else if (node->type.element)
        node->variable = tile_keep(w, node->type);
}

static void replay(tile_writer *w, tile_node *node) {
    for (uint32_t i = 0; i < node->count; i++)
        tile_get(w, tile_scalar(w, node->operands[i]));
    put_step(w, node->step);
    keep_results(w, node);
}

static bool must_happen_once(const vm_step *step) {
    return step->op == KERNEL_OP_STORE || step->op == KERNEL_OP_VSTORE ||
           step->op == KERNEL_OP_PRINT || vm_opcodes[step->op].kind == VM_KIND_ATOMIC ||
           (step->op == KERNEL_OP_CALL && step->callee->role == VM_HOST);
}

/* The first item does it, and tells the others the result. */
static void replay_once(tile_writer *w, tile_node *node) {
    uint32_t result =
        node->type.element && !node->step.dropped ? tile_new_buffer(w, node->type) : 0;
    for (tile_sweep s = tile_sweep_over(w, 0, NULL); tile_next_version(w, &s);) {
        replay(w, node);
        w->needs_barrier = true;
        if (result)
            tile_write(w, result, &s.place, node->variable);
    }
    if (result)
        node->variable = tile_read(w, result, &(tile_place){0});
}

static void write_scalar(tile_writer *w, tile_node *node) {
    kernel_op op = node->step.op;
    (must_happen_once(&node->step) ? replay_once : replay)(w, node);
    bool loads = op == KERNEL_OP_LOAD || op == KERNEL_OP_VLOAD;
    w->needs_barrier |= op == KERNEL_OP_FENCE || (loads && !node->operands[0]->constant);
}

/* ---- Tiles ---- */

static void write_tiled(tile_writer *w, tile_node *node) {
    tile_anchor(w, node);
    if (node->step.op == KERNEL_OP_TILE_LOAD)
        tile_look_ahead(w, node);
    if (node->step.op == KERNEL_OP_REDUCE) {
        node->buffer = tile_reduce(w, node);
    } else if (node->step.op == KERNEL_OP_SCAN) {
        node->buffer = tile_scan(w, node);
    } else if (node->step.op == KERNEL_OP_MMA) {
        node->buffer = tile_mma(w, node);
    } else if (tile_is_transposition(w->g, node)) {
        node->buffer = tile_transpose(w, node);
    } else if (!node->type.element || node->step.dropped) {
        tile_perform(w, node);
    } else if (!node->type.shape) {
        w->time++;
        w->known.count = 0;
        node->variable = tile_compute(w, node, &(tile_place){0});
    } else if (node->held || !tile_can_be_lazy(node)) {
        node->buffer = tile_hold(w, node);
    }
}

/* ---- Control ---- */

static bool is_tile_copy(const tile_copy *copy) {
    return copy->phi->live && copy->phi->type.shape;
}

static bool is_receiver(const tile_node *jump, const tile_node *value) {
    for (uint32_t i = 0; i < jump->copies.count; i++)
        if (jump->copies.at[i].phi == value)
            return true;
    return false;
}

/* The next values may be made from any of the phis, so all are computed before one is replaced. */
static void carry_tiles(tile_writer *w, const tile_node *repeat) {
    uint32_t *next = ARENA_NEW(w->g->memory, uint32_t, repeat->copies.count);
    const tile_copy *copies = repeat->copies.at;
    for (uint32_t i = 0; next && i < repeat->copies.count; i++)
        if (is_tile_copy(&copies[i]))
            next[i] = copies[i].value->buffer && !is_receiver(repeat, copies[i].value)
                          ? copies[i].value->buffer
                          : tile_hold(w, copies[i].value);
    for (uint32_t i = 0; next && i < repeat->copies.count; i++)
        if (next[i])
            tile_fill(w, copies[i].phi->buffer,
                      &(tile_node){TILE_PHI, .type = copies[i].phi->type, .buffer = next[i]});
    for (uint32_t i = 0; next && i < repeat->copies.count; i++)
        if (next[i])
            tile_note_carry(w, copies[i].phi->buffer, next[i]);
}

static void copy_tiles(tile_writer *w, const tile_node *jump) {
    for (uint32_t i = 0; i < jump->copies.count; i++) {
        const tile_copy *copy = &jump->copies.at[i];
        if (is_tile_copy(copy) && !copy->phi->buffer)
            copy->phi->buffer = tile_new_buffer(w, copy->phi->type);
        if (is_tile_copy(copy))
            tile_fill(w, copy->phi->buffer, copy->value);
    }
}

/* Tiles go first, since lazy ones may be made from the scalars. */
static void write_copies(tile_writer *w, const tile_node *jump) {
    (jump->kind == TILE_REPEAT ? carry_tiles : copy_tiles)(w, jump);
    const tile_copy *copies = jump->copies.at;
    tile_variable *values = ARENA_NEW(w->g->memory, tile_variable, jump->copies.count);
    for (uint32_t i = 0; values && i < jump->copies.count; i++) {
        if (copies[i].phi->live && !copies[i].phi->type.shape) {
            tile_get(w, tile_scalar(w, copies[i].value));
            values[i] = tile_keep(w, copies[i].phi->type);
        }
    }
    for (uint32_t i = 0; values && i < jump->copies.count; i++) {
        if (values[i].type.element) {
            tile_get(w, values[i]);
            tile_set(w, copies[i].phi->variable);
        }
    }
}

static void write_break(tile_writer *w, const tile_node *jump) {
    vm_step step = jump->step;
    bool branches = false;
    for (uint32_t i = 0; step.op == KERNEL_OP_BREAK_IF && i < jump->copies.count; i++)
        branches |= jump->copies.at[i].phi->live;
    if (branches) {
        tile_put_control(w, KERNEL_OP_IF);
        step = (vm_step){KERNEL_OP_BREAK, .index = step.index + 1};
    }
    write_copies(w, jump);
    for (uint32_t depth = 0; depth <= step.index && !tile_failed(w->g); depth++)
        w->regions.at[w->regions.count - 1 - depth].last_exit = w->time;
    tile_put(w, step);
    if (branches)
        tile_put_control(w, KERNEL_OP_END);
}

static void write_control(tile_writer *w, const tile_node *node) {
    kernel_op op = node->step.op;
    if (node->count)
        tile_get(w, tile_scalar(w, node->operands[0]));
    if (op == KERNEL_OP_END && VECTOR_LAST(&w->regions).loops) {
        tile_end_expectations(w);
        tile_note_loop_end(w);
    }
    if (op == KERNEL_OP_BREAK || op == KERNEL_OP_BREAK_IF)
        write_break(w, node);
    else
        tile_put_control(w, op);
}

/* ---- The kernel ---- */

static void write_node(tile_writer *w, tile_node *node) {
    w->line = node->step.line;
    switch (node->kind) {
    case TILE_SCALAR: write_scalar(w, node); break;
    case TILE_TILED: write_tiled(w, node); break;
    case TILE_CONTROL: write_control(w, node); break;
    case TILE_ENTRY:
    case TILE_REPEAT: write_copies(w, node); break;
    default: break;
    }
    tile_settle(w);
}

static void write_body(tile_writer *w) {
    const tile_graph *g = w->g;
    put_query(w, KERNEL_OP_LOCAL_ID, 0);
    w->item = tile_keep(w, vm_scalar(KERNEL_I64));
    w->buffers_made = w->expected.count = 0;
    for (uint32_t i = 0; i < g->nodes.count; i++) {
        tile_node *node = g->nodes.at[i];
        node->buffer = 0;
        if (node->kind == TILE_PHI && node->live && !node->type.shape)
            node->variable = tile_declare(w, node->type);
    }
    for (uint32_t i = 0; i < g->nodes.count && !tile_failed(g); i++)
        if (g->nodes.at[i]->live)
            write_node(w, g->nodes.at[i]);
    tile_put(w, (vm_step){.op = KERNEL_OP_RETURN});
}

/* Starts a function that has only the kernel's parameters. */
static void declare_function(tile_writer *w, arena *memory, vm_function *f) {
    const vm_function *kernel = w->g->kernel;
    unsigned gained = VM_USES_GROUPS | VM_COOPERATES | VM_USES_LOOPS;
    *f = (vm_function){.name = kernel->name,
                       .role = VM_KERNEL,
                       .fast_math = kernel->fast_math,
                       .line = kernel->line,
                       .parameter_count = kernel->parameter_count,
                       .index = kernel->index,
                       .parameter_slots = kernel->parameter_slots,
                       .frame_slots = kernel->parameter_slots,
                       .stack_slots = VM_MAX_PARAMETERS + 1,
                       .word_count = kernel->word_count,
                       .features = (kernel->features & ~(unsigned)VM_USES_TILES) | gained,
                       .block_items = 1U << w->group_bits};
    w->memory = memory;
    w->function = f;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        w->g->memory->failed |= !VECTOR_PUSH(memory, &f->variables, kernel->variables.at[i]);
}

/* Gives false if thinner slabs might make the kernel fit a GPU. */
static bool write_kernel(tile_graph *g, arena *memory, vm_function *lowered) {
    tile_writer w = {.g = g, .rehearsing = true, .group_bits = tile_choose_group(g)};
    declare_function(&w, g->memory, lowered);
    write_body(&w);
    declare_function(&w, memory, lowered);
    size_t room = g->target == TILE_FOR_WARPGROUPS ? HOPPER_LOCAL_BYTES : GPU_LOCAL_BYTES;
    if (tile_house_buffers(&w) > room && w.has_slabs && g->slab_budget > LEAST_SLAB_BUDGET)
        return false;
    w.rehearsing = false;
    write_body(&w);
    return true;
}

vm_function *tile_lower(arena *memory, const vm_function *kernel, tile_target target,
                        bool disjoint) {
    vm_function *lowered = ARENA_NEW(memory, vm_function, 1);
    /* Each leaves a GPU room for two groups, and the later ones are for two slabs at once. */
    static const size_t budgets[TILE_TARGETS] = {0, 20 << 10, 40 << 10, 96 << 10};
    size_t budget = budgets[target];
    bool written = false, failed = !lowered;
    const char *excess = NULL;
    for (; !written && !failed; budget /= 2) {
        arena scratch = {0};
        tile_graph g = {&scratch, kernel, target, disjoint, .slab_budget = budget};
        tile_trace(&g);
        if (!tile_failed(&g)) {
            tile_plan(&g);
            written = write_kernel(&g, memory, lowered);
        }
        failed = tile_failed(&g);
        excess = g.excess;
        arena_free(&scratch);
    }
    if (!failed && vm_decode(lowered, memory))
        return lowered;
    if (excess)
        error_set(KERNEL_ERROR_UNIT, "the kernel is too large for one with tiles: %s", excess);
    else
        error_out_of_memory();
    return NULL;
}
