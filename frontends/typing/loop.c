/* Iterators, and loops that combine values. An integer iterator's counter moves by 1 and stops at
 * its bound, so that it cannot overflow and the translator sees a counted loop. */
#include "frontends/typing/infer.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

/* An iterator's tag, which says what its third item is. */
enum {
    OVER_ITEMS, /* a sequence, in which the counter is a position */
    UPWARDS,    /* what to add to the counter */
    UPWARDS_FROM_NATURAL,
    DOWNWARDS,
    OVER_FLOATS, /* the step; and the bound is included */
};

const value *loop_range(typer *t, term *start, term *stop, term *step, bool inclusive) {
    term_check(t, term_with(t, KERNEL_OP_NE, step, 0), t->rules->value_error,
               inclusive ? "'for' step is zero" : "range() arg 3 must not be zero");
    const value *items[] = {value_number(t, start, true), value_number(t, stop, true),
                            value_number(t, step, true)};
    return value_make(t,
                      (value){.kind = VALUE_RANGE, .tag = inclusive, .count = 3, .items = items});
}

term *loop_range_length(typer *t, const value *range) {
    term *start = range->items[0]->term, *stop = range->items[1]->term,
         *step = range->items[2]->term;
    term *down = term_with(t, KERNEL_OP_LT, step, 0);
    term *low = term_select(t, down, stop, start), *high = term_select(t, down, start, stop);
    term *span = term_convert(t, term_binary(t, KERNEL_OP_SUB, high, low), KERNEL_U64);
    term *stride = term_convert(t, term_unary(t, KERNEL_OP_ABS, step), KERNEL_U64);
    term *steps =
        term_binary(t, KERNEL_OP_FLOOR_DIV, term_with(t, KERNEL_OP_SUB, span, !range->tag), stride);
    steps = term_convert(t, term_with(t, KERNEL_OP_MIN, steps, INT64_MAX - 1), KERNEL_I64);
    term *any = term_binary(t, range->tag ? KERNEL_OP_LE : KERNEL_OP_LT, low, high);
    return term_select(t, any, term_with(t, KERNEL_OP_ADD, steps, 1), term_i64(t, 0));
}

static const value *iterator(typer *t, int tag, term *counter, term *bound, const value *third) {
    const value *items[] = {value_number(t, counter, true), value_number(t, bound, true), third};
    return value_make(t, (value){.kind = VALUE_ITERATOR, .tag = tag, .count = 3, .items = items});
}

/* To include its stop, the counter runs one behind; or, where there is no room behind the start,
 * the bound moves one on. */
static const value *iterate_by_one(typer *t, const value *range, int64_t step) {
    term *start = range->items[0]->term, *stop = range->items[1]->term, *lag = term_i64(t, 0);
    if (range->tag) {
        term *room = term_with(t, KERNEL_OP_NE, start, step > 0 ? INT64_MIN : INT64_MAX);
        lag = term_select(t, room, term_i64(t, step), lag);
        start = term_binary(t, KERNEL_OP_SUB, start, lag);
        stop = term_binary(t, KERNEL_OP_ADD, stop,
                           term_binary(t, KERNEL_OP_SUB, term_i64(t, step), lag));
    }
    bool natural = term_is_constant(start) && start->natural;
    int tag = step < 0 ? DOWNWARDS : natural ? UPWARDS_FROM_NATURAL : UPWARDS;
    return iterator(t, tag, start, stop, value_number(t, lag, true));
}

const value *loop_iterate(typer *t, const value *sequence) {
    const term *step = sequence->kind == VALUE_RANGE ? sequence->items[2]->term : NULL;
    if (step && (term_equals(step, 1) || term_equals(step, -1)))
        return iterate_by_one(t, sequence, term_integer(step));
    return iterator(t, OVER_ITEMS, term_i64(t, 0), sequence_length(t, sequence), sequence);
}

/* The last integer within a float limit. If there is none, a limit that lies before the start. */
static term *whole_limit(typer *t, term *limit, term *start, term *step) {
    term *down = term_with(t, KERNEL_OP_LT, step, 0), *above = term_unary(t, KERNEL_OP_CEIL, limit);
    term *whole = term_select(t, down, above, term_unary(t, KERNEL_OP_FLOOR, limit));
    term *before =
        term_binary(t, KERNEL_OP_ADD, start, term_select(t, down, term_i64(t, 1), term_i64(t, -1)));
    term *ordered = term_binary(t, KERNEL_OP_EQ, limit, limit);
    return term_select(t, ordered, term_convert(t, whole, KERNEL_I64), before);
}

const value *loop_count(typer *t, const value *start, const value *limit, const value *step) {
    term *first = scalar_real(t, start, "the loop's start")->term;
    term *last = scalar_real(t, limit, "the loop's limit")->term;
    term *by = scalar_real(t, step, "the loop's step")->term;
    bool floats = vm_is_float(term_type(first)) || vm_is_float(term_type(by));
    kernel_type type = floats ? KERNEL_F64 : KERNEL_I64;
    first = term_convert(t, first, type);
    by = term_convert(t, by, type);
    last = !floats && vm_is_float(term_type(last)) ? whole_limit(t, last, first, by)
                                                   : term_convert(t, last, type);
    const value *range = loop_range(t, first, last, by, true);
    return floats ? iterator(t, OVER_FLOATS, first, last, range->items[2]) : loop_iterate(t, range);
}

term *loop_is_done(typer *t, const value *it) {
    if (it->kind != VALUE_ITERATOR)
        return typer_fail(t, "%s is not an iterator", value_name(t, it))->term;
    term *counter = it->items[0]->term, *bound = it->items[1]->term;
    counter->natural |= it->tag == OVER_ITEMS || it->tag == UPWARDS_FROM_NATURAL;
    if (it->tag != OVER_FLOATS)
        return term_binary(t, it->tag == DOWNWARDS ? KERNEL_OP_LE : KERNEL_OP_GE, counter, bound);
    term *up = term_with(t, KERNEL_OP_GT, it->items[2]->term, 0);
    term *below = term_binary(t, KERNEL_OP_LE, counter, bound);
    term *goes_on = term_select(t, up, below, term_binary(t, KERNEL_OP_GE, counter, bound));
    return term_unary(t, KERNEL_OP_NOT, goes_on);
}

const value *loop_next(typer *t, const value *it, const value **item) {
    term *counter = it->items[0]->term, *step = term_i64(t, it->tag == DOWNWARDS ? -1 : 1);
    const value *third = it->items[2];
    if (it->tag == OVER_ITEMS) {
        *item = sequence_item(t, third, counter);
    } else if (it->tag == OVER_FLOATS) {
        *item = it->items[0];
        step = third->term;
    } else {
        *item = value_number(t, term_binary(t, KERNEL_OP_ADD, counter, third->term), true);
    }
    term *next = term_binary(t, KERNEL_OP_ADD, counter, step);
    return iterator(t, it->tag, next, it->items[1]->term, third);
}

/* ---- Loops that combine values ---- */

/* Code that is made only to learn its types is thrown away. */
typedef struct trial {
    piece *piece;
    uint32_t piece_count;
} trial;

static trial begin_trial(typer *t) {
    trial before = {t->piece, t->instance->pieces.count};
    term_place(t, 0);
    return before;
}

static void end_trial(typer *t, trial before) {
    t->piece = before.piece;
    t->instance->pieces.count = before.piece_count;
}

const value *loop_accumulator(typer *t, uint32_t owner, const value *start, const value *item,
                              loop_operator how) {
    trial before = begin_trial(t);
    const value *shape, *wider = merge_vary(t, owner, start, true);
    do {
        shape = wider;
        wider =
            merge_join(t, owner, shape, how.combine(t, shape, item ? item : shape, how.context));
    } while (wider != shape && wider->kind != VALUE_CONFLICT && !typer_failed(t) && !t->ended);
    end_trial(t, before);
    if (wider->kind == VALUE_CONFLICT || t->ended)
        return typer_fail(t, "what the operator gives %s\nmake it give what it takes",
                          t->ended ? "is unknown, as it never returns" : wider->text);
    merge_assign(t, owner, start, wider);
    return wider;
}

static const value *read_leaf(typer *t, const value *leaf, void *context) {
    (void)context;
    return value_with_term(t, leaf, term_read(t, leaf->term));
}

const value *loop_read(typer *t, const value *variables) {
    return value_map(t, variables, read_leaf, NULL);
}

const value *loop_fold(typer *t, const value *sequence, const value *start, loop_operator how) {
    enum { MOST_UNROLLED = 16 };
    term *length = sequence_length(t, sequence);
    int first = !start;
    if (!start) {
        term_check(t, term_with(t, KERNEL_OP_GT, length, 0), t->rules->value_error,
                   "the sequence is empty");
        start = term_equals(length, 0) ? typer_fail(t, "the sequence is empty")
                                       : sequence_item(t, sequence, term_i64(t, 0));
    }
    if (term_is_constant(length) &&
        (length->bits <= MOST_UNROLLED || sequence_is_tuple(sequence))) {
        for (int i = first; i < (int)length->bits && !typer_failed(t); i++)
            start = how.combine(t, start, sequence_item(t, sequence, term_i64(t, i)), how.context);
        return start;
    }
    uint32_t owner = merge_begin(t);
    term *index = term_cell(t, term_i64(t, first));
    trial before = begin_trial(t);
    const value *sample = sequence_item(t, sequence, index);
    end_trial(t, before);
    const value *total = loop_accumulator(t, owner, start, sample, how);
    term_loop loop = term_begin_loop(t);
    term_jump(t, term_binary(t, KERNEL_OP_GE, index, length), loop.exit);
    const value *item = sequence_item(t, sequence, index);
    merge_assign(t, owner, how.combine(t, loop_read(t, total), item, how.context), total);
    term_assign(t, index, term_with(t, KERNEL_OP_ADD, index, 1));
    term_end_loop(t, loop);
    return loop_read(t, total);
}
