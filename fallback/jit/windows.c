/* A table is known from the bounds of its index. An index that creeps, as in upsampling and
 * interpolation, shows in the samples of a few neighbouring items, and is tested in each batch. */
#include "fallback/jit/windows.h"

#include "fallback/jit/schedule.h"
#include "translator/intervals.h"
#include "translator/sample.h"

enum { MOST_ENTRIES = JIT_MOST_TABLE_VECTORS * JIT_MAX_LANES };

static const int probes[] = {0, 1, 6, 15, 31};

static int count_entries(const ir_function *f, ir_value load, ir_interval offset) {
    const vm_variable *array = ir_array(f, ir_operand(f, load, 0));
    int64_t size = (int64_t)kernel_type_size(ir_type_of(f, load).element);
    bool is_table = array->type.rank == 1 &&
                    kernel_type_size(array->type.element) == (size_t)size &&
                    ir_known_word(&f->context->assumptions, vm_stride_word(array, 0)) == size &&
                    ir_may_read_early(f, IR_LOAD, ir_operand(f, load, 0));
    int64_t last = offset.high >> __builtin_ctzll((uint64_t)size);
    return is_table && offset.low >= 0 && last < MOST_ENTRIES ? (int)last + 1 : 0;
}

static bool creeps(ir_sampler *samplers, ir_value load) {
    const ir_function *f = samplers->f;
    int64_t size = (int64_t)kernel_type_size(ir_type_of(f, load).element), reached = 0;
    ir_sample first = ir_sample_of(samplers, ir_operand(f, load, 1));
    for (size_t i = 1; i < COUNT_OF(probes); i++) {
        ir_sample next = first.known ? ir_sample_of(&samplers[i], ir_operand(f, load, 1)) : first;
        uint64_t moved = next.bits - first.bits, most = (uint64_t)(probes[i] * size);
        if (!next.known || moved + most > 2 * most || (int64_t)moved % size ||
            (int64_t)moved * reached < reached * reached)
            return false;
        reached = (int64_t)moved;
    }
    return true;
}

const jit_window *jit_find_windows(const ir_function *f, const ir_axes *of) {
    jit_window *windows = ARENA_NEW(&f->context->memory, jit_window, f->code.count);
    if (!windows || !of || f->context->kernel->features & VM_COOPERATES)
        return windows;
    const ir_interval *intervals = NULL;
    ir_sampler samplers[KERNEL_MAX_AXES][COUNT_OF(probes)];
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        for (size_t i = 0; i < COUNT_OF(probes); i++) {
            samplers[a][i] = (ir_sampler){.f = f, .late = true}; /* `i * k` is still at first */
            samplers[a][i].step[a] = probes[i];
        }
    for (ir_value v = 1; v < f->code.count; v++) {
        if (ir_at(f, v)->op != IR_LOAD || ir_at(f, v)->immediate != KERNEL_GLOBAL ||
            !ir_array(f, ir_operand(f, v, 0)) || !ir_is_irregular(&of[ir_operand(f, v, 1)]))
            continue;
        intervals = intervals ? intervals : ir_find_intervals(f);
        if (!intervals)
            break;
        windows[v].entries = count_entries(f, v, intervals[ir_operand(f, v, 1)]);
        for (int a = 0; a < KERNEL_MAX_AXES; a++)
            if (of[ir_operand(f, v, 1)].along[a].gait == IR_IRREGULAR && creeps(samplers[a], v))
                windows[v].creeps |= 1 << a;
    }
    return windows;
}

static bool is_pickable(ir_type type) {
    return vm_cpu_permutes((int)kernel_type_size(type.element), type.lanes);
}

int jit_table_vectors(jit_window window, ir_type type) {
    int vectors = (window.entries + type.lanes - 1) / type.lanes;
    return is_pickable(type) && vectors <= JIT_MOST_TABLE_VECTORS ? vectors : 0;
}

bool jit_fits_window(jit_window window, ir_type type, int axis) {
    return window.creeps >> axis & 1 && is_pickable(type);
}
