/* A pass is cut across one axis, so that what is left of it is always a box. */
#include "scheduler/stages.h"

#include "support/integer.h"

#include <math.h>

/* Cuts fall on multiples of these, to leave whole vectors along a row and whole tiles across. */
enum { ALONG_GRAIN = 1024, ACROSS_GRAIN = 16 };

static int64_t length(const stages *s, int axis) {
    return s->rest.box.end[axis] - s->rest.box.begin[axis];
}

static bool is_within_pass(const stages *s) {
    return s->axis >= 0 && s->next != s->rest.box.begin[s->axis];
}

static double slab_items(const stages *s) {
    return (double)vm_slice_items(&s->rest.box) / (double)length(s, s->axis);
}

double stages_items_left(const stages *s) {
    double done = is_within_pass(s) ? (double)(s->next - s->rest.box.begin[s->axis]) : 0;
    return portion_items(&s->rest) - (done > 0 ? done * slab_items(s) : 0);
}

static void choose_axis(stages *s) {
    s->axis = 0;
    for (int a = 1; a < KERNEL_MAX_AXES; a++)
        if (length(s, a) > length(s, s->axis))
            s->axis = a;
    s->next = s->rest.box.begin[s->axis];
}

static int64_t grain(const stages *s) {
    if (s->launch->kernel->features & VM_COOPERATES)
        return (int64_t)s->launch->words[VM_WORD_GROUP + s->axis];
    return length(s, s->axis) > (int64_t)ALONG_GRAIN * ACROSS_GRAIN ? ALONG_GRAIN : ACROSS_GRAIN;
}

portion stages_peek(stages *s, double items) {
    portion stage = s->rest;
    double passes = items / (double)vm_slice_items(&stage.box);
    /* A group that waits for earlier ones counts on their being in its own portion. */
    bool is_whole = passes >= 1 || s->launch->kernel->features & VM_MAY_WAIT;
    if (is_whole && !is_within_pass(s)) {
        if (passes < (double)(stage.end_pass - stage.first_pass))
            stage.end_pass = stage.first_pass + greatest(1, (int64_t)passes);
        return stage;
    }
    if (s->axis < 0)
        choose_axis(s);
    stage.end_pass = stage.first_pass + 1;
    stage.box.begin[s->axis] = s->next;
    double slabs = ceil(items / slab_items(s) / (double)grain(s)) * (double)grain(s);
    if (slabs < (double)(stage.box.end[s->axis] - s->next))
        stage.box.end[s->axis] = s->next + (int64_t)slabs;
    return stage;
}

void stages_advance(stages *s, const portion *stage) {
    bool ends_pass = s->axis < 0 || stage->box.end[s->axis] == s->rest.box.end[s->axis];
    if (ends_pass)
        s->rest.first_pass = stage->end_pass;
    if (s->axis >= 0)
        s->next = ends_pass ? s->rest.box.begin[s->axis] : stage->box.end[s->axis];
}
