/* Widens the loads that windows.h finds. Neither kind reads outside its array. */
#include "fallback/jit/widener.h"

static ir_type vector_type(const widener *w, ir_value load) {
    return (ir_type){ir_type_of(w->from, load).element, w->schedule.lanes};
}

static int64_t size_of(ir_type type) {
    return (int64_t)kernel_type_size(type.element);
}

/* Offsets as they were before they were widened, if an i32 holds their differences. */
static ir_value narrow_offsets(const widener *w, ir_value load, ir_value offsets) {
    return ir_covers((ir_interval){0, INT32_MAX}, w->intervals[ir_operand(w->from, load, 1)])
               ? ir_convert(w->to, offsets, KERNEL_I32)
               : offsets;
}

static ir_value with_constant(ir_function *f, kernel_op op, ir_value v, int64_t constant) {
    return ir_binary(f, op, v, ir_const(f, ir_type_of(f, v), (uint64_t)constant));
}

/* The numbers of the elements at those offsets, as integers of their size. */
static ir_value numbers_at(ir_function *f, ir_value offsets, ir_type type) {
    return ir_convert(f, with_constant(f, KERNEL_OP_SHR, offsets, __builtin_ctzll(size_of(type))),
                      vm_unsigned(type.element));
}

/* A vector from that offset on, whose lanes past number `last` are not read. */
static ir_value load_up_to(widener *w, ir_value load, ir_value offset, ir_value last) {
    ir_function *f = w->to;
    ir_type type = vector_type(w, load),
            counting = {vm_signed(vm_unsigned(type.element)), type.lanes};
    ir_value mask = ir_binary(f, KERNEL_OP_LE, ir_emit(f, IR_RAMP, counting, 1, 0, NULL),
                              ir_convert(f, last, counting.element));
    return IR_EMIT(f, IR_LOAD_RUN, type, (uint64_t)size_of(type), widen_array(w, load), offset,
                   mask);
}

/* ---- Tables ---- */

static ir_value load_part_of_table(widener *w, ir_value load, int64_t number) {
    ir_function *f = w->to;
    ir_type type = vector_type(w, load);
    const vm_variable *table = ir_array(w->from, ir_operand(w->from, load, 0));
    ir_value left = with_constant(
        f, KERNEL_OP_SUB, ir_word(f, KERNEL_I64, vm_extent_word(table, 0)), number * type.lanes);
    left = with_constant(f, KERNEL_OP_MIN, with_constant(f, KERNEL_OP_MAX, left, 0), type.lanes);
    return load_up_to(w, load, ir_i64(f, number * type.lanes * size_of(type)),
                      with_constant(f, KERNEL_OP_SUB, left, 1));
}

static wide pick_from_table(widener *w, ir_value load, int vectors) {
    ir_function *f = w->to;
    ir_type type = vector_type(w, load);
    wide picked = widen_value(w, ir_operand(w->from, load, 1));
    EACH_PART(p, w, picked.axes) {
        ir_value numbers = numbers_at(f, narrow_offsets(w, load, picked.part[p]), type);
        for (int64_t i = 0; i < vectors; i++) {
            ir_value own = IR_EMIT(f, IR_PICK, type, 0, load_part_of_table(w, load, i), numbers);
            picked.part[p] = i ? ir_select(f, picked.part[p], own,
                                           with_constant(f, KERNEL_OP_LT, numbers, i * type.lanes))
                               : own;
        }
    }
    return widen_share(w, picked);
}

/* ---- Windows ---- */

/* The stretch of memory between a vector's two end lanes. */
typedef struct window {
    ir_value start, length; /* in bytes */
    ir_value places;        /* of the lanes in it */
} window;

static window window_of(ir_function *f, ir_value offsets) {
    ir_type type = ir_type_of(f, offsets), scalar = ir_scalar(type.element);
    ir_value first = IR_EMIT(f, IR_EXTRACT, scalar, 0, offsets, ir_i64(f, 0));
    ir_value last = IR_EMIT(f, IR_EXTRACT, scalar, 0, offsets, ir_i64(f, type.lanes - 1));
    ir_value start = ir_binary(f, KERNEL_OP_MIN, first, last);
    return (window){start,
                    ir_binary(f, KERNEL_OP_SUB, ir_binary(f, KERNEL_OP_MAX, first, last), start),
                    ir_binary(f, KERNEL_OP_SUB, offsets, start)};
}

/* The lanes that are at whole elements of a window that one vector covers. */
static ir_value lanes_within(ir_function *f, window own, ir_type type) {
    ir_value stray =
        with_constant(f, KERNEL_OP_AND, own.places, ~((type.lanes - 1) * size_of(type)));
    return ir_binary(f, KERNEL_OP_AND, with_constant(f, KERNEL_OP_EQ, stray, 0),
                     ir_binary(f, KERNEL_OP_LE, own.places, own.length));
}

static wide pick_from_windows(widener *w, ir_value load) {
    ir_function *f = w->to;
    ir_type type = vector_type(w, load);
    wide offsets = widen_value(w, ir_operand(w->from, load, 1)), within = offsets;
    window windows[JIT_MAX_PARTS] = {{0}};
    EACH_PART(p, w, offsets.axes) {
        windows[p] = window_of(f, narrow_offsets(w, load, offsets.part[p]));
        within.part[p] = lanes_within(f, windows[p], type);
    }
    wide loaded = widen_declare(w, type.element, offsets.axes);
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, widen_all(w, within)), 0);
    widen_write(w, loaded, widen_gather(w, load));
    ir_else(f, region);
    EACH_PART(p, w, offsets.axes) {
        ir_value start = IR_EMIT(f, IR_ANCHOR, ir_scalar(KERNEL_I64), 0,
                                 ir_convert(f, windows[p].start, KERNEL_I64));
        ir_value vector = load_up_to(w, load, start, numbers_at(f, windows[p].length, type));
        ir_set(f, loaded.part[p],
               IR_EMIT(f, IR_PICK, type, 0, vector, numbers_at(f, windows[p].places, type)));
    }
    ir_close(f, region);
    return widen_read(w, loaded);
}

wide widen_irregular_load(widener *w, ir_value v) {
    ir_type type = vector_type(w, v);
    if (!w->windows || !(w->of[ir_operand(w->from, v, 1)].varies & w->lane_axis))
        return widen_gather(w, v);
    if (jit_table_vectors(w->windows[v], type))
        return pick_from_table(w, v, jit_table_vectors(w->windows[v], type));
    return !w->mask.axes && jit_fits_window(w->windows[v], type, w->along) ? pick_from_windows(w, v)
                                                                           : widen_gather(w, v);
}
