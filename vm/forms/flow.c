/* Builds the graph of a body, its regions lowered to jumps like the rest, and runs the steps. */
#include "vm/forms/flow.h"

typedef struct open_region {
    uint32_t after;
    uint32_t repeat;    /* a loop's first node, or else 0 */
    uint32_t otherwise; /* where an `if` goes when false, until its `else`; or else 0 */
} open_region;

typedef struct cutter {
    flow *f;
    uint32_t current; /* the node that is being filled */
    uint32_t line;
    open_region *regions; /* with room for every instruction to open one */
    uint32_t level;
} cutter;

bool flow_add_node(flow *f, flow_node node, const vm_instruction *code, uint32_t count,
                   uint32_t *index) {
    node.first = f->code.count;
    node.end = node.first + count;
    for (uint32_t i = 0; i < count; i++) {
        if (!VECTOR_PUSH(&f->scratch, &f->code, code[i]))
            return false;
        VECTOR_LAST(&f->code).line = node.line;
    }
    *index = f->nodes.count;
    return VECTOR_PUSH(&f->scratch, &f->nodes, node);
}

bool flow_add_selector(flow *f, uint32_t *variable) {
    *variable = f->function->variables.count;
    return VECTOR_PUSH(&f->module->memory, &f->function->variables,
                       (vm_variable){.type = vm_scalar(KERNEL_U32)});
}

static bool add_empty(cutter *c, uint32_t *node) {
    return flow_add_node(c->f, (flow_node){0}, NULL, 0, node);
}

/* Ends the current node with these edges, and goes on to fill `following`. */
static void cut(cutter *c, uint32_t edges, uint32_t if_false, uint32_t if_true,
                uint32_t following) {
    flow_node *node = &c->f->nodes.at[c->current];
    *node =
        (flow_node){node->first, c->f->code.count, c->line, edges, {if_false, if_true}, 0, false};
    (void)VECTOR_PUSH(&c->f->scratch, &c->f->written, c->current);
    c->current = following;
    c->f->nodes.at[following].first = c->f->code.count;
}

static void place(cutter *c, uint32_t node) {
    cut(c, 1, node, 0, node);
}

/* What follows a branch is always a new node, so a node's two edges never have one target. */
static bool jump(cutter *c, bool conditional, uint32_t target) {
    uint32_t following;
    if (!add_empty(c, &following))
        return false;
    cut(c, conditional ? 2 : 1, conditional ? following : target, target, following);
    return true;
}

static bool leave_function(cutter *c) {
    uint32_t following;
    vm_instruction instruction = {.op = KERNEL_OP_RETURN, .line = c->line};
    if (!VECTOR_PUSH(&c->f->scratch, &c->f->code, instruction) || !add_empty(c, &following))
        return false;
    cut(c, 0, 0, 0, following);
    return true;
}

static bool lower_opening(cutter *c, kernel_op op) {
    open_region region = {0};
    uint32_t inside;
    if (!add_empty(c, &region.after) || !add_empty(c, &inside) ||
        (op == KERNEL_OP_IF && !add_empty(c, &region.otherwise)))
        return false;
    if (op == KERNEL_OP_IF)
        cut(c, 2, region.otherwise, inside, inside);
    else
        place(c, inside);
    region.repeat = op == KERNEL_OP_LOOP ? inside : 0;
    c->regions[c->level++] = region;
    return true;
}

static void lower_else(cutter *c, open_region *region) {
    cut(c, 1, region->after, 0, region->otherwise);
    region->otherwise = 0;
}

static void lower_end(cutter *c) {
    open_region region = c->regions[--c->level];
    if (region.otherwise)
        lower_else(c, &region);
    cut(c, 1, region.repeat ? region.repeat : region.after, 0, region.after);
}

static bool lower(cutter *c, vm_instruction instruction) {
    c->line = instruction.line;
    switch (instruction.op) {
    case KERNEL_OP_BLOCK:
    case KERNEL_OP_LOOP:
    case KERNEL_OP_IF: return lower_opening(c, instruction.op);
    case KERNEL_OP_ELSE: lower_else(c, &c->regions[c->level - 1]); return true;
    case KERNEL_OP_BREAK:
    case KERNEL_OP_BREAK_IF:
        return jump(c, instruction.op == KERNEL_OP_BREAK_IF,
                    c->regions[c->level - 1 - instruction.operand].after);
    case KERNEL_OP_END:
        if (!c->level)
            return leave_function(c);
        lower_end(c);
        return true;
    case KERNEL_OP_RETURN: return leave_function(c);
    default: return VECTOR_PUSH(&c->f->scratch, &c->f->code, instruction);
    }
}

/* Label n is node n + 1. */
static bool lower_mark(cutter *c, flow_mark mark) {
    c->line = mark.line;
    if (mark.kind != FLOW_LABEL)
        return jump(c, mark.kind == FLOW_JUMP_IF, mark.label + 1);
    place(c, mark.label + 1);
    return true;
}

bool flow_build(flow *f, const flow_mark *marks, uint32_t mark_count, uint32_t label_count) {
    cutter c = {f, .regions = ARENA_NEW(&f->scratch, open_region, f->function->code.count)};
    if (!c.regions)
        return false;
    for (uint32_t i = 0; i <= label_count; i++)
        if (!add_empty(&c, &(uint32_t){0}))
            return false;
    for (uint32_t i = 0, m = 0; i < f->function->code.count; i++) {
        for (; m < mark_count && marks[m].position == i; m++)
            if (!lower_mark(&c, marks[m]))
                return false;
        if (!lower(&c, f->function->code.at[i]))
            return false;
    }
    return !f->scratch.failed;
}

/* Each of these leaves the code as it was unless it is `done`. */
static bool write_in_order(flow *f, bool *done) {
    uint32_t count = f->function->code.count;
    if (!flow_keep_order(f, done))
        return false;
    f->function->code.count = 0;
    bool worked = !*done || flow_write(f);
    *done &= !f->too_deep;
    if (!*done)
        f->function->code.count = count;
    return worked;
}

static bool write_by_graph(flow *f, bool *done) {
    bool worked = flow_find_loops(f);
    f->function->code.count = 0;
    if (worked && !f->too_deep)
        worked = flow_order(f) && flow_write(f);
    if (worked && f->too_deep)
        worked = flow_order_flat(f) && flow_write_flat(f);
    *done = true;
    return worked;
}

bool flow_structure(kernel_module *module, vm_function *function, const flow_mark *marks,
                    uint32_t mark_count, uint32_t label_count, bool keep_order) {
    vm_instruction end = VECTOR_LAST(&function->code);
    end.generated = true;
    bool worked = true;
    for (bool done = false; worked && !done; keep_order = false) {
        flow f = {.module = module, .function = function};
        worked = flow_build(&f, marks, mark_count, label_count) &&
                 (keep_order ? write_in_order : write_by_graph)(&f, &done);
        arena_free(&f.scratch);
    }
    return worked && VECTOR_PUSH(&module->memory, &function->code, end);
}
