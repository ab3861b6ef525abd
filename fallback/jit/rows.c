/* Drives native code over the rows of a slice. A *strip* is as many rows as a batch is thick.
 *
 * Strips take one call for all that lies between their margins, and one of the general code for
 * each margin. There are none at first. Where the hopeful code gives up, as it does at a stencil's
 * borders, that strip is felt out, which shows the margins for those that follow. */
#include "fallback/jit/runtime.h"
#include "support/integer.h"

#include <string.h>

enum { WIDEST_MARGIN = 16, CALLS_PER_POLL = 16, LONGEST_UNALIGNED = 256 };

typedef struct walk {
    jit_run *run;
    const jit_code *code;
    int axis, inner, outer; /* rows run along the first, and follow one another along the second */
    int64_t span;
    int64_t head, tail; /* the margins; the first is negative while they are not known */
    unsigned calls;
} walk;

/* Native code polls by itself only within a long call, and a full poll costs as much as a short
 * one. */
static bool may_go_on(walk *w) {
    return ++w->calls % CALLS_PER_POLL ? !vm_stopped(w->run->launch) : vm_poll(w->run->launch);
}

static void aim(walk *w, const vm_slice *box, int64_t first, int64_t limit) {
    jit_run *run = w->run;
    memcpy(run->id, box->begin, sizeof run->id);
    run->id[w->axis] = run->progress[0] = first;
    run->progress[1] = box->begin[w->inner];
    run->limit[0] = limit;
    run->limit[1] = box->end[w->inner];
}

/* Runs from `first` up to `limit` in each row of a box. */
static void run_general(walk *w, const vm_slice *box, int64_t first, int64_t limit) {
    if (first >= limit || box->begin[w->inner] == box->end[w->inner])
        return;
    aim(w, box, first, limit);
    for (; w->run->id[w->outer] < box->end[w->outer] && may_go_on(w); w->run->id[w->outer]++)
        w->code->general(w->run->words, w->run);
}

/* The same in whole strips, and for at least one batch. Gives the id up to which it has got in the
 * last strip that it began. That may be below items that were done, if it has overlapped them. */
static int64_t run_hopeful(walk *w, const vm_slice *box, int64_t first, int64_t limit) {
    aim(w, box, first, limit);
    w->run->version->hopeful(w->run->words, w->run);
    return w->run->progress[0];
}

/* For one strip. Code that streams steps back after one batch, so that the rest are aligned. */
static int64_t run_aligned(walk *w, const vm_slice *strip, int64_t first, int64_t limit) {
    jit_run *run = w->run;
    if (w->code->streams && w->code->overlaps && limit - first > 2 * w->span) {
        run->streamed_size = 0;
        if (run_hopeful(w, strip, first, first + w->span) == first)
            return first;
        first += w->span;
        if (run->streamed_size)
            first -=
                (int64_t)((uintptr_t)run->streamed % JIT_STREAM_ALIGNMENT) / run->streamed_size;
    }
    return run_hopeful(w, strip, first, limit);
}

/* The first id of the range, down to which a batch may overlap items that are done, or will be. */
static int64_t first_id(const walk *w, int axis) {
    return (int64_t)w->run->words[VM_WORD_OFFSET + axis];
}

/* Runs one batch that ends as near to the end of the strip as it can. Gives the new `at`, which is
 * lower if items that were done have been begun again and given up. */
static int64_t overlap_end(walk *w, const vm_slice *strip, int64_t at) {
    int64_t end = strip->end[w->axis], done = at;
    for (int64_t margin = 0;
         margin < least(end - at, WIDEST_MARGIN) && end - first_id(w, w->axis) >= margin + w->span;
         margin = 2 * margin + 1) {
        int64_t limit = end - margin;
        if (limit - at > w->span || !may_go_on(w))
            continue;
        if (run_hopeful(w, strip, limit - w->span, limit) == limit)
            return limit;
        done = limit - w->span;
    }
    return done;
}

/* Runs a strip from `at` on. Where the hopeful code gives up, the general code runs a stretch and
 * hands back. The stretch doubles while that is in vain, which bounds the work that is wasted. */
static void feel_out(walk *w, const vm_slice *strip, int64_t at) {
    int64_t end = strip->end[w->axis], lanes = w->code->general_lanes;
    w->head = -1;
    for (int64_t stretch = lanes; end - at >= w->span && may_go_on(w); stretch *= 2) {
        int64_t reached = run_aligned(w, strip, at, end);
        bool advanced = reached > at;
        if (advanced && w->head < 0)
            w->head = at - strip->begin[w->axis];
        stretch = advanced ? lanes : stretch;
        at = reached;
        if (end - at < w->span + (advanced && w->code->overlaps ? WIDEST_MARGIN : stretch))
            break;
        run_general(w, strip, at, at + stretch);
        at += stretch;
    }
    if (at < end && w->code->overlaps)
        at = overlap_end(w, strip, at);
    run_general(w, strip, at, end);
    w->tail = end - at;
    /* Anything wider is more likely to come of this strip's data. */
    if (w->head >= WIDEST_MARGIN + lanes || w->tail >= WIDEST_MARGIN + w->span)
        w->head = w->tail = 0;
}

/* Runs whole strips between their margins, up to the first that is given up. Gives the row after
 * the last that is done. */
static int64_t sweep(walk *w, vm_slice box) {
    int64_t first = box.begin[w->axis] + w->head, limit = box.end[w->axis] - w->tail;
    if (!w->code->overlaps)
        limit -= (limit - first) % w->span;
    int64_t reached = run_hopeful(w, &box, first, limit);
    vm_slice strip = box;
    strip.begin[w->inner] = box.end[w->inner] = w->run->progress[1];
    run_general(w, &box, box.begin[w->axis], first);
    run_general(w, &box, limit, box.end[w->axis]);
    if (strip.begin[w->inner] == strip.end[w->inner])
        return strip.end[w->inner];

    strip.end[w->inner] = strip.begin[w->inner] + w->run->version->schedule.copies[w->inner];
    if (reached == first) {
        feel_out(w, &strip, strip.begin[w->axis]);
    } else {
        run_general(w, &strip, strip.begin[w->axis], first);
        feel_out(w, &strip, reached);
        w->head = w->head < 0 ? w->head : first - strip.begin[w->axis];
    }
    return strip.end[w->inner];
}

/* Sets a box's end along an axis to make it one batch thick, and says whether it could. */
static bool cut_strip(const walk *w, vm_slice *strip, const vm_slice *slice, int a) {
    int copies = w->run->version->schedule.copies[a];
    if (slice->end[a] - strip->begin[a] < copies && w->code->overlaps &&
        slice->end[a] - first_id(w, a) >= copies)
        strip->begin[a] = slice->end[a] - copies;
    bool whole = slice->end[a] - strip->begin[a] >= copies;
    strip->end[a] = whole ? strip->begin[a] + copies : slice->end[a];
    return whole;
}

/* For a box that is one batch thick along the outer axis. Rows that stream are aligned one by one.
 */
static void run_layer(walk *w, const vm_slice *layer) {
    int64_t begin = layer->begin[w->axis], end = layer->end[w->axis];
    for (vm_slice strip = *layer; strip.begin[w->inner] < layer->end[w->inner] && may_go_on(w);
         strip.begin[w->inner] = strip.end[w->inner]) {
        if (!cut_strip(w, &strip, layer, w->inner)) {
            run_general(w, &strip, begin, end);
        } else if (w->head < 0 || end - begin < w->head + w->span + w->tail ||
                   (w->code->streams && end - begin > LONGEST_UNALIGNED)) {
            feel_out(w, &strip, begin);
        } else {
            int64_t rows = layer->end[w->inner] - strip.begin[w->inner];
            strip.end[w->inner] =
                layer->end[w->inner] - rows % (strip.end[w->inner] - strip.begin[w->inner]);
            strip.end[w->inner] = sweep(w, strip);
        }
    }
}

void jit_run_rows(jit_run *run, const vm_slice *slice) {
    const jit_schedule *schedule = &run->version->schedule;
    walk w = {.run = run,
              .code = run->code,
              .axis = schedule->axis,
              .inner = vm_nth_axis(schedule->axis, 1),
              .outer = vm_nth_axis(schedule->axis, 2),
              .span = jit_span(schedule, schedule->axis)};
    for (vm_slice layer = *slice;
         layer.begin[w.outer] < slice->end[w.outer] && !vm_stopped(run->launch);
         layer.begin[w.outer] = layer.end[w.outer]) {
        if (cut_strip(&w, &layer, slice, w.outer) && run->version->hopeful)
            run_layer(&w, &layer);
        else
            run_general(&w, &layer, layer.begin[w.axis], layer.end[w.axis]);
    }
}
