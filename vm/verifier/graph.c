/* Both walks use a work list, so their time is linear and their stack is flat. */
#include "vm/verifier/graph.h"

uint32_t graph_add_nodes(graph *g, uint32_t count) {
    uint32_t first = g->nodes.count;
    while (count-- > 0 && VECTOR_PUSH(g->memory, &g->nodes, (graph_node){0}))
        continue;
    return first;
}

void graph_connect(graph *g, uint32_t from, uint32_t to) {
    if (g->memory->failed ||
        !VECTOR_PUSH(g->memory, &g->edges, (graph_edge){to, g->nodes.at[from].last_edge}))
        return;
    g->nodes.at[from].last_edge = g->edges.count;
    g->nodes.at[to].incoming++;
}

void graph_mark(graph *g, uint32_t node, unsigned marks) {
    if (!g->memory->failed)
        g->nodes.at[node].marks |= marks;
}

unsigned graph_marks(const graph *g, uint32_t node) {
    return g->memory->failed ? 0 : g->nodes.at[node].marks;
}

void graph_spread(graph *g) {
    VECTOR(uint32_t) pending = {0};
    for (uint32_t n = 0; n < g->nodes.count; n++)
        if (g->nodes.at[n].marks && !VECTOR_PUSH(g->memory, &pending, n))
            return;
    while (pending.count) {
        graph_node from = g->nodes.at[pending.at[--pending.count]];
        for (uint32_t e = from.last_edge; e; e = g->edges.at[e - 1].previous) {
            uint32_t to = g->edges.at[e - 1].to;
            if (from.marks & ~g->nodes.at[to].marks && !VECTOR_PUSH(g->memory, &pending, to))
                return;
            g->nodes.at[to].marks |= from.marks;
        }
    }
}

/* Peels off nodes that nothing leads to. Those that remain lie on or behind a cycle. */
void graph_mark_cycles(graph *g, unsigned marks) {
    VECTOR(uint32_t) pending = {0};
    for (uint32_t n = 0; n < g->nodes.count; n++)
        if (!g->nodes.at[n].incoming && !VECTOR_PUSH(g->memory, &pending, n))
            return;
    while (pending.count) {
        graph_node from = g->nodes.at[pending.at[--pending.count]];
        for (uint32_t e = from.last_edge; e; e = g->edges.at[e - 1].previous) {
            uint32_t to = g->edges.at[e - 1].to;
            if (--g->nodes.at[to].incoming == 0 && !VECTOR_PUSH(g->memory, &pending, to))
                return;
        }
    }
    for (uint32_t n = 0; n < g->nodes.count; n++)
        if (g->nodes.at[n].incoming)
            g->nodes.at[n].marks |= marks;
}
