/* What each function does together with all that it calls: its features, and its use of arrays. */
#include "vm/verifier/verifier.h"

/* A loop that is not known to wait may still do so, if it can see what earlier groups wrote. */
static unsigned features_of(unsigned marks) {
    bool looks = marks & VERIFY_POLLS || (marks & VERIFY_OBSERVES && marks & VM_USES_GROUPS);
    if (looks && marks & (VM_USES_LOOPS | VM_USES_RECURSION))
        marks |= VM_MAY_WAIT;
    return (marks & ~(unsigned)(VERIFY_OBSERVES | VERIFY_POLLS | VERIFY_SEES_RANGE)) |
           (marks & VM_MAY_WAIT ? VM_COOPERATES : 0);
}

static void spread_features(verifier *v) {
    graph_spread(&v->calls);
    for (uint32_t i = 0; i < v->module->functions.count; i++) {
        unsigned marks = graph_marks(&v->calls, i);
        v->module->functions.at[i].features = features_of(marks);
        for (int k = 0; k < VM_COLLECTIVES; k++) {
            vm_function *collective = v->collectives[i][k];
            if (collective)
                collective->features = features_of(collective->features | marks);
        }
    }
}

static uint8_t reduction_of(unsigned marks) {
    unsigned opcodes = marks / VERIFY_REDUCTION;
    if (marks & VERIFY_NO_REDUCTION || __builtin_popcount(opcodes) != 1)
        return 0;
    return (uint8_t)(KERNEL_OP_ATOMIC_ADD + __builtin_ctz(opcodes));
}

static bool summarise_arrays(verifier *v) {
    const vm_function *f = v->function;
    for (uint32_t k = 0; k < f->variables.count; k++) {
        vm_variable *variable = &f->variables.at[k];
        unsigned marks = graph_marks(&v->origins, v->first_origin[f->index] + k);
        variable->read = marks & VERIFY_READ;
        variable->written = marks & VERIFY_WRITTEN;
        variable->atomic = marks & VERIFY_ATOMIC;
        variable->reduction = reduction_of(marks);
        if (variable->written && variable->storage && variable->storage->elements)
            return verify_fail(v,
                               "kernel '%s' may write to the constant array '%s'; copy it to a "
                               "private or local one",
                               f->name, variable->name);
    }
    return true;
}

bool verify_summarise(verifier *v) {
    graph_spread(&v->origins);
    graph_mark_cycles(&v->calls, VM_USES_RECURSION);
    spread_features(v);
    verify_find_waits(v);
    spread_features(v);
    if (v->scratch.failed)
        return verify_out_of_memory();
    v->at = NULL;
    for (uint32_t i = 0; i < v->module->functions.count; i++) {
        v->function = &v->module->functions.at[i];
        if (!summarise_arrays(v))
            return false;
    }
    return verify_tile_functions(v);
}
