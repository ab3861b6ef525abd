/* Widens loads and stores.
 *
 * An offset is made of checked indices. So where one is linear and inside, in a row that has an
 * active item, every lane may be read, whatever the mask. That is not so in a kernel that had
 * tiles, which has masks in place of checks. */
#include "fallback/jit/widener.h"

#include "fallback/jit/workspace.h"
#include "translator/loops.h"

#include <string.h>

enum { MOST_STREAMS = 3, SHORTEST_STREAMED_ROW = 256, PREFETCH_DISTANCE = 4096 /* bytes */ };

typedef struct access {
    unsigned axes;
    kernel_type type;
    ir_value array;    /* a constant; if it is 0, offsets are addresses */
    ir_value offset;   /* the old value */
    const wide *value; /* NULL for a load */
    bool linear;
} access;

ir_value widen_array(widener *w, ir_value v) {
    ir_value array = ir_operand(w->from, v, 0);
    return ir_is_const(w->from, array) ? w->map[array].value.part[0] : ir_i64(w->to, 0);
}

static bool is_unchecked(const widener *w, ir_value v) {
    return w->from->context->kernel->block_items && ir_at(w->from, v)->immediate != KERNEL_PRIVATE;
}

/* Otherwise it is only in the workspace that an offset is surely linear without a check, and there
 * all lanes may be read. */
static bool is_run(const widener *w, ir_value v) {
    ir_value offset = ir_operand(w->from, v, 1);
    return widen_motion(w, ir_operand(w->from, v, 0)).gait == IR_STILL &&
           (widen_motion(w, offset).gait == IR_MOSTLY_LINEAR ||
            (widen_is_linear(w, offset) &&
             (ir_at(w->from, v)->immediate == KERNEL_PRIVATE || is_unchecked(w, v))));
}

static access access_of(widener *w, ir_value v, const wide *value) {
    ir_value array = ir_operand(w->from, v, 0), offset = ir_operand(w->from, v, 1);
    return (access){.axes = w->of[array].varies | w->of[offset].varies | (value ? value->axes : 0),
                    .type = ir_type_of(w->from, value ? ir_operand(w->from, v, 2) : v).element,
                    .value = value,
                    .array = widen_array(w, v),
                    .offset = offset,
                    .linear = is_run(w, v)};
}

/* It also ties the access to this place, unless all its checks were guards. */
wide widen_locate(widener *w, ir_value v, wide offset) {
    const vm_function *kernel = w->from->context->kernel;
    ir_value array = ir_operand(w->from, v, 0);
    if (!ir_is_const(w->from, array)) {
        wide number = widen_value(w, array), base = widen_uniform(ir_i64(w->to, 0));
        for (uint32_t i = 0; i < kernel->parameter_count; i++) {
            const vm_variable *p = &kernel->variables.at[i];
            if (!p->read && !p->written)
                continue;
            wide chosen = widen_logic(w, KERNEL_OP_EQ, number, widen_uniform(ir_i64(w->to, i + 1)));
            wide data = widen_uniform(ir_word(w->to, KERNEL_I64, p->word));
            base = widen_apply(w, KERNEL_OP_SELECT, KERNEL_I64, (wide[]){data, base, chosen});
        }
        offset = widen_apply(w, KERNEL_OP_ADD, KERNEL_I64, (wide[]){base, offset});
    }
    if (!widen_is_hopeful(w, v) || w->retreat)
        EACH_PART(p, w, offset.axes)
            offset.part[p] =
                IR_EMIT(w->to, IR_ANCHOR, ir_type_of(w->to, offset.part[p]), 0, offset.part[p]);
    return widen_share(w, offset);
}

static bool is_same_place(const ir_function *f, ir_value a, ir_value b) {
    return ir_operand(f, a, 0) == ir_operand(f, b, 0) && ir_operand(f, a, 1) == ir_operand(f, b, 1);
}

/* The processor gathers only a few lines at a time, and one that it lets go part written is dear.
 * That rules out short rows, and stores to many places. */
bool widen_may_stream(const widener *w) {
    const ir_function *f = w->from;
    const ir_assumptions *assumed = &f->context->assumptions;
    const vm_function *kernel = f->context->kernel;
    if (!assumed->vast || !assumed->disjoint || kernel->features & VM_USES_ATOMICS)
        return false;
    if (kernel->block_items) /* a sweep stores to one place, and a whole batch is several lines */
        return jit_span(&w->schedule, 0) == (int)kernel->block_items;
    if (jit_has_private_arrays(kernel) || kernel->features & VM_COOPERATES ||
        assumed->words[VM_WORD_SIZE + w->schedule.axis] < SHORTEST_STREAMED_ROW)
        return false;
    int places = 0;
    for (ir_value v = 1, last = 0; v < f->code.count; v++) {
        if (ir_at(f, v)->op != IR_STORE || (w->records[v] && w->records[v]->last != v))
            continue;
        places += !last || !is_same_place(f, v, last);
        last = v;
    }
    return places <= MOST_STREAMS;
}

/* The array's bit in ir_context.streamed, if it would only push others out of the caches. */
static uint64_t stream_bit(const widener *w, ir_value v) {
    const vm_function *kernel = w->from->context->kernel;
    const vm_variable *array = ir_array(w->from, ir_operand(w->from, v, 0));
    return array && !array->read && array - kernel->variables.at < 64
               ? UINT64_C(1) << (array - kernel->variables.at)
               : 0;
}

/* A plain store that misses holds up all the streamed ones behind it, so borders stream too. */
static bool streams_alone(const widener *w, ir_value v) {
    return !w->hopeful && !w->axes && w->from->context->streamed & stream_bit(w, v);
}

/* The access lane by lane. */
static wide access_scattered(widener *w, ir_value v, const access *a) {
    ir_function *f = w->to;
    unsigned lanes = widen_lanes(w, a->axes);
    wide offsets = widen_locate(w, v, widen_value(w, a->offset)),
         mask = widen_mask_along(w, a->axes);
    wide loaded = {.axes = a->axes};
    EACH_PART(p, w, a->axes) {
        ir_value offset = ir_splat(f, offsets.part[p], lanes),
                 active = ir_splat(f, mask.part[p], lanes);
        if (a->value)
            IR_EMIT(f, streams_alone(w, v) ? IR_STREAM : IR_SCATTER, IR_VOID, 0, a->array, offset,
                    ir_splat(f, a->value->part[p], lanes), active);
        else
            loaded.part[p] =
                IR_EMIT(f, IR_GATHER, ((ir_type){a->type, lanes}), 0, a->array, offset, active);
    }
    return widen_share(w, loaded);
}

/* How to store whole vectors that lie one after another. A loop leaves too many cache lines part
 * written to stream; and the driver aligns streams by items, which its trips are not. */
static ir_op whole_store(widener *w, ir_value v) {
    bool suits = w->streams && w->schedule.lanes > 1 &&
                 (w->from->context->kernel->block_items || !ir_loop_around(w->from, v));
    uint64_t bit = suits ? stream_bit(w, v) : 0;
    w->to->context->streamed |= bit;
    return bit ? IR_STREAM : IR_STORE_RUN;
}

static int64_t stored_size(const widener *w, ir_value store) {
    return (int64_t)kernel_type_size(ir_type_of(w->from, ir_operand(w->from, store, 2)).element);
}

/* The access as runs, from each row's first offset. */
static wide access_in_runs(widener *w, ir_value v, const access *a, wide firsts, wide mask) {
    ir_function *f = w->to;
    unsigned lanes = w->schedule.lanes;
    int64_t stride = widen_motion(w, a->offset).stride;
    bool whole =
        a->value && !mask.axes && ir_equals(f, mask.part[0], true) && stride == stored_size(w, v);
    wide loaded = {.axes = a->axes};
    firsts = widen_locate(w, v, firsts);
    EACH_PART(p, w, a->axes) {
        ir_value offset = widen_first_lane(w, firsts.part[p], stride, p);
        ir_value active = ir_splat(f, mask.part[p], lanes);
        if (a->value)
            IR_EMIT(f, whole ? whole_store(w, v) : IR_STORE_RUN, IR_VOID, (uint64_t)stride,
                    a->array, offset, ir_splat(f, a->value->part[p], lanes), active);
        else
            loaded.part[p] = IR_EMIT(f, IR_LOAD_RUN, ((ir_type){a->type, lanes}), (uint64_t)stride,
                                     a->array, offset, active);
    }
    return widen_share(w, loaded);
}

/* Whether the loads near this one read its array several times over. */
static bool is_in_stencil(const ir_function *f, ir_value load) {
    enum { NEAR = 64, FEWEST_LOADS = 3 };
    int loads = 0;
    for (ir_value v = load > NEAR ? load - NEAR : 1; v < f->code.count && v < load + NEAR; v++)
        loads += ir_at(f, v)->op == IR_LOAD && ir_operand(f, v, 0) == ir_operand(f, load, 0);
    return loads >= FEWEST_LOADS;
}

/* Most of a stencil's loads find their lines at hand, so by itself it keeps too few on their way
 * from memory. */
static void prefetch_run(widener *w, ir_value v, const access *a, wide firsts) {
    const ir_context *context = w->from->context;
    int64_t stride = widen_motion(w, a->offset).stride;
    if (!context->assumptions.vast || context->kernel->features & VM_COOPERATES ||
        ir_at(w->from, v)->immediate != KERNEL_GLOBAL || ir_loop_around(w->from, v) ||
        stride != (int64_t)kernel_type_size(a->type) || !is_in_stencil(w->from, v) ||
        (int64_t)context->assumptions.words[VM_WORD_SIZE + w->along] < PREFETCH_DISTANCE / stride)
        return;
    EACH_PART(p, w, firsts.axes)
        for (int64_t at = 0; at < stride * jit_span(&w->schedule, w->along); at += CACHE_LINE)
            IR_EMIT(w->to, IR_PREFETCH, IR_VOID, 0, a->array,
                    ir_binary(w->to, KERNEL_OP_ADD, firsts.part[p],
                              ir_i64(w->to, PREFETCH_DISTANCE + at)));
}

wide widen_gather(widener *w, ir_value v) {
    access a = access_of(w, v, NULL);
    return access_scattered(w, v, &a);
}

void widen_load(widener *w, ir_value v) {
    ir_function *f = w->to;
    access a = access_of(w, v, NULL);
    if (!a.linear) {
        w->map[v].value = widen_irregular_load(w, v);
        return;
    }
    const widened *offset = &w->map[a.offset];
    wide lanes = widen_mask_along(w, a.axes);
    ir_value safe = offset->holds;
    if (!is_unchecked(w, v)) {
        lanes = widen_uniform(ir_bool(f, true));
        safe = ir_binary(f, KERNEL_OP_AND, ir_binary(f, KERNEL_OP_AND, safe, offset->inside),
                         widen_all(w, widen_mask_along(w, a.axes & ~w->lane_axis)));
    }
    if (widen_is_hopeful(w, v)) {
        w->map[v].value = access_in_runs(w, v, &a, widen_guard(w, safe, offset->value), lanes);
        prefetch_run(w, v, &a, offset->value);
        return;
    }
    wide loaded = widen_declare(w, ir_type_of(w->from, v).element, a.axes);
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, safe), IR_RARE);
    widen_write(w, loaded,
                ir_equals(f, offset->holds, true)
                    ? access_in_runs(w, v, &a, offset->value, widen_mask_along(w, a.axes))
                    : access_scattered(w, v, &a));
    ir_else(f, region);
    widen_write(w, loaded, access_in_runs(w, v, &a, offset->value, lanes));
    ir_close(f, region);
    w->map[v].value = widen_read(w, loaded);
}

/* Replaces vectors of fields by as many vectors of records. */
static void zip(ir_function *f, ir_value *vectors, int count) {
    ir_value fields[2][JIT_MOST_FIELDS] = {{0}};
    if (count <= 3) {
        memcpy(fields[0], vectors, count * sizeof *vectors);
        for (int i = 0; i < count; i++)
            vectors[i] = ir_emit(f, IR_ZIP, ir_type_of(f, fields[0][0]), i, count, fields[0]);
        return;
    }
    for (int i = 0; i < count; i++)
        fields[i % 2][i / 2] = vectors[i];
    zip(f, fields[0], count / 2);
    zip(f, fields[1], count / 2);
    for (int i = 0; i < count; i += 2) {
        vectors[i] = fields[0][i / 2], vectors[i + 1] = fields[1][i / 2];
        zip(f, vectors + i, 2);
    }
}

/* Whether every item of the batch is sure to store a record right after its neighbour's. */
static bool packs_records(const widener *w, const jit_record *record, ir_value v) {
    return record && w->hopeful && w->schedule.lanes > 1 && !w->mask.axes && is_run(w, v) &&
           ir_equals(w->to, w->map[ir_operand(w->from, v, 1)].holds, true) &&
           widen_motion(w, ir_operand(w->from, v, 1)).stride == record->count * stored_size(w, v);
}

static void store_records(widener *w, const jit_record *record) {
    ir_function *f = w->to;
    ir_value first = record->stores[0], offset = ir_operand(w->from, first, 1);
    int64_t size = stored_size(w, first);
    wide fields[JIT_MOST_FIELDS];
    unsigned axes = w->of[offset].varies;
    for (int i = 0; i < record->count; i++) {
        fields[i] = widen_value(w, ir_operand(w->from, record->stores[i], 2));
        axes |= fields[i].axes;
    }
    EACH_PART(p, w, axes) {
        ir_value vectors[JIT_MOST_FIELDS];
        for (int i = 0; i < record->count; i++)
            vectors[i] = ir_splat(f, fields[i].part[p], w->schedule.lanes);
        zip(f, vectors, record->count);
        ir_value start = widen_first_lane(w, w->map[offset].value.part[p], record->count * size, p);
        for (int i = 0; i < record->count; i++)
            IR_EMIT(f, whole_store(w, first), IR_VOID, (uint64_t)size, widen_array(w, first),
                    ir_binary(f, KERNEL_OP_ADD, start, ir_i64(f, i * size * w->schedule.lanes)),
                    vectors[i], ir_splat(f, ir_bool(f, true), w->schedule.lanes));
    }
}

/* Masked stores are slow without AVX-512, and no other thread can see the workspace. */
static bool may_rewrite_lanes(const widener *w, ir_value v, const access *a) {
    return vm_cpu_isa() != VM_AVX512 && widen_motion(w, a->offset).gait == IR_LINEAR &&
           widen_motion(w, a->offset).stride == stored_size(w, v) && w->mask.axes == w->lane_axis &&
           w->lane_axis && !is_unchecked(w, v);
}

static void store_alone(widener *w, ir_value v) {
    wide value = widen_value(w, ir_operand(w->from, v, 2));
    access a = access_of(w, v, &value);
    const widened *offset = &w->map[a.offset];
    if (!a.linear) {
        access_scattered(w, v, &a);
    } else if (may_rewrite_lanes(w, v, &a)) {
        wide every_lane = widen_uniform(ir_bool(w->to, true));
        access load = a;
        load.value = NULL;
        wide old = access_in_runs(w, v, &load, offset->value, every_lane);
        value = widen_apply(w, KERNEL_OP_SELECT, a.type,
                            (wide[]){value, old, widen_mask_along(w, a.axes)});
        access_in_runs(w, v, &a, offset->value, every_lane);
    } else if (widen_is_hopeful(w, v)) {
        access_in_runs(w, v, &a, widen_guard(w, offset->holds, offset->value),
                       widen_mask_along(w, a.axes));
    } else {
        ir_value region = ir_open_if(w->to, ir_unary(w->to, KERNEL_OP_NOT, offset->holds), IR_RARE);
        access_scattered(w, v, &a);
        ir_else(w->to, region);
        access_in_runs(w, v, &a, offset->value, widen_mask_along(w, a.axes));
        ir_close(w->to, region);
    }
}

void widen_store(widener *w, ir_value v) {
    const jit_record *record = w->records[v];
    if (!packs_records(w, record, v))
        store_alone(w, v);
    if (!record || v != record->last)
        return;
    bool all = true;
    for (int i = 0; i < record->count; i++)
        all &= packs_records(w, record, record->stores[i]);
    if (all)
        store_records(w, record);
    for (int i = 0; i < record->count && !all; i++)
        if (packs_records(w, record, record->stores[i]))
            store_alone(w, record->stores[i]);
}
