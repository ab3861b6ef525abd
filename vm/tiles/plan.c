/* Decides which tiles get buffers: those that must be read before memory changes, and those that
 * would otherwise be computed more than once, if they cost much or `mma` would put them in a buffer
 * anyway. */
#include "vm/tiles/graph.h"

#include "support/integer.h"

enum {
    HEAVIEST_REPEATED = 6, /* in about the time of an addition */
    BUFFER_WEIGHT = 3,
    TALLEST = 64, /* of lazy nodes, since they are written by recursion */
};

/* ---- What matters ---- */

static bool has_effect(const tile_node *node) {
    if (node->kind == TILE_TILED) /* `extract` checks its indices */
        return !node->type.element || vm_opcodes[node->step.op].kind == VM_KIND_ATOMIC ||
               node->step.op == KERNEL_OP_EXTRACT;
    return node->kind != TILE_PHI;
}

static void mark_live(tile_graph *g) {
    VECTOR(tile_node *) pending = {0};
    for (uint32_t i = 0; i < g->nodes.count; i++)
        if (has_effect(g->nodes.at[i]))
            (void)VECTOR_PUSH(g->memory, &pending, g->nodes.at[i]);
    while (pending.count) {
        tile_node *node = pending.at[--pending.count];
        if (node->live)
            continue;
        node->live = true;
        for (uint32_t i = 0; i < node->count; i++)
            (void)VECTOR_PUSH(g->memory, &pending, node->operands[i]);
        for (uint32_t i = 0; node->kind == TILE_PHI && i < node->copies.count; i++)
            (void)VECTOR_PUSH(g->memory, &pending, node->copies.at[i].value);
    }
}

/* ---- What a tile costs ---- */

static bool is_costly(const tile_node *node) {
    return node->weight > HEAVIEST_REPEATED;
}

static int own_weight(const tile_node *node) {
    kernel_op op = node->step.op;
    if (tile_is_view(node) || op == KERNEL_OP_IOTA)
        return 0;
    bool slow = op == KERNEL_OP_DIV || op == KERNEL_OP_REM || op == KERNEL_OP_SQRT;
    return vm_opcodes[op].kind == VM_KIND_PURE && !slow ? 1 : HEAVIEST_REPEATED + 1;
}

/* The weight is that of computing it again, given that its costly operands then have buffers. */
static void weigh(const tile_graph *g, tile_node *node) {
    int weight = own_weight(node);
    for (uint32_t i = 0; i < node->count; i++) {
        const tile_node *operand = node->operands[i];
        weight += is_costly(operand) ? BUFFER_WEIGHT : operand->weight;
        if (!operand->held)
            node->height = (uint8_t)greatest(node->height, operand->height + 1);
    }
    node->weight = (uint8_t)least(weight, tile_is_view(node) ? HEAVIEST_REPEATED : UINT8_MAX);
    node->held = node->height > TALLEST || tile_is_transposition(g, node) ||
                 (tile_is_load(node) && !node->operands[0]->constant);
}

/* ---- How often it would be computed ---- */

/* Under a transposition, memory is best read in its own order and exchanged in a buffer. */
static bool repeats(const tile_node *user, const tile_node *operand) {
    bool grows = vm_shape_bits(user->type.shape, 0) > vm_shape_bits(operand->type.shape, 0);
    return user->loop > operand->number || tile_moves_last_dimension(user) ||
           (grows && user->step.op != KERNEL_OP_MMA);
}

/* Reads with one `reader` are of the same element in the same loop, and so are made once. */
static void note_read(tile_node *operand, const tile_node *reader, bool repeated) {
    operand->repeated |= repeated || (operand->reader && operand->reader != reader);
    operand->reader = reader;
}

static void plan_reads(tile_node *node) {
    node->held |= node->repeated && is_costly(node);
    bool lazy = tile_can_be_lazy(node) && node->type.shape && !node->held;
    const tile_node *reader = lazy && !tile_is_view(node) ? node->reader : node;
    for (uint32_t i = 0; i < node->count; i++) {
        tile_node *operand = node->operands[i];
        note_read(operand, reader, (lazy && node->repeated) || repeats(node, operand));
        operand->held |=
            node->step.op == KERNEL_OP_MMA && i < 2 && !node->by_fragments && operand->repeated;
    }
    for (uint32_t i = 0; node->kind != TILE_PHI && i < node->copies.count; i++) {
        tile_copy copy = node->copies.at[i];
        if (copy.phi->live)
            note_read(copy.value, copy.phi, node->loop > copy.value->number);
    }
}

void tile_plan(tile_graph *g) {
    mark_live(g);
    for (uint32_t i = 0; i < g->nodes.count; i++)
        if (tile_can_be_lazy(g->nodes.at[i]) && g->nodes.at[i]->type.shape)
            weigh(g, g->nodes.at[i]);
    for (uint32_t i = g->nodes.count; i-- > 0;)
        if (g->nodes.at[i]->live)
            plan_reads(g->nodes.at[i]);
}
