/* Finds loops from the outside in. A loop is a strongly connected part of the loop around it, once
 * that loop's back edges are gone. One with several entries gets a header that tests a selector,
 * which each edge to an entry sets on its way. The work is the graph's size times its depth. */
#include "vm/forms/flow.h"

#include <sys/param.h>

/* What one search knows about a node. */
typedef struct visit {
    uint32_t search;      /* the loop whose search saw it last, plus one */
    uint32_t number, low; /* as in Tarjan's algorithm */
    uint32_t caller, edge;
    bool is_entry;
    uint32_t from_outside, from_inside; /* for an entry, where its edges are to go instead */
} visit;

typedef struct finder {
    flow *f;
    VECTOR(visit) visits;     /* by node */
    VECTOR(uint32_t) seen;    /* by this search */
    VECTOR(uint32_t) pending; /* seen, but not yet in a component */
    uint32_t first_loop;      /* the first that this search found */
    bool has_selector;
    uint32_t selector; /* one serves all loops, since it is tested right after it is set */
} finder;

enum { SETTLED = INT32_MAX }; /* the number of a node that is in a component */

static bool enter(finder *s, uint32_t loop, uint32_t node, uint32_t caller) {
    uint32_t number = s->seen.count;
    s->visits.at[node] =
        (visit){.search = loop + 1, .number = number, .low = number, .caller = caller};
    s->f->nodes.at[node].reached = true;
    return VECTOR_PUSH(&s->f->scratch, &s->seen, node) &&
           VECTOR_PUSH(&s->f->scratch, &s->pending, node);
}

/* Takes the component whose first node is `root`, and makes it a loop if it holds a cycle. */
static bool settle(finder *s, uint32_t parent, uint32_t root) {
    flow *f = s->f;
    bool is_loop = VECTOR_LAST(&s->pending) != root;
    for (uint32_t e = 0; e < f->nodes.at[root].edges; e++)
        is_loop |= f->nodes.at[root].next[e] == root;
    uint32_t node;
    do {
        node = s->pending.at[--s->pending.count];
        s->visits.at[node].number = SETTLED;
        f->nodes.at[node].loop = is_loop ? f->loops.count : parent;
    } while (node != root);
    if (!is_loop)
        return true;
    flow_loop loop = {.parent = parent, .depth = f->loops.at[parent].depth + 1};
    flow_node latch = {.line = f->nodes.at[root].line, .loop = f->loops.count, .reached = true};
    f->too_deep |= loop.depth > VM_MAX_NESTING;
    return flow_add_node(f, latch, NULL, 0, &loop.latch) &&
           VECTOR_PUSH(&f->scratch, &f->loops, loop);
}

/* Tarjan's algorithm, within one loop, with each node's caller in place of a call stack. */
static bool find_components(finder *s, uint32_t loop) {
    uint32_t header = s->f->loops.at[loop].header, node = header;
    for (bool worked = enter(s, loop, header, header); worked;) {
        visit *here = &s->visits.at[node];
        if (here->edge < s->f->nodes.at[node].edges) {
            uint32_t next = s->f->nodes.at[node].next[here->edge++];
            if (s->visits.at[next].search == loop + 1) {
                here->low = MIN(here->low, s->visits.at[next].number);
            } else if (s->f->nodes.at[next].loop == loop) {
                worked = enter(s, loop, next, node);
                node = next;
            }
            continue;
        }
        worked = here->low < here->number || settle(s, loop, node);
        if (node == header)
            return worked;
        node = here->caller;
        s->visits.at[node].low = MIN(s->visits.at[node].low, here->low);
    }
    return false;
}

static bool add_setter(finder *s, uint32_t loop, uint32_t entry, uint32_t target, uint32_t *node) {
    vm_instruction code[] = {{.op = KERNEL_OP_CONST, .type = KERNEL_U32, .operand = entry},
                             {.op = KERNEL_OP_SET, .operand = s->selector}};
    flow_node setter = {.line = s->f->nodes.at[entry].line,
                        .edges = 1,
                        .next = {target},
                        .loop = loop,
                        .reached = true};
    return flow_add_node(s->f, setter, code, COUNT_OF(code), node);
}

/* Makes `entry` the loop's header, or if it has one, puts a test for `entry` in front of that. */
static bool add_entry(finder *s, uint32_t entry) {
    flow *f = s->f;
    uint32_t index = f->nodes.at[entry].loop;
    flow_loop *loop = &f->loops.at[index];
    s->visits.at[entry].is_entry = true;
    if (!loop->header) {
        loop->header = entry;
        return true;
    }
    if (!s->has_selector && !flow_add_selector(f, &s->selector))
        return false;
    s->has_selector = true;
    vm_instruction code[] = {{.op = KERNEL_OP_GET, .operand = s->selector},
                             {.op = KERNEL_OP_CONST, .type = KERNEL_U32, .operand = entry},
                             {.op = KERNEL_OP_EQ}};
    flow_node test = {.line = f->nodes.at[entry].line,
                      .edges = 2,
                      .next = {loop->header, entry},
                      .loop = index,
                      .reached = true};
    return flow_add_node(f, test, code, COUNT_OF(code), &loop->header);
}

static bool find_entries(finder *s) {
    for (uint32_t i = 0; i < s->seen.count; i++) {
        flow_node from = s->f->nodes.at[s->seen.at[i]];
        for (uint32_t e = 0; e < from.edges; e++) {
            uint32_t to = from.next[e], loop = s->f->nodes.at[to].loop;
            if (loop >= s->first_loop && loop != from.loop && !s->visits.at[to].is_entry &&
                !add_entry(s, to))
                return false;
        }
    }
    return true;
}

static bool route_entries(finder *s) {
    for (uint32_t i = 0; i < s->seen.count; i++) {
        uint32_t entry = s->seen.at[i], index = s->f->nodes.at[entry].loop;
        visit *routes = &s->visits.at[entry];
        flow_loop loop = s->f->loops.at[index];
        routes->from_outside = loop.header;
        routes->from_inside = loop.latch;
        if (routes->is_entry && entry != loop.header &&
            !(add_setter(s, loop.parent, entry, loop.header, &routes->from_outside) &&
              add_setter(s, index, entry, loop.latch, &routes->from_inside)))
            return false;
    }
    return true;
}

static void redirect_edges(finder *s) {
    for (uint32_t i = 0; i < s->seen.count; i++) {
        flow_node *from = &s->f->nodes.at[s->seen.at[i]];
        for (uint32_t e = 0; e < from->edges; e++) {
            uint32_t loop = s->f->nodes.at[from->next[e]].loop;
            const visit *to = &s->visits.at[from->next[e]];
            if (loop >= s->first_loop && to->is_entry)
                from->next[e] = loop == from->loop ? to->from_inside : to->from_outside;
        }
    }
}

bool flow_find_loops(flow *f) {
    finder s = {.f = f};
    if (!VECTOR_PUSH(&f->scratch, &f->loops, (flow_loop){0}))
        return false;
    for (uint32_t loop = 0; loop < f->loops.count && !f->too_deep; loop++) {
        while (s.visits.count <= f->nodes.count)
            if (!VECTOR_PUSH(&f->scratch, &s.visits, (visit){0}))
                return false;
        s.seen.count = 0;
        s.first_loop = f->loops.count;
        if (!find_components(&s, loop) || !find_entries(&s) || !route_entries(&s))
            return false;
        redirect_edges(&s);
    }
    return true;
}
