/* On the pool, a `permute` that changes the last dimension is an errand, which moves whole vectors
 * where a sweep would gather them an element at a time. */
#include "vm/cpu.h"
#include "vm/tiles/errands.h"
#include "vm/tiles/writer.h"

static int side_bits(void) {
    return __builtin_ctzl((size_t)vm_vector_bytes(vm_cpu_isa()) / sizeof(uint32_t));
}

bool tile_is_transposition(const tile_graph *g, const tile_node *node) {
    if (g->target != TILE_FOR_POOL || !tile_moves_last_dimension(node))
        return false;
    int last = vm_list_length(node->type.shape) - 1;
    return kernel_type_size(node->type.element) == sizeof(uint32_t) &&
           vm_list_at(node->type.shape, last) >= side_bits() &&
           vm_list_at(node->operands[0]->type.shape, last) >= side_bits();
}

/* Squares follow one another in the order of the result. */
uint32_t tile_transpose(tile_writer *w, tile_node *node) {
    tile_node *source = node->operands[0];
    uint32_t from = tile_buffer_of(w, source), to = tile_new_buffer(w, node->type);
    w->time++;
    vm_transposition errand = {{vm_find_errands()->transpose},
                               .from.word = tile_lend(w, from),
                               .to.word = tile_lend(w, to)};
    int side = side_bits();
    for (int d = vm_list_length(node->type.shape), bit = 0; d-- > 0;) {
        int first = vm_shape_bits(source->type.shape, vm_list_at((vm_list)node->step.bits, d) + 1);
        for (int old = first; old < first + vm_list_at(node->type.shape, d); old++, bit++) {
            int64_t from_step = tile_step_of(w, source->type, old);
            int64_t to_step = tile_step_of(w, node->type, bit);
            errand.from.pitch = bit == 0 ? from_step : errand.from.pitch;
            errand.to.pitch = old == 0 ? to_step : errand.to.pitch;
            if (bit >= side && old >= side) {
                errand.from.steps[errand.bits] = from_step;
                errand.to.steps[errand.bits++] = to_step;
            }
        }
    }
    tile_put_errand(w, &errand, sizeof errand);
    return to;
}
