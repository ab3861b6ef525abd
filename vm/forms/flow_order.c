/* Lines the nodes up. A node is ready once all that lead to it are placed, and waits on the stack
 * of its loop, so that a loop is finished before anything after it starts. Of a branch's two sides
 * the lighter goes first: it is the one that ends up inside a region, and the long tail of the
 * function stays outside. */
#include "vm/forms/flow.h"

typedef struct sorter {
    flow *f;
    uint32_t *incoming, *arrived; /* by node: its edges in, and those from placed nodes */
    uint32_t *below;              /* by node: the next on its stack */
    uint32_t *top;                /* by loop: the top of its stack; 0 if empty */
    uint64_t *weight;             /* by node: itself, and its share of all that follows */
} sorter;

enum { NODE_WEIGHT = 1 << 20 };

static uint64_t share_of(const sorter *s, uint32_t node) {
    return s->weight[node] / s->incoming[node];
}

static void release(sorter *s, uint32_t node) {
    if (++s->arrived[node] < s->incoming[node])
        return;
    s->arrived[node] = 0;
    uint32_t loop = s->f->nodes.at[node].loop;
    if (flow_is_header(s->f, node))
        loop = s->f->loops.at[loop].parent;
    s->below[node] = s->top[loop];
    s->top[loop] = node;
}

static void line_up(sorter *s) {
    flow *f = s->f;
    uint32_t index = 0;
    f->order_count = 0;
    do {
        const flow_node *node = &f->nodes.at[index];
        f->order[f->order_count++] = index;
        bool lighter = node->edges == 2 && s->weight[node->next[1]] < s->weight[node->next[0]];
        if (node->edges == 2)
            release(s, node->next[!lighter]);
        if (node->edges)
            release(s, node->next[lighter]);
        uint32_t loop = flow_is_latch(f, index) ? f->loops.at[node->loop].parent : node->loop;
        index = s->top[loop];
        s->top[loop] = s->below[index];
    } while (index);
}

bool flow_order(flow *f) {
    sorter s = {.f = f,
                .incoming = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count),
                .arrived = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count),
                .below = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count),
                .top = ARENA_NEW(&f->scratch, uint32_t, f->loops.count),
                .weight = ARENA_NEW(&f->scratch, uint64_t, f->nodes.count)};
    f->order = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count);
    if (f->scratch.failed)
        return false;
    for (uint32_t n = 0; n < f->nodes.count; n++)
        for (uint32_t e = 0; f->nodes.at[n].reached && e < f->nodes.at[n].edges; e++)
            s.incoming[f->nodes.at[n].next[e]]++;

    line_up(&s); /* any order will do for summing the weights backwards */
    for (uint32_t p = f->order_count; p-- > 0;) {
        const flow_node *node = &f->nodes.at[f->order[p]];
        s.weight[f->order[p]] = NODE_WEIGHT;
        for (uint32_t e = 0; e < node->edges; e++)
            s.weight[f->order[p]] += share_of(&s, node->next[e]);
    }
    line_up(&s);
    return true;
}

/* Reverse postorder, which needs no knowledge of the loops. */
bool flow_order_flat(flow *f) {
    uint32_t *caller = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count);
    uint32_t *visits = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count);
    uint32_t *end = ARENA_NEW(&f->scratch, uint32_t, f->nodes.count);
    if (f->scratch.failed)
        return false;
    f->order = end += f->nodes.count;
    for (uint32_t node = 0; visits[0] <= f->nodes.at[0].edges;) {
        uint32_t edge = visits[node]++;
        if (edge == f->nodes.at[node].edges) {
            *--f->order = node;
            node = caller[node];
        } else if (!visits[f->nodes.at[node].next[edge]]) {
            caller[f->nodes.at[node].next[edge]] = node;
            node = f->nodes.at[node].next[edge];
        }
    }
    f->order_count = (uint32_t)(end - f->order);
    return true;
}
