/* Decides which tiles get buffers: those that must be read before memory changes, and those that
 * would otherwise be computed more than once, if they cost much or `mma` would put them in a buffer
 * anyway. */
#include "support/integer.h"
#include "vm/tiles/writer.h"

enum {
    HEAVIEST_REPEATED = 6, /* in about the time of an addition */
    BUFFER_WEIGHT = 3,
    MOST_SIDES = 5, /* that one sweep unrolls */
    TALLEST = 64,   /* of lazy nodes, since they are written by recursion */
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

/* ---- Trees of `cat` ----
 *
 * The root of a tree is held, and its sweep computes all the sides in one trip. Each element then
 * costs only its own side, and what the sides share, as a butterfly's do, is computed once. */

/* The position that chooses the side of a `cat`, in a place of the root's. */
static int side_in(const tile_node *root, const tile_node *cat) {
    int d = (int)cat->step.bits;
    int lead = vm_list_length(root->type.shape) - vm_list_length(cat->type.shape);
    return vm_shape_bits(root->type.shape, lead + d + 1) + vm_list_at(cat->type.shape, d) - 1;
}

/* Whether it is a `cat` whose sides are not told apart by the items of a group. */
static bool is_fork(const tile_node *node, int group_bits) {
    return node->kind == TILE_TILED && node->step.op == KERNEL_OP_CAT &&
           side_in(node, node) >= group_bits;
}

static void plan_fork(tile_node *cat) {
    tile_node *root = cat->reader;
    bool joins = root && root->sides && !cat->repeated &&
                 __builtin_popcount(root->sides | 1U << side_in(root, cat)) <= MOST_SIDES;
    cat->held |= !joins;
    root = cat->held ? cat : root;
    root->sides |= 1U << side_in(root, cat);
}

/* ---- How often it would be computed ---- */

/* Under a transposition, memory is best read in its own order and exchanged in a buffer. */
static bool repeats(const tile_node *user, const tile_node *operand) {
    bool grows = vm_shape_bits(user->type.shape, 0) > vm_shape_bits(operand->type.shape, 0);
    return user->loop > operand->number || tile_moves_last_dimension(user) ||
           (grows && user->step.op != KERNEL_OP_MMA);
}

/* Reads with one `reader` are of the same element in the same loop, and so are made once. */
static void note_read(tile_node *operand, tile_node *reader, bool repeated) {
    operand->repeated |= repeated || (operand->reader && operand->reader != reader);
    operand->reader = reader;
}

static void plan_reads(tile_node *node, bool forks) {
    if (forks)
        plan_fork(node);
    node->held |= node->repeated && is_costly(node);
    bool lazy = tile_can_be_lazy(node) && node->type.shape && !node->held;
    tile_node *reader = lazy && (forks || !tile_is_view(node)) ? node->reader : node;
    for (uint32_t i = 0; i < node->count; i++) {
        tile_node *operand = node->operands[i];
        note_read(operand, reader, (lazy && node->repeated) || (!forks && repeats(node, operand)));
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
    int group_bits = tile_choose_group(g);
    for (uint32_t i = g->nodes.count; i-- > 0;)
        if (g->nodes.at[i]->live)
            plan_reads(g->nodes.at[i], is_fork(g->nodes.at[i], group_bits));
}
