/* A directed graph along which marks spread. The verifier has one for where references come from,
 * one for who calls whom, and one for what steers a loop. Failed allocations show in the arena. */
#ifndef VM_VERIFIER_GRAPH_H
#define VM_VERIFIER_GRAPH_H

#include "support/vector.h"

typedef struct graph_node {
    uint32_t last_edge; /* counting from 1; 0 for none */
    uint32_t incoming;
    unsigned marks;
} graph_node;

typedef struct graph_edge {
    uint32_t to, previous;
} graph_edge;

typedef struct graph {
    arena *memory;
    VECTOR(graph_node) nodes;
    VECTOR(graph_edge) edges;
} graph;

/* Adds `count` nodes and gives the number of the first. */
uint32_t graph_add_nodes(graph *g, uint32_t count);
void graph_connect(graph *g, uint32_t from, uint32_t to);
void graph_mark(graph *g, uint32_t node, unsigned marks);
unsigned graph_marks(const graph *g, uint32_t node);

/* Gives every node the marks of all that lead to it. */
void graph_spread(graph *g);

/* Marks every node that a cycle leads to. It uses up the nodes' counts of incoming edges. */
void graph_mark_cycles(graph *g, unsigned marks);

#endif
