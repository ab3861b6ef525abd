/* On the pool, sweeps take turns: memory is idle while one computes, and the processor while one
 * loads. So what a load is likely to want next time is fetched by the work that comes in between.
 *
 * The step for that is a `tile_load` that pops an array and any indices, and has no effect. Without
 * a shape it fetches one cache line. With one, it leaves a whole tile to the next vm_product. */
#include "support/integer.h"
#include "vm/tiles/writer.h"

enum { SHORTEST_ROW = 16 /* cache lines */, MOST_IN_A_TRIP = 4 };

/* ---- Long rows, of which each loop that follows fetches a share ---- */

static int64_t line_length(const tile_node *load) {
    return CACHE_LINE / (int64_t)kernel_type_size(load->step.type.element);
}

static int64_t row_length(const tile_node *load) {
    return vm_shape_extent(load->type.shape, load->step.type.rank - 1);
}

static bool is_the_same_for_all_blocks(const tile_node *load) {
    bool same = load->operands[0]->kind == TILE_PARAMETER;
    for (int d = 0; d < load->step.type.rank; d++)
        same &= load->operands[1 + d]->kind == TILE_CONSTANT;
    return same;
}

/* Of several passes over one array, the first is the one that waits for memory already. */
static bool is_last_load(const tile_graph *g, const tile_node *load) {
    for (uint32_t i = load->number; i < g->nodes.count; i++)
        if (g->nodes.at[i]->step.op == KERNEL_OP_TILE_LOAD &&
            g->nodes.at[i]->operands[0] == load->operands[0])
            return false;
    return true;
}

/* Pushes the elements from a load to the next block's: a row of the array if this block takes all
 * of one, at once or in a loop, and otherwise a tile. */
static void put_distance(tile_writer *w, tile_node *load) {
    tile_node *array = load->operands[0];
    int last = array->type.rank - 1;
    if ((last || array->kind != TILE_PARAMETER) &&
        (load->loop || load->operands[1 + last]->kind == TILE_CONSTANT))
        tile_put_extent(w, tile_scalar(w, array), last);
    else
        tile_put_int(w, row_length(load));
}

static void expect_next_row(tile_writer *w, tile_node *load) {
    if (!is_the_same_for_all_blocks(load) &&
        row_length(load) == INT64_C(1) << vm_shape_bits(load->type.shape, 0) &&
        row_length(load) >= SHORTEST_ROW * line_length(load) && is_last_load(w->g, load))
        (void)VECTOR_PUSH(w->g->memory, &w->expected, {load, .step = w->function->steps.count});
}

void tile_end_expectations(tile_writer *w) {
    while (w->expected.count && VECTOR_LAST(&w->expected).step > VECTOR_LAST(&w->regions).step)
        w->expected.count--;
}

static void fetch_line(tile_writer *w, tile_node *load, tile_variable counter, int64_t step,
                       int64_t line) {
    tile_get(w, tile_scalar(w, load->operands[0]));
    for (int d = 0; d < load->step.type.rank; d++)
        tile_get(w, load->corner[d]);
    tile_get(w, counter);
    tile_put_with(w, KERNEL_OP_MUL, step * line_length(load));
    tile_put_with(w, KERNEL_OP_ADD, line * line_length(load));
    tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
    put_distance(w, load);
    tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
    tile_put(w, (vm_step){KERNEL_OP_TILE_LOAD, .type = load->step.type, .proven = true});
}

void tile_prefetch(tile_writer *w, tile_variable counter, int64_t trips) {
    for (uint32_t i = 0; i < w->expected.count; i++) {
        tile_expectation *e = &w->expected.at[i];
        int64_t lines = row_length(e->load) / line_length(e->load);
        if (w->rehearsing) {
            e->load->later_trips += trips;
        } else if (e->fetched < lines) {
            int64_t step = least((lines - 1) / e->load->later_trips + 1, MOST_IN_A_TRIP);
            for (int64_t line = 0; line < step; line++)
                fetch_line(w, e->load, counter, step, e->fetched + line);
            e->fetched += step * trips;
        }
    }
}

/* ---- The factors of a loop's next product ---- */

/* Whether a scalar comes, within a few steps, from what the loop carries. */
static bool counts_trips(const tile_node *node, uint32_t loop, int steps) {
    bool counts = false;
    if (node->kind == TILE_PHI)
        return node->number < loop && node->copies.count > 1 &&
               VECTOR_LAST(&node->copies).value->number > loop;
    for (uint32_t i = 0; steps && node->number > loop && i < node->count; i++)
        counts |= counts_trips(node->operands[i], loop, steps - 1);
    return counts;
}

static bool precedes_product(const tile_graph *g, const tile_node *load) {
    for (uint32_t i = load->number; i < g->nodes.count && g->nodes.at[i]->loop >= load->loop; i++)
        if (g->nodes.at[i]->step.op == KERNEL_OP_MMA)
            return true;
    return false;
}

/* The guess is that a loop takes the tiles along a dimension in turn. */
static void foresee_next_tile(tile_writer *w, tile_node *load, int along) {
    tile_variable array = tile_scalar(w, load->operands[0]);
    tile_get(w, load->corner[along]);
    tile_put_with(w, KERNEL_OP_ADD, vm_shape_extent(load->type.shape, along));
    tile_variable next = tile_keep(w, vm_scalar(KERNEL_I64));
    tile_get(w, next);
    tile_put_extent(w, array, along);
    tile_put_op(w, KERNEL_OP_LT, KERNEL_I64);
    tile_put_control(w, KERNEL_OP_IF);
    tile_get(w, array);
    for (int d = 0; d < array.type.rank; d++)
        tile_get(w, d == along ? next : load->corner[d]);
    tile_put(w, (vm_step){KERNEL_OP_TILE_LOAD, .type = array.type, .proven = true,
                          .bits = load->type.shape});
    tile_put_control(w, KERNEL_OP_END);
}

void tile_look_ahead(tile_writer *w, tile_node *load) {
    enum { MOST_STEPS = 3 };
    if (w->g->target != TILE_FOR_POOL)
        return;
    int rank = load->step.type.rank, along = 0;
    while (along < rank && !counts_trips(load->operands[1 + along], load->loop, MOST_STEPS))
        along++;
    if (rank > 1 && along < rank && precedes_product(w->g, load))
        foresee_next_tile(w, load, along);
    else
        expect_next_row(w, load);
}
