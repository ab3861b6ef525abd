/* Takes the loops and the order of the nodes from the code as it was written: a loop runs from a
 * label to the last jump back to it. Work-items then part and meet just where they would in the
 * structured source that the jumps came from. */
#include "vm/forms/flow.h"

typedef struct spot {
    uint32_t position; /* in flow.written */
    uint32_t last;     /* the position of the last node that jumps back here, or 0 */
} spot;

static void reach(flow *f, uint32_t *pending) {
    uint32_t count = 1;
    pending[0] = 0;
    f->nodes.at[0].reached = true;
    while (count) {
        const flow_node *node = &f->nodes.at[pending[--count]];
        for (uint32_t e = 0; e < node->edges; e++) {
            if (!f->nodes.at[node->next[e]].reached)
                pending[count++] = node->next[e];
            f->nodes.at[node->next[e]].reached = true;
        }
    }
}

static void find_spots(const flow *f, spot *spots) {
    for (uint32_t p = 0; p < f->written.count; p++)
        spots[f->written.at[p]].position = p;
    for (uint32_t p = 0; p < f->written.count; p++) {
        const flow_node *node = &f->nodes.at[f->written.at[p]];
        for (uint32_t e = 0; node->reached && e < node->edges; e++)
            if (spots[node->next[e]].position <= p)
                spots[node->next[e]].last = p;
    }
}

static bool open_loop(flow *f, uint32_t header, uint32_t *loop) {
    flow_loop opened = {.header = header, .parent = *loop, .depth = f->loops.at[*loop].depth + 1};
    *loop = f->loops.count;
    flow_node latch = {.line = f->nodes.at[header].line, .loop = *loop, .reached = true};
    return flow_add_node(f, latch, NULL, 0, &opened.latch) &&
           VECTOR_PUSH(&f->scratch, &f->loops, opened);
}

/* A loop that overlaps the end of the one around it makes that one longer. */
static bool line_up(flow *f, const spot *spots) {
    uint32_t loop = 0;
    for (uint32_t p = 0; p < f->written.count; p++) {
        uint32_t node = f->written.at[p];
        if (!f->nodes.at[node].reached)
            continue;
        if (spots[node].last && !open_loop(f, node, &loop))
            return false;
        f->nodes.at[node].loop = loop;
        f->order[f->order_count++] = node;
        for (; loop && spots[f->loops.at[loop].header].last <= p; loop = f->loops.at[loop].parent)
            f->order[f->order_count++] = f->loops.at[loop].latch;
    }
    return true;
}

/* Sends the edges back to their latches. Gives whether each loop is entered only at its header. */
static bool route_edges(flow *f, const spot *spots) {
    for (uint32_t p = 0; p < f->written.count; p++) {
        flow_node *node = &f->nodes.at[f->written.at[p]];
        for (uint32_t e = 0; node->reached && e < node->edges; e++) {
            uint32_t to = node->next[e];
            const flow_loop *loop = &f->loops.at[f->nodes.at[to].loop];
            if (spots[to].position <= p)
                node->next[e] = loop->latch;
            else if (flow_is_header(f, to))
                loop = &f->loops.at[loop->parent];
            if (spots[loop->header].position > p)
                return false;
        }
    }
    return true;
}

bool flow_keep_order(flow *f, bool *kept) {
    spot *spots = ARENA_NEW(&f->scratch, spot, f->nodes.count);
    f->order = ARENA_NEW(&f->scratch, uint32_t, 2 * (size_t)f->nodes.count);
    if (f->scratch.failed || !VECTOR_PUSH(&f->scratch, &f->loops, (flow_loop){0}))
        return false;
    reach(f, f->order);
    find_spots(f, spots);
    if (!line_up(f, spots))
        return false;
    *kept = route_edges(f, spots);
    return true;
}
