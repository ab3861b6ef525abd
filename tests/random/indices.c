/* Integers that follow the ids, in the shapes that a vectoriser reasons about: affine, narrowed,
 * clamped and wrapped. */
#include "tests/random/writer.h"

#include <inttypes.h>

/* From 0 along the axis, whatever the offset. Each way gives the same value. */
void write_position(writer *w, int axis) {
    const plan *kernel = w->kernel;
    if (w->signature->grouped && writer_percent(w, 25))
        write_words(w, "group_id %d group_size %d mul local_id %d add", axis, axis, axis);
    else if (writer_percent(w, 5))
        write_words(w, "global_id %d convert i32 global_offset %d convert i32 sub convert i64",
                    axis, axis);
    else if (kernel->offset_kind == PLAN_ANY_OFFSET)
        write_words(w, "global_id %d global_offset %d sub", axis, axis);
    else if (kernel->offset_kind == PLAN_KNOWN_OFFSET)
        write_words(w, "global_id %d %" PRId64 " add", axis, -kernel->offset[axis]);
    else
        write_words(w, "global_id %d", axis);
}

static const char *size_query(unsigned axes) {
    return axes & PLAN_IN_GROUP ? "group_size" : "global_size";
}

static void write_peer_position(writer *w, int axis, bool in_group, int peer) {
    write_words(w, "$peer%d", peer);
    for (int lower = 0; lower < axis; lower++)
        write_words(w, "group_size %d div", lower);
    if (axis + 1 < w->kernel->axes)
        write_words(w, "group_size %d rem", axis);
    if (!in_group)
        write_words(w, "group_id %d group_size %d mul add", axis, axis);
}

static void write_position_of(writer *w, unsigned axes, bool transposed, int peer) {
    bool first = true;
    for (int i = 0; i < KERNEL_MAX_AXES; i++) {
        int axis = transposed ? i : KERNEL_MAX_AXES - 1 - i;
        if (!(axes & 1U << axis))
            continue;
        if (!first)
            write_words(w, "%s %d mul", size_query(axes), axis);
        if (peer)
            write_peer_position(w, axis, axes & PLAN_IN_GROUP, peer);
        else if (axes & PLAN_IN_GROUP)
            write_words(w, "local_id %d", axis);
        else
            write_position(w, axis);
        if (!first)
            write_words(w, "add");
        first = false;
    }
    if (first)
        write_words(w, "0");
}

void write_flat_position(writer *w, unsigned axes, bool transposed) {
    write_position_of(w, axes, transposed, 0);
}

void write_flat_size(writer *w, unsigned axes) {
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        if (axes & 1U << axis)
            write_words(w, "%s %d%s", size_query(axes), axis,
                        axes & ((1U << axis) - 1) ? " mul" : "");
}

void write_place(writer *w) {
    write_flat_position(w, plan_all_axes(w->kernel) | PLAN_IN_GROUP, false);
}

void write_group_size(writer *w) {
    write_flat_size(w, plan_all_axes(w->kernel) | PLAN_IN_GROUP);
}

static bool is_integer(const writer *w, const variable *candidate, const variable *wanted) {
    (void)wanted;
    return !candidate->type.rank && vm_is_integer(candidate->type.element) &&
           !(candidate->varies & ~w->here.varies);
}

/* Positive, and the same for all work-items. */
static void write_factor(writer *w) {
    static const int factors[] = {2, 2, 3, 4, 5, 7, 8, 16, 64, 100, 256};
    int kind = writer_between(w, 0, 9);
    if (kind < 3 && !w->here.function)
        write_words(w, "$n");
    else if (kind == 3)
        write_words(w, "global_size %d", writer_between(w, 0, w->kernel->axes - 1));
    else if (kind == 4 && w->signature->grouped)
        write_words(w, "%s %d", w->names % 2 ? "group_size" : "num_groups",
                    writer_between(w, 0, 2));
    else
        write_words(w, "%d", CHANCE_PICK(&w->random, factors));
}

static void write_id(writer *w, int axis) {
    int kind = writer_between(w, 0, 9);
    if (w->signature->cooperates && writer_percent(w, 10))
        write_words(w, "lane_id");
    else if (kind < 4 && w->signature->grouped)
        write_words(w, "%s %d", kind < 2 ? "local_id" : "group_id", axis);
    else if (kind % 2)
        write_words(w, "global_id %d", axis);
    else
        write_position(w, axis);
}

/* Mostly an axis that the expression may vary along. */
static int draw_axis(writer *w) {
    int axis = writer_percent(w, 30) ? 0 : writer_between(w, 0, w->kernel->axes - 1);
    for (int tries = 1; tries < w->kernel->axes && !(w->here.varies & 1U << axis); tries++)
        axis = (axis + 1) % w->kernel->axes;
    return axis;
}

static void write_term(writer *w) {
    int axis = draw_axis(w);
    const variable *integer = writer_find(w, is_integer, (variable){0});
    if (w->here.varies & 1U << axis && writer_percent(w, 65)) {
        write_id(w, axis);
    } else if (integer && writer_percent(w, 75)) {
        write_get(w, integer);
        write_convert(w, integer->type.element, KERNEL_I64);
    } else if (writer_percent(w, 30)) {
        write_words(w, "pass_id");
    } else if (writer_percent(w, 25)) {
        /* Ids and queries exist past the range's axes too. */
        const char *query = writer_percent(w, 50) ? "global_offset" : "global_size";
        write_words(w, "%s %d", w->kernel->axes == 1 && w->names % 2 ? "global_id" : query,
                    writer_between(w, 1, 2));
    } else {
        write_factor(w);
    }
}

/* Arithmetic in a narrower type, which may wrap between one work-item and the next. */
static void write_narrowing(writer *w) {
    static const kernel_type types[] = {KERNEL_I32, KERNEL_I32, KERNEL_I32, KERNEL_U32, KERNEL_U32,
                                        KERNEL_U8,  KERNEL_U8,  KERNEL_I8,  KERNEL_I16, KERNEL_U16};
    kernel_type type = CHANCE_PICK(&w->random, types);
    write_convert(w, KERNEL_I64, type);
    if (writer_percent(w, 50)) {
        uint64_t edge = writer_percent(w, 30) ? UINT64_C(1) << (8 * kernel_type_size(type) - 1) : 0;
        write_constant(w, type, edge + (uint64_t)writer_between(w, -9, 4));
        write_scalar_op(w, writer_percent(w, 75) ? KERNEL_OP_ADD : KERNEL_OP_MUL, type);
    }
    write_convert(w, type, KERNEL_I64);
}

static void write_adjustment(writer *w) {
    static const char *const by_factor[] = {"mul",       "mul",       "mul", "div", "rem",
                                            "floor_div", "floor_mod", "min", "max", "sub"};
    static const char *const by_constant[] = {"shl", "shr", "and", "or", "xor"};
    static const char *const unary[] = {"neg", "not", "abs"};
    int kind = writer_between(w, 0, 19);
    if (kind < 5) {
        write_words(w, "%d add", writer_between(w, -5, 5));
    } else if (kind < 10) {
        write_factor(w);
        write_words(w, "%s", CHANCE_PICK(&w->random, by_factor));
    } else if (kind < 13) {
        write_term(w);
        write_words(w, writer_percent(w, 70) ? "add" : "sub");
    } else if (kind < 16) {
        write_narrowing(w);
    } else if (kind < 18) {
        write_words(w, "%d", writer_between(w, 1, 3));
        write_words(w, "%s", CHANCE_PICK(&w->random, by_constant));
    } else if (kind < 19) {
        write_words(w, "neg global_size %d add 1 sub", writer_between(w, 0, w->kernel->axes - 1));
    } else {
        write_words(w, "%s", CHANCE_PICK(&w->random, unary));
    }
}

/* A positive number that tends to fall inside the range. */
static void write_knot(writer *w, int axis) {
    int kind = writer_between(w, 0, 3);
    if (kind == 0)
        write_words(w, "global_size %d 2 div 1 add", axis);
    else if (kind == 1)
        write_words(w, "global_size %d %d sub 1 max", axis, writer_between(w, 0, 12));
    else
        write_words(w, "%d", kind == 2 ? writer_between(w, 1, 40) : writer_between(w, 63, 100));
}

/* Linear but for a bend or a jump, and about as large as a position. Used as an index it stays in
 * bounds on both sides of the bend, so that no bounds check makes up for a wrong guess. */
static void write_piecewise(writer *w, int axis) {
    static const char *const bends[] = {"min", "min", "max",       "max",
                                        "rem", "rem", "floor_mod", "div"};
    static const char *const tests[] = {"lt", "le", "gt", "ge", "eq", "ne"};
    write_position(w, axis);
    if (writer_percent(w, 20))
        write_words(w, "not global_size %d add", axis);
    int kind = writer_between(w, 0, 9), shift = writer_between(w, 1, 60);
    if (kind < 5) {
        write_knot(w, axis);
        write_words(w, "%s", CHANCE_PICK(&w->random, bends));
    } else if (kind < 7) {
        write_words(w, writer_percent(w, 50) ? "dup %d add" : "%d", shift % 4 + 1);
        write_position(w, axis);
        write_knot(w, axis);
        write_words(w, "%s select", CHANCE_PICK(&w->random, tests));
    } else if (kind < 9) {
        write_words(w, "%d sub convert u8 convert i64 %d sub", shift,
                    writer_percent(w, 50) ? 190 : 0);
    } else {
        write_words(w, "%d add convert i32 convert i64 %d sub", INT32_MAX - shift,
                    INT32_MAX - shift);
    }
}

void write_affine(writer *w) {
    writer_open_part(w);
    int axis = draw_axis(w);
    bool piecewise = w->here.varies & 1U << axis && writer_percent(w, 30);
    if (piecewise)
        write_piecewise(w, axis);
    else
        write_term(w);
    for (int left = writer_between(w, piecewise ? -2 : 0, piecewise ? 1 : 3); left > 0; left--) {
        writer_open_part(w);
        write_adjustment(w);
        writer_close_part(w, 0);
    }
    writer_close_part(w, KERNEL_I64);
}

void write_is_within(writer *w, const variable *index, const char *limit) {
    const char *name = index->name;
    switch (writer_between(w, 0, 2)) {
    case 0: write_words(w, "$%s 0 ge $%s %s lt and", name, name, limit); break;
    case 1: write_words(w, "$%s 0 lt $%s %s ge or not", name, name, limit); break;
    default: write_words(w, "$%s convert u64 %s convert u64 lt", name, limit);
    }
}

/* Python's negative indices, or the wrap at a torus's edge, and then 0 for what is still out. */
static void write_selected(writer *w, const char *limit) {
    variable index = write_variable(w, "i", vm_scalar(KERNEL_I64));
    const char *name = index.name;
    write_set(w, &index);
    if (writer_percent(w, 40))
        write_words(w, "$%s %s add $%s $%s 0 lt select set $%s", name, limit, name, name, name);
    else if (writer_percent(w, 40))
        write_words(w, "$%s %s sub $%s $%s %s ge select set $%s", name, limit, name, name, limit,
                    name);
    write_words(w, "$%s 0", name);
    write_is_within(w, &index, limit);
    write_words(w, "select");
}

void write_bounded(writer *w, const char *limit) {
    w->budget--;
    writer_open_part(w);
    if (writer_percent(w, 80))
        write_affine(w);
    else
        write_expression(w, KERNEL_I64, 1);
    switch (writer_between(w, 0, 10)) {
    case 0:
    case 1: write_words(w, "0 max %s 1 sub min", limit); break;
    case 2: write_words(w, "%s 1 sub min 0 max", limit); break;
    case 3:
        write_words(w, "convert i32 0i32 max %s convert i32 1i32 sub min convert i64", limit);
        break;
    case 4: write_words(w, "%s floor_mod", limit); break;
    case 5: write_words(w, "%s rem abs", limit); break;
    case 6: write_words(w, "convert u32 %s convert u32 rem convert i64", limit); break;
    case 7: write_words(w, "%s 1 sub and", limit); break;
    case 8: write_words(w, "convert u8 convert i64 %s 1 sub min", limit); break;
    default: write_selected(w, limit);
    }
    writer_close_part_with(w, "0");
}

typedef struct slot_count {
    char text[24];
} slot_count;

static slot_count count_slots(const plan_dimension *dimension) {
    slot_count count = {"$n"};
    if (!dimension->times_n || dimension->slots > 1)
        snprintf(count.text, sizeof count.text, "%d%s", dimension->slots,
                 dimension->times_n ? " $n mul" : "");
    return count;
}

static bool has_one_slot(const plan_dimension *dimension) {
    return dimension->slots == 1 && !dimension->times_n;
}

void write_first_slot(writer *w, const plan_dimension *dimension, int shift) {
    if (dimension->mirrored) {
        write_flat_size(w, dimension->axes);
        write_words(w, "1 sub");
    }
    write_position_of(w, dimension->axes, dimension->transposed, dimension->peer);
    if (dimension->turn) {
        write_words(w, "%d add", dimension->turn);
        write_flat_size(w, dimension->axes);
        write_words(w, writer_percent(w, 70) ? "rem" : "floor_mod");
    }
    if (dimension->mirrored)
        write_words(w, "sub");
    if (dimension->axes && !dimension->blocked && !has_one_slot(dimension))
        write_words(w, "%s mul", count_slots(dimension).text);
    if (dimension->before + shift)
        write_words(w, "%d add", dimension->before + shift);
}

static bool counts_below(const writer *w, const variable *candidate, const variable *wanted) {
    (void)w;
    return (candidate->below && candidate->below <= wanted->below) ||
           (candidate->below_n && wanted->below_n);
}

/* A counter that stays below the number of slots, if there is one, or else any such number. */
static void write_slot(writer *w, const plan_dimension *dimension) {
    variable wanted = {.below = dimension->slots, .below_n = dimension->times_n};
    const variable *counter = writer_find(w, counts_below, wanted);
    if (counter && writer_percent(w, 80)) {
        write_get(w, counter);
        write_convert(w, counter->type.element, KERNEL_I64);
    } else if (w->budget > 0 && writer_percent(w, 40)) {
        write_bounded(w, count_slots(dimension).text);
    } else {
        write_words(w, "%d", writer_between(w, 0, dimension->slots - 1));
    }
}

void write_slot_index(writer *w, const plan_dimension *dimension, bool owned) {
    /* An array that nobody writes can be read as a stencil reads, up to the ends of its padding. */
    variable reach = {.below = dimension->before + 1 + dimension->after};
    const variable *tap = owned ? NULL : writer_find(w, counts_below, reach);
    if (tap) {
        write_first_slot(w, dimension, -dimension->before);
        write_get(w, tap);
        write_convert(w, tap->type.element, KERNEL_I64);
        write_words(w, "add");
    } else {
        int shift = owned ? 0 : writer_between(w, -dimension->before, dimension->after);
        write_first_slot(w, dimension, shift);
    }
    if (!has_one_slot(dimension)) {
        write_slot(w, dimension);
        if (dimension->blocked) {
            write_flat_size(w, dimension->axes);
            write_words(w, "mul");
        }
        write_words(w, "add");
    }
    if (writer_percent(w, 8))
        write_words(w, "convert %s convert i64", writer_percent(w, 50) ? "i32" : "u32");
}

void write_slot_view(writer *w, const plan_dimension *dimension, int d) {
    if (!dimension->axes)
        return;
    write_first_slot(w, dimension, 0);
    write_words(w, "dup %s", count_slots(dimension).text);
    if (!dimension->blocked) {
        write_words(w, "add slice %d", d);
        return;
    }
    write_words(w, "1 sub");
    write_flat_size(w, dimension->axes);
    write_words(w, "mul add 1 add slice %d", d);
    write_flat_size(w, dimension->axes);
    write_words(w, "step %d", d);
}

/* The victim follows from the seed and the range's size, and about a third of ranges have none. */
void write_is_victim(writer *w) {
    unsigned axes = plan_all_axes(w->kernel);
    write_flat_position(w, axes, false);
    if (!w->kernel->one_victim)
        write_words(w, "7 rem");
    write_words(w, "%d", (int)(w->kernel->seed % 1000) * 7919);
    write_flat_size(w, axes);
    write_words(w, "3 mul 2 div rem%s eq", w->kernel->one_victim ? "" : " 10 rem");
}
