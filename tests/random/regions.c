/* Ifs, blocks, loops, and the ways out of them. Every loop has a counter that nothing else sets. */
#include "tests/random/writer.h"

enum { MOST_TRIPS = 4 };

/* A uniform region is one that the active items enter and leave together. */
static void write_opening(writer *w, const char *opening, bool uniform) {
    if (w->here.whole && !uniform) {
        w->here.whole = false;
        w->here.parted_at = w->indent;
        w->here.whole_jumps = writer_confine(w);
    }
    write_words(w, "%s", opening);
    w->indent++;
}

void write_open(writer *w, const char *opening) {
    write_opening(w, opening, false);
}

void write_end(writer *w) {
    if (--w->indent == w->here.parted_at) {
        w->here.whole = true;
        w->here.parted_at = 0;
        w->here.jumps = w->here.whole_jumps;
    }
    write_newline(w);
    write_words(w, "end");
}

static bool draw_uniform(writer *w) {
    return w->signature->cooperates && writer_percent(w, w->here.whole ? 55 : 35);
}

static void open_region(writer *w, const char *opening, bool uniform) {
    write_opening(w, opening, uniform);
    w->here.regions[w->here.depth++] = ++w->names;
    write_words(w, "@r%d", w->names);
}

static void close_region(writer *w) {
    w->here.depth--;
    write_end(w);
}

/* A loop takes two regions. */
static bool has_room(const writer *w) {
    return w->here.depth + 2 <= WRITER_REGIONS && w->budget > 0;
}

static bool can_break(const writer *w) {
    return w->here.depth > w->here.jumps.floor;
}

static int draw_label(writer *w) {
    return w->here.regions[writer_between(w, w->here.jumps.floor, w->here.depth - 1)];
}

static void write_branch_condition(writer *w, bool uniform) {
    if (uniform) {
        write_uniform_condition(w);
        return;
    }
    w->here.varies = writer_axes(w);
    w->here.control |= w->here.varies;
    write_condition(w, 1);
    w->here.varies = plan_all_axes(w->kernel);
}

/* Leaves for good, at times with code behind that never runs. */
static void write_jump(writer *w) {
    writer_open_part(w);
    write_newline(w);
    if (!w->here.jumps.holding && writer_percent(w, 35)) {
        write_results(w);
        write_words(w, "return");
    } else {
        write_words(w, "break @r%d", draw_label(w));
    }
    writer_close_part(w, 0);
    if (writer_percent(w, 8))
        write_statements(w, 1);
}

static void write_arm(writer *w) {
    write_statements(w, 2);
    if (writer_percent(w, 25))
        write_jump(w);
}

bool write_if(writer *w) {
    if (!has_room(w))
        return false;
    unsigned control = w->here.control;
    bool uniform = draw_uniform(w);
    write_branch_condition(w, uniform);
    open_region(w, "if", uniform);
    write_arm(w);
    if (writer_percent(w, 45)) {
        w->indent--;
        write_newline(w);
        write_opening(w, "else", uniform);
        write_arm(w);
    }
    close_region(w);
    w->here.control = control;
    return true;
}

bool write_break(writer *w) {
    if (!can_break(w))
        return false;
    write_branch_condition(w, w->here.whole || draw_uniform(w));
    write_words(w, "break_if @r%d", draw_label(w));
    return true;
}

static void write_body(writer *w) {
    write_statements(w, 2);
    if (writer_percent(w, 55)) {
        writer_open_part(w);
        write_newline(w);
        write_break(w);
        writer_close_part(w, 0);
        write_statements(w, 2);
    }
}

bool write_block(writer *w) {
    if (!has_room(w))
        return false;
    unsigned control = w->here.control;
    open_region(w, "block", draw_uniform(w));
    write_body(w);
    close_region(w);
    w->here.control = control;
    return true;
}

/* The loop ends once `counter test stop` holds, after at most MOST_TRIPS steps. */
typedef struct counting {
    variable counter, stop;
    const char *test;
    char step[32];
} counting;

static void write_trips(writer *w, variable *counter) {
    int kind = writer_between(w, 0, 9);
    counter->below = MOST_TRIPS;
    if (kind < 4) {
        int trips = writer_between(w, kind == 0 ? 0 : 2, MOST_TRIPS);
        counter->below = trips;
        write_words(w, "%d", trips);
    } else if (kind < 6 && !w->here.function) {
        counter->below_n = true;
        write_words(w, "$n");
    } else {
        w->here.varies = writer_axes(w);
        w->here.control |= w->here.varies;
        write_bounded(w, "5");
    }
}

/* From 0, or from anywhere: near the end of its type, the counter wraps. */
static void write_unit_count(writer *w, counting *loop) {
    kernel_type type = loop->counter.type.element;
    bool from_zero = writer_percent(w, 55), down = !from_zero && writer_percent(w, 35);
    if (from_zero) {
        write_constant(w, type, 0);
    } else {
        loop->counter.varies = w->here.varies = writer_axes(w);
        write_affine(w);
        write_convert(w, KERNEL_I64, type);
    }
    write_words(w, "dup set $%s", loop->counter.name);
    write_trips(w, &loop->counter);
    write_convert(w, KERNEL_I64, type);
    write_words(w, down ? "sub" : "add");
    if (!from_zero)
        loop->counter.below = loop->counter.below_n = 0;
    loop->test = writer_percent(w, 25) ? "eq" : down ? "le" : "ge";
    snprintf(loop->step, sizeof loop->step, "1%s %s", kernel_type_name(type), down ? "sub" : "add");
}

/* From a position: in strides of the range's size, or on to the range's end. */
static void write_id_count(writer *w, counting *loop) {
    int axis = writer_between(w, 0, w->kernel->axes - 1);
    w->here.control |= loop->counter.varies = 1U << axis;
    write_position(w, axis);
    write_set(w, &loop->counter);
    if (writer_percent(w, 50)) {
        write_words(w, "global_size %d 3 mul %d sub", axis, writer_between(w, 1, 5));
        snprintf(loop->step, sizeof loop->step, "global_size %d add", axis);
    } else {
        write_words(w, "$%s 6 add global_size %d min", loop->counter.name, axis);
        snprintf(loop->step, sizeof loop->step, "2 add");
    }
    loop->test = writer_percent(w, 50) ? "ge" : "gt";
}

static void write_uniform_count(writer *w, counting *loop) {
    kernel_type type = loop->counter.type.element;
    loop->counter.uniform = true;
    loop->counter.below = MOST_TRIPS;
    write_constant(w, type, 0);
    write_set(w, &loop->counter);
    if (writer_percent(w, 30)) {
        write_words(w, "%d", writer_between(w, 2, MOST_TRIPS));
    } else {
        write_uniform(w);
        write_words(w, "%d floor_mod", MOST_TRIPS + 1);
    }
    write_convert(w, KERNEL_I64, type);
    loop->test = writer_percent(w, 25) ? "eq" : "ge";
    snprintf(loop->step, sizeof loop->step, "1%s add", kernel_type_name(type));
}

static counting write_counting(writer *w) {
    kernel_type type =
        writer_percent(w, 60) ? KERNEL_I64 : writer_between(w, KERNEL_I8, KERNEL_U64);
    counting loop = {.counter = write_variable(w, "k", vm_scalar(type))};
    loop.stop = write_variable(w, "stop", vm_scalar(type));
    loop.counter.varies = 0;
    loop.counter.locks = 1;
    if (draw_uniform(w))
        write_uniform_count(w, &loop);
    else if (type == KERNEL_I64 && writer_percent(w, 25))
        write_id_count(w, &loop);
    else
        write_unit_count(w, &loop);
    write_set(w, &loop.stop);
    w->here.varies = plan_all_axes(w->kernel);
    return loop;
}

static void write_exit_test(writer *w, const counting *loop) {
    write_newline(w);
    write_words(w, "$%s $%s %s", loop->counter.name, loop->stop.name, loop->test);
    write_words(w, writer_percent(w, 80) ? "break_if" : "if break end");
}

bool write_loop(writer *w) {
    int repeats = w->here.repeats;
    if (!has_room(w) || repeats * MOST_TRIPS > WRITER_REPEATS)
        return false;
    unsigned control = w->here.control;
    counting loop = write_counting(w);
    /* With the test after the body, the counter reaches its stop in there. */
    bool test_first = writer_percent(w, 75);
    if (!test_first)
        loop.counter.below = loop.counter.below_n = 0;
    variable *counter = writer_share(w, loop.counter);
    w->here.repeats *= MOST_TRIPS;
    if (w->here.repeats > w->here.most_repeats)
        w->here.most_repeats = w->here.repeats;

    write_newline(w);
    open_region(w, "loop", loop.counter.uniform);
    if (test_first)
        write_exit_test(w, &loop);
    bool continues = writer_percent(w, 35);
    if (continues) {
        write_newline(w);
        open_region(w, "block", draw_uniform(w));
    }
    write_body(w);
    if (continues)
        close_region(w);
    if (!test_first)
        write_exit_test(w, &loop);
    write_newline(w);
    write_words(w, "$%s %s set $%s", loop.counter.name, loop.step, loop.counter.name);
    close_region(w);

    if (counter)
        counter->below = counter->below_n = counter->uniform = 0;
    w->here.repeats = repeats;
    w->here.control = control;
    return true;
}
