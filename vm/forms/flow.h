/* Turns a body with labels and jumps into regions and breaks, in four steps:
 *
 *   flow_build       cuts the code into a graph of straight-line nodes;
 *   flow_find_loops  gives every cycle one way in and one way round, which leaves no cycle;
 *   flow_order       lines the nodes up so that every edge goes forward and loops are unbroken;
 *   flow_write       gives each edge a region to break from, and writes the code.
 *
 * The translation is Ramsey's ("Beyond Relooper", 2022), except that regions come from the order of
 * the nodes and not from their dominator tree, which keeps long sequences flat. Nothing recurses.
 * A function here that gives false has run out of memory. */
#ifndef VM_FORMS_FLOW_H
#define VM_FORMS_FLOW_H

#include "vm/module.h"

typedef enum flow_mark_kind { FLOW_LABEL, FLOW_JUMP, FLOW_JUMP_IF } flow_mark_kind;

/* A label or a jump, which stands before the instruction at `position`. */
typedef struct flow_mark {
    flow_mark_kind kind;
    uint32_t position, label, line;
} flow_mark;

/* Rewrites a function's code, which has balanced regions and ends with its own `end`. The marks are
 * in order, and each label that is jumped to is placed once. New variables have no names yet.
 * The instructions that stand for the edges are marked as generated, and so is the last `end`. */
bool flow_structure(kernel_module *module, vm_function *function, const flow_mark *marks,
                    uint32_t mark_count, uint32_t label_count, bool keep_order);

/* ---- Shared by the steps ---- */

typedef struct flow_node {
    uint32_t first, end; /* its instructions, in flow.code */
    uint32_t line;       /* of the jump that ends it */
    uint32_t edges;      /* none after a return; with two, a condition picks next[1] if it holds */
    uint32_t next[2];
    uint32_t loop; /* the innermost that it is in */
    bool reached;
} flow_node;

/* Loop 0 is the whole function. In any other, the edges back to the header go instead to the latch,
 * an empty node without edges that stands for the loop's `end`. */
typedef struct flow_loop {
    uint32_t header, latch;
    uint32_t parent, depth;
} flow_loop;

typedef struct flow {
    arena scratch;
    kernel_module *module;
    vm_function *function;
    VECTOR(vm_instruction) code;
    VECTOR(flow_node) nodes;  /* node 0 is the entry, and nothing leads to it */
    VECTOR(uint32_t) written; /* the nodes in the order of their code */
    VECTOR(flow_loop) loops;
    bool too_deep;   /* regions in the shape of the graph would nest past the limit */
    uint32_t *order; /* the nodes that are reached */
    uint32_t order_count;
} flow;

static inline bool flow_is_header(const flow *f, uint32_t node) {
    return f->nodes.at[node].loop && f->loops.at[f->nodes.at[node].loop].header == node;
}

static inline bool flow_is_latch(const flow *f, uint32_t node) {
    return f->nodes.at[node].loop && f->loops.at[f->nodes.at[node].loop].latch == node;
}

/* Adds a node with these instructions, which take its line. */
bool flow_add_node(flow *f, flow_node node, const vm_instruction *code, uint32_t count,
                   uint32_t *index);

/* Adds a u32 variable that says where to go next. */
bool flow_add_selector(flow *f, uint32_t *variable);

bool flow_build(flow *f, const flow_mark *marks, uint32_t mark_count, uint32_t label_count);
bool flow_find_loops(flow *f);
bool flow_order(flow *f);

/* In place of those two. If a jump enters a loop at its side, the graph is spoilt and not `kept`.
 */
bool flow_keep_order(flow *f, bool *kept);

/* Writes nothing, and sets too_deep, if the regions would nest past the limit. */
bool flow_write(flow *f);

/* For such a graph: one loop that tests a selector before each node. Only an edge that goes back in
 * the order costs another time round. */
bool flow_order_flat(flow *f);
bool flow_write_flat(flow *f);

#endif
