/* Statements: code that leaves the stack as it found it. */
#include "tests/random/writer.h"

#include "tests/random/host.h"

/* Mostly a variable is not set under control flow that would make it vary more. */
static bool is_assignable(const writer *w, const variable *candidate, const variable *wanted) {
    (void)w;
    if (candidate->locks || wanted->varies & ~candidate->varies)
        return false;
    if (!wanted->type.element)
        return true;
    return vm_same_type(candidate->type, wanted->type) &&
           (wanted->access & candidate->access) == candidate->access;
}

static variable *find_target(writer *w) {
    return writer_find(w, is_assignable,
                       (variable){.varies = writer_percent(w, 75) ? w->here.control : 0});
}

static bool write_assignment(writer *w) {
    static const kernel_op updates[] = {KERNEL_OP_ADD, KERNEL_OP_ADD, KERNEL_OP_SUB, KERNEL_OP_MUL};
    variable *target = find_target(w);
    if (!target)
        return false;
    kernel_type type = target->type.element;
    bool accumulates = !target->type.rank && writer_percent(w, 50);
    if (accumulates)
        write_get(w, target);
    write_value(w, target, accumulates ? 2 : 3);
    if (accumulates)
        write_scalar_op(w, type == KERNEL_BOOL ? KERNEL_OP_XOR : CHANCE_PICK(&w->random, updates),
                        type);
    else if (!target->type.rank && writer_percent(w, 30))
        write_observe(w, type);
    write_set(w, target);
    return true;
}

/* In a loop, this makes the values that are carried round depend on each other. */
static bool write_swap(writer *w) {
    const variable *first = find_target(w);
    const variable *second = first ? writer_find(w, is_assignable, *first) : NULL;
    if (!second || second == first || second->access != first->access)
        return false;
    write_get(w, first);
    write_get(w, second);
    write_set(w, first);
    write_set(w, second);
    return true;
}

static bool write_observation(writer *w) {
    kernel_type type = writer_type(w);
    w->here.varies = writer_axes(w);
    write_expression(w, type, 3);
    write_mix(w, type);
    return true;
}

static bool write_unused(writer *w) {
    variable unused = {.type = vm_scalar(writer_type(w)), .varies = w->here.varies};
    if (writer_percent(w, 15))
        writer_draw_reference(w, 0, &unused);
    write_value(w, &unused, 1);
    write_op(w, KERNEL_OP_DROP, unused.type, 0);
    return true;
}

static bool write_call_statement(writer *w) {
    const helper *callee = write_call(w, 0, 2);
    for (int i = callee ? callee->result_count - 1 : -1; i >= 0; i--) {
        variable result = callee->results[i];
        result.varies = 0;
        const variable *target = writer_find(w, is_assignable, result);
        if (!result.type.rank)
            write_observe(w, result.type.element);
        if (target)
            write_set(w, target);
        else
            write_op(w, KERNEL_OP_DROP, result.type, 0);
    }
    return callee;
}

static kernel_op draw_division(writer *w) {
    static const kernel_op divisions[] = {KERNEL_OP_DIV, KERNEL_OP_REM, KERNEL_OP_FLOOR_DIV,
                                          KERNEL_OP_FLOOR_MOD};
    return CHANCE_PICK(&w->random, divisions);
}

/* The lanes that the guard turns off would divide by zero. */
static bool write_guarded_division(writer *w) {
    kernel_type type = writer_between(w, KERNEL_I8, KERNEL_U64);
    w->here.varies = writer_axes(w);
    variable divisor = write_variable(w, "d", vm_scalar(type));
    write_bounded(w, "4");
    write_words(w, "1 sub");
    write_convert(w, KERNEL_I64, type);
    write_words(w, "dup set $%s convert bool", divisor.name);
    write_open(w, "if");
    write_newline(w);
    write_expression(w, type, 1);
    write_get(w, &divisor);
    write_scalar_op(w, draw_division(w), type);
    write_mix(w, type);
    write_end(w);
    return true;
}

/* An assert that holds for all that reach it, and for no others. */
static bool write_sound_assert(writer *w) {
    variable holds = write_variable(w, "c", vm_scalar(KERNEL_BOOL));
    write_condition(w, 1);
    write_words(w, "dup set $%s if $%s assert \"sound\" end", holds.name, holds.name);
    return true;
}

static bool write_hazard(writer *w) {
    kernel_status hazard = w->kernel->hazard;
    if (hazard == KERNEL_ERROR_ASSERT) {
        write_is_victim(w);
        write_words(w,
                    writer_percent(w, 50) ? "not assert \"hazard %d\""
                                          : "if false assert \"hazard %d\" end",
                    ++w->names);
    } else if (hazard == KERNEL_ERROR_DIVISION && writer_percent(w, 80)) {
        kernel_type type = writer_between(w, KERNEL_I8, KERNEL_U64);
        write_expression(w, type, 1);
        write_is_victim(w);
        write_words(w, "not convert %s", kernel_type_name(type));
        write_scalar_op(w, draw_division(w), type);
        if (writer_percent(w, 25))
            write_scalar_op(w, KERNEL_OP_DROP, type);
        else
            write_mix(w, type);
    } else {
        return hazard && write_array_hazard(w);
    }
    return true;
}

static void write_exact(writer *w, kernel_type type) {
    write_expression(w, type, 1);
    write_canonical(w, type);
}

static bool write_print(writer *w) {
    static const char *const formats[] = {"{{plain}} 100%", "{}", "{} and {}", "%d {}\\t{}{}"};
    if (!w->signature->prints || w->here.repeats > 4)
        return false;
    int count = chance_below(&w->random, COUNT_OF(formats));
    for (int i = 0; i < count; i++)
        write_exact(w, writer_type(w));
    write_words(w, "print \"%d: %s\"", ++w->names, formats[count]);
    return true;
}

static bool write_host_call(writer *w) {
    if (!w->signature->calls_host)
        return false;
    const host_function *callee = &host_functions[chance_below(&w->random, HOST_FUNCTIONS)];
    for (const kernel_type *type = callee->parameters; *type; type++)
        write_exact(w, *type);
    write_words(w, "call %s", callee->name);
    if (callee->result)
        write_mix(w, callee->result);
    return true;
}

typedef struct statement {
    bool (*write)(writer *w);
    int weight;
} statement;

static const statement plain_statements[] = {
    {write_assignment, 18},
    {write_swap, 4},
    {write_observation, 8},
    {write_unused, 1},
    {write_store, 15},
    {write_guarded_access, 9},
    {write_sweep, 2},
    {write_if, 14},
    {write_block, 4},
    {write_loop, 13},
    {write_break, 4},
    {write_call_statement, 10},
    {write_guarded_division, 2},
    {write_sound_assert, 1},
    {write_hazard, 16},
    {write_print, 14},
    {write_host_call, 14},
    {write_rough_result, 5},
};

static const statement extended_statements[] = {
    {write_owned_atomic, 14}, {write_tally, 18}, {write_vector_access, 12},
    {write_fence, 2},         {write_sleep, 1},
};

static const statement group_statements[] = {
    {write_hazard, 18},
    {write_barrier, 12},
    {write_gather, 18},
    {write_scatter, 7},
    {write_collective_statement, 14},
    {write_if, 10},
    {write_loop, 10},
};

static bool try_statement(writer *w) {
    enum { MOST_WEIGHT = 18 };
    statement kind;
    if (w->signature->cooperates && writer_percent(w, 35))
        kind = CHANCE_PICK(&w->random, group_statements);
    else if (w->signature->extended && writer_percent(w, 35))
        kind = CHANCE_PICK(&w->random, extended_statements);
    else
        kind = CHANCE_PICK(&w->random, plain_statements);
    return chance_below(&w->random, MOST_WEIGHT) < kind.weight && kind.write(w);
}

void write_statements(writer *w, int most) {
    unsigned varies = w->here.varies;
    int left = writer_between(w, 1, most);
    do {
        w->budget--;
        w->here.varies = plan_all_axes(w->kernel);
        writer_open_part(w);
        write_newline(w);
        while (!try_statement(w))
            continue;
        writer_close_part(w, 0);
    } while (--left > 0 && w->budget > 0);
    w->here.varies = varies;
}

void write_interlude(writer *w) {
    bounds jumps = w->here.jumps;
    unsigned varies = w->here.varies;
    /* Inside a region of its own, a jump may abandon the values that wait beneath. */
    if (writer_percent(w, 65))
        writer_confine(w);
    w->indent++;
    writer_open_part(w);
    write_newline(w);
    if (w->signature->cooperates && writer_percent(w, 40) && write_barrier(w))
        write_newline(w);
    else if (!(writer_percent(w, 60) ? write_if(w) : write_loop(w))) {
        writer_confine(w);
        write_statements(w, 1);
    }
    write_newline(w);
    writer_close_part(w, 0);
    w->indent--;
    w->here.jumps = jumps;
    w->here.varies = varies;
}

/* Some variables are left out, so that what is dead after a loop or a branch varies. */
static void write_variable_digest(writer *w) {
    for (int i = 0; i < w->here.variable_count; i++) {
        variable *each = &w->here.variables[i];
        if (each->type.space && each->access & PLAN_READ && !w->here.depth && writer_percent(w, 60))
            write_mixed_element(w, each);
        if (each->type.rank || !writer_percent(w, each->locks || w->here.depth ? 25 : 85))
            continue;
        writer_open_part(w);
        write_get(w, each);
        write_mix(w, each->type.element);
        write_newline(w);
        writer_close_part(w, 0);
    }
}

void write_results(writer *w) {
    write_variable_digest(w);
    const helper *function = w->here.function;
    if (function) {
        for (int i = 0; i < function->result_count; i++)
            write_value(w, &function->results[i], 1);
        write_words(w, "$h");
    } else {
        write_digest_element(w);
        write_words(w, "$h store");
    }
}

void write_digest_element(writer *w) {
    write_words(w, "$hash");
    for (int d = 0; d < w->signature->arrays[0].type.rank; d++)
        write_slot_index(w, &w->kernel->arrays[0].dimensions[d], true);
}
