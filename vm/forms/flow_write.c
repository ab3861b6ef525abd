/* Writes ordered nodes as regions and breaks. An edge to the next node needs nothing. Any other
 * breaks from a region that ends just before its target and starts no later than its source: the
 * loop that ends there, or else a block, whose start moves back until it nests. A block that starts
 * at the very branch that leaves it is written as an `if`. */
#include "vm/forms/flow.h"

#include <sys/param.h>

typedef struct region {
    kernel_op op;         /* block, loop, if or else; 0 if it is not needed */
    uint32_t start;       /* the position of its first node */
    uint32_t end;         /* the position after its last */
    uint32_t level;       /* among the open regions */
    struct region *inner; /* the next that starts at the same node */
} region;

/* All that happens at one position in the order. */
typedef struct place {
    region block, loop; /* those that end just before it */
    region *outermost;  /* of those that start at it */
    uint32_t incoming;
} place;

typedef struct writer {
    flow *f;
    uint32_t line;
    uint32_t *position; /* by node */
    place *places;      /* by position, and one more */
    region **open;
    uint32_t level;
} writer;

/* A failure shows in the module's arena. */
static void put(const writer *w, vm_instruction instruction) {
    (void)VECTOR_PUSH(&w->f->module->memory, &w->f->function->code, instruction);
}

static void put_op(const writer *w, kernel_op op, uint64_t operand) {
    put(w, (vm_instruction){.op = op, .line = w->line, .generated = true, .operand = operand});
}

static void put_code(const writer *w, const flow_node *node, uint32_t end) {
    for (uint32_t i = node->first; i < end; i++)
        put(w, w->f->code.at[i]);
}

/* ---- Planning the regions ---- */

static region *region_for_edge(const writer *w, uint32_t from, uint32_t to) {
    place *target = &w->places[to];
    return target->loop.op && target->loop.start <= from ? &target->loop : &target->block;
}

static void find_regions(writer *w) {
    const flow *f = w->f;
    for (uint32_t p = 0; p < f->order_count; p++)
        w->position[f->order[p]] = p;
    for (uint32_t l = 1; l < f->loops.count; l++) {
        uint32_t start = w->position[f->loops.at[l].header];
        uint32_t end = w->position[f->loops.at[l].latch] + 1;
        w->places[end].loop = (region){.op = KERNEL_OP_LOOP, .start = start, .end = end};
    }
    for (uint32_t p = 0; p < f->order_count; p++) {
        const flow_node *node = &f->nodes.at[f->order[p]];
        for (uint32_t e = 0; e < node->edges; e++) {
            uint32_t to = w->position[node->next[e]];
            region *needed = region_for_edge(w, p, to);
            w->places[to].incoming++;
            if (to != p + 1 && !needed->op)
                *needed = (region){.op = KERNEL_OP_BLOCK, .start = p, .end = to};
        }
    }
}

/* Going backwards, a region can start only once those inside it have. Gives the deepest nesting. */
static uint32_t nest_regions(writer *w) {
    uint32_t deepest = 0;
    for (uint32_t p = w->f->order_count; p-- > 0;) {
        place *after = &w->places[p + 1];
        if (after->block.op)
            w->open[w->level++] = &after->block;
        if (after->loop.op)
            w->open[w->level++] = &after->loop;
        deepest = MAX(deepest, w->level);
        while (w->level && w->open[w->level - 1]->start >= p) {
            region *starting = w->open[--w->level];
            starting->inner = w->places[p].outermost;
            w->places[p].outermost = starting;
        }
    }
    return deepest;
}

/* ---- Writing them ---- */

static void open_region(writer *w, region *opened) {
    opened->level = w->level;
    w->open[w->level++] = opened;
    put_op(w, opened->op, 0);
}

static void close_regions(writer *w, uint32_t p) {
    for (; w->level && w->open[w->level - 1]->end == p; w->level--)
        put_op(w, KERNEL_OP_END, 0);
    if (w->places[p].block.op == KERNEL_OP_ELSE)
        put_op(w, KERNEL_OP_ELSE, 0);
}

static void put_break(const writer *w, kernel_op op, uint32_t from, uint32_t to) {
    put_op(w, op, w->level - 1 - region_for_edge(w, from, to)->level);
}

/* The last node of an `if` arm falls to where the `else` arm ends. */
static void put_jump(const writer *w, uint32_t from, uint32_t to) {
    const place *following = &w->places[from + 1];
    bool ends_arm = following->block.op == KERNEL_OP_ELSE && w->open[w->level - 1]->end == to;
    if (to != from + 1 && !ends_arm)
        put_break(w, KERNEL_OP_BREAK, from, to);
}

/* Writes a node's code, so that it leaves true on the stack when it is to take the edge `edge`. */
static void put_condition(const writer *w, const flow_node *node, bool edge) {
    bool ends_in_not = node->end > node->first && w->f->code.at[node->end - 1].op == KERNEL_OP_NOT;
    put_code(w, node, node->end - (!edge && ends_in_not));
    if (!edge && !ends_in_not)
        put_op(w, KERNEL_OP_NOT, 0);
}

/* The region, among those that start at a branch, that becomes its `if`, or NULL. That is the
 * innermost, if it is the block that skips to the far side. If nothing else leads there and another
 * block lies right around, that one is the `if`, and the far side is its `else`. */
static region *choose_if(const writer *w, uint32_t p, uint32_t far) {
    region *outer = NULL, *innermost = w->places[p].outermost;
    for (; innermost && innermost->inner; innermost = innermost->inner)
        outer = innermost;
    if (innermost != &w->places[far].block)
        return NULL;
    if (outer && outer->op == KERNEL_OP_BLOCK && w->places[far].incoming == 1) {
        innermost->op = KERNEL_OP_ELSE;
        innermost = outer;
    }
    innermost->op = KERNEL_OP_IF;
    return innermost;
}

static void write_node(writer *w, uint32_t p) {
    const flow_node *node = &w->f->nodes.at[w->f->order[p]];
    uint32_t to[2] = {w->position[node->next[0]], w->position[node->next[1]]};
    bool near = node->edges == 2 && to[1] < to[0];
    region *test = node->edges == 2 && to[near] == p + 1 ? choose_if(w, p, to[!near]) : NULL;
    w->line = node->line;
    for (region *r = w->places[p].outermost; r != test; r = r->inner)
        open_region(w, r);
    if (test) {
        put_condition(w, node, near);
        open_region(w, test);
    } else if (node->edges == 2) {
        put_condition(w, node, !near);
        put_break(w, KERNEL_OP_BREAK_IF, p, to[!near]);
    } else {
        put_code(w, node, node->end);
    }
    if (node->edges)
        put_jump(w, p, to[near]);
    close_regions(w, p + 1);
}

bool flow_write(flow *f) {
    writer w = {.f = f,
                .position = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count),
                .places = ARENA_NEW(&f->scratch, place, f->order_count + 1),
                .open = ARENA_NEW(&f->scratch, region *, f->order_count + f->loops.count)};
    if (f->scratch.failed)
        return false;
    find_regions(&w);
    f->too_deep = nest_regions(&w) > VM_MAX_NESTING;
    for (uint32_t p = 0; p < f->order_count && !f->too_deep; p++)
        write_node(&w, p);
    return !f->module->memory.failed;
}

/* ---- The flat form ---- */

static void put_node_number(const writer *w, uint32_t node) {
    put(w, (vm_instruction){KERNEL_OP_CONST, KERNEL_U32, .line = w->line, .operand = node});
}

static void put_choice(const writer *w, uint32_t selector, uint32_t node) {
    put_node_number(w, node);
    put_op(w, KERNEL_OP_SET, selector);
}

static void write_guarded_node(writer *w, uint32_t index, uint32_t selector) {
    flow_node node = w->f->nodes.at[index];
    if (flow_is_latch(w->f, index)) {
        node.edges = 1;
        node.next[0] = w->f->loops.at[node.loop].header;
    }
    w->line = node.line;
    put_op(w, KERNEL_OP_GET, selector);
    put_node_number(w, index);
    put_op(w, KERNEL_OP_EQ, 0);
    put_op(w, KERNEL_OP_IF, 0);
    put_code(w, &node, node.end);
    if (node.edges == 2) {
        put_op(w, KERNEL_OP_IF, 0);
        put_choice(w, selector, node.next[1]);
        put_op(w, KERNEL_OP_ELSE, 0);
        put_choice(w, selector, node.next[0]);
        put_op(w, KERNEL_OP_END, 0);
    } else if (node.edges) {
        put_choice(w, selector, node.next[0]);
    }
    put_op(w, KERNEL_OP_END, 0);
}

/* The selector starts as zero, which is the entry. */
bool flow_write_flat(flow *f) {
    writer w = {.f = f, .line = f->nodes.at[0].line};
    uint32_t selector;
    if (!flow_add_selector(f, &selector))
        return false;
    put_op(&w, KERNEL_OP_LOOP, 0);
    for (uint32_t p = 0; p < f->order_count; p++)
        write_guarded_node(&w, f->order[p], selector);
    put_op(&w, KERNEL_OP_END, 0);
    return !f->module->memory.failed;
}
