/* Writes whole functions and modules. */
#include "tests/random/program.h"

#include "tests/random/draft.h"
#include "tests/random/host.h"
#include "tests/random/writer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WRITER_STREAM = 3 };

static const char *const prelude[] = {
    "function mix(value: u64, h: u64) -> u64\n    $h 7u64 rotl $value add\nend\n",
    "function canonical_f32(x: f32) -> f32\n    $x nanf32 $x $x eq select\nend\n",
    "function canonical_f64(x: f64) -> f64\n    $x nan $x $x eq select\nend\n",
};

static void write_prelude(writer *w) {
    for (size_t i = 0; i < COUNT_OF(prelude); i++) {
        writer_open_part(w);
        fputs(prelude[i], w->out);
        writer_close_part(w, 0);
    }
    if (w->signature->cooperates)
        write_operators(w);
    for (int i = 0; i < HOST_FUNCTIONS && w->signature->calls_host; i++) {
        const host_function *host = &host_functions[i];
        fprintf(w->out, "host %s(", host->name);
        for (int p = 0; host->parameters[p]; p++)
            fprintf(w->out, "%sp%d: %s", p ? ", " : "", p, kernel_type_name(host->parameters[p]));
        fprintf(w->out, host->result ? ") -> %s\n" : ")\n", kernel_type_name(host->result));
    }
}

static void start_scope(writer *w, const helper *function) {
    w->here = (scope){
        .function = function, .varies = plan_all_axes(w->kernel), .repeats = 1, .most_repeats = 1};
}

static variable *share_parameter(writer *w, const plan_parameter *parameter) {
    variable shared = {.type = parameter->type, .access = parameter->access};
    snprintf(shared.name, sizeof shared.name, "%s", parameter->name);
    return writer_share(w, shared);
}

static void share_stores(writer *w) {
    for (int i = 0; i < w->signature->store_count; i++) {
        const plan_store *store = &w->signature->stores[i];
        variable *shared = share_parameter(w, &store->parameter);
        shared->locks = 1;
        shared->uniform = shared->access == PLAN_READ;
        shared->varies = shared->uniform ? 0 : plan_all_axes(w->kernel);
        shared->array = store->shape.owned ? &store->shape : NULL;
    }
}

/* An input that is all slots has no shape to keep, and so may be assigned to. */
static void start_kernel_scope(writer *w) {
    start_scope(w, NULL);
    for (int i = 0; i < w->signature->scalar_count; i++)
        share_parameter(w, &w->signature->scalars[i]);
    for (int i = 1; i < w->signature->array_count && !plan_is_rough(w->signature, i); i++) {
        if (i == w->signature->chain)
            continue;
        const plan_array *array = &w->kernel->arrays[i];
        variable *shared = share_parameter(w, &w->signature->arrays[i]);
        shared->varies = array->owned ? plan_all_axes(w->kernel) : 0;
        if (array->owned || plan_array_axes(array)) {
            shared->array = array;
            shared->locks = 1;
            shared->uniform = !array->owned && shared->access == PLAN_READ;
        }
    }
    share_stores(w);
    /* The first scalar is an integer. */
    w->here.variables[0].locks = w->here.variables[0].uniform = w->signature->cooperates;
}

static variable draw_variable(writer *w, int reference_percent) {
    variable drawn;
    if (!writer_percent(w, reference_percent) || !writer_draw_reference(w, 0, &drawn))
        drawn = (variable){.type = vm_scalar(writer_type(w))};
    drawn.varies = drawn.access & PLAN_WRITE ? plan_all_axes(w->kernel) : writer_axes(w);
    return drawn;
}

static bool needs_n(const variable *array) {
    for (int d = 0; d < array->type.rank; d++)
        if (array->array->dimensions[d].times_n)
            return true;
    return false;
}

/* A parameter may also be a tally, an array that the group shares out, or a uniform integer. */
static variable draw_parameter(writer *w) {
    const variable *board = writer_find_board(w, PLAN_PLAIN);
    const variable *tally = writer_find_tally(w);
    int kind = writer_between(w, 0, 9);
    if (kind < 3 && w->signature->cooperates && board && !needs_n(board))
        return *board;
    if (kind == 3 && w->signature->cooperates)
        return (variable){.type = vm_scalar(KERNEL_I64), .locks = 1, .uniform = true};
    if (kind == 4 && tally)
        return (variable){.type = tally->type, .access = tally->access};
    return draw_variable(w, 40);
}

/* A result counts as each argument of its element type, and a constant may not be written. */
static variable draw_result(writer *w) {
    variable drawn = draw_variable(w, 35);
    for (int i = 0; i < w->signature->store_count && drawn.access & PLAN_WRITE; i++) {
        const plan_parameter *store = &w->signature->stores[i].parameter;
        if (store->access == PLAN_READ && store->type.element == drawn.type.element)
            return draw_variable(w, 0);
    }
    return drawn;
}

/* Jumps are freer where nothing needs the whole group. */
static bool draw_whole(writer *w) {
    return w->signature->cooperates && writer_percent(w, w->signature->tidy ? 85 : 60);
}

static void write_locals(writer *w, int count) {
    for (; count > 0; count--) {
        variable drawn = draw_variable(w, 20);
        writer_open_part(w);
        write_newline(w);
        variable local = write_variable(w, drawn.type.rank ? "a" : "v", drawn.type);
        local.access = drawn.access;
        local.varies = drawn.varies;
        if (local.type.rank || writer_percent(w, 88)) {
            write_value(w, &local, 1);
            write_set(w, &local);
        }
        writer_close_part(w, 0);
        writer_share(w, local);
    }
}

/* The budget goes in portions, or the first statement would nest until it had spent it all. */
static void write_portions(writer *w, int size) {
    for (int left = size; left > 0;) {
        int portion = w->budget = writer_between(w, left < 8 ? left : 8, left);
        write_statements(w, 1);
        left -= portion - w->budget;
        w->here.whole &= writer_percent(w, 92);
    }
}

/* No item returns before the chain, or the next group would wait for ever. */
static void write_function_body(writer *w, int locals, int size) {
    bool chains = !w->here.function && w->signature->chain;
    w->here.jumps.holding = chains;
    w->indent = 1;
    write_newline(w);
    write_words(w, "var h: u64");
    if (!w->here.function && w->signature->arrays[0].access & PLAN_READ) {
        writer_open_part(w);
        write_digest_element(w);
        write_words(w, "load set $h");
        writer_close_part(w, 0);
    }
    if (!w->here.function && w->signature->cooperates)
        write_local_filling(w);
    w->budget = size / 3;
    write_locals(w, locals);
    int before = chains ? writer_between(w, 0, size) : 0;
    write_portions(w, before);
    if (chains)
        write_chain(w);
    w->here.jumps.holding = false;
    write_portions(w, size - before);
    write_local_tally_digest(w);
    write_newline(w);
    write_results(w);
    fputs("\nend\n", w->out);
}

/* Its parameters are drawn in the kernel's scope, so that the kernel can supply them. */
static void write_helper(writer *w, int size) {
    helper *function = &w->helpers[w->helper_count];
    *function = (helper){.parameter_count = writer_between(w, 0, WRITER_VALUES), .size = size};
    snprintf(function->name, sizeof function->name, "f%" PRIu64 "_%d", w->kernel->seed,
             w->helper_count);
    start_kernel_scope(w);
    for (int i = 0; i < function->parameter_count; i++)
        function->parameters[i] = draw_parameter(w);

    start_scope(w, function);
    w->here.whole = function->whole = draw_whole(w) && writer_percent(w, 60);
    writer_open_part(w);
    fprintf(w->out, "\nfunction %s(", function->name);
    for (int i = 0; i < function->parameter_count; i++) {
        variable *parameter = &function->parameters[i];
        snprintf(parameter->name, sizeof parameter->name, "p%d", i);
        fprintf(w->out, "%s%s: %s", i ? ", " : "", parameter->name,
                vm_name_type(parameter->type).text);
        writer_share(w, *parameter);
    }
    fputs(") ->", w->out);
    function->result_count = writer_between(w, 0, WRITER_VALUES - 1);
    for (int i = 0; i < function->result_count; i++) {
        function->results[i] = draw_result(w);
        write_words(w, "%s,", vm_name_type(function->results[i].type).text);
    }
    write_words(w, "u64");
    write_function_body(w, writer_between(w, 0, 2), size);
    writer_close_part(w, 0);
    function->repeats = w->here.most_repeats;
    w->helper_count++;
}

static void write_parameter(writer *w, const plan_parameter *parameter, bool declare) {
    if (declare)
        fprintf(w->out, ", %s: %s", parameter->name, vm_name_type(parameter->type).text);
    else
        write_words(w, "$%s", parameter->name);
}

/* The signature's parameters: declared, or else pushed. Only the entry point can declare arrays in
 * its body, so it passes those on to the kernels of a bundle. */
static void write_parameters(writer *w, bool declare, bool entry) {
    const plan_signature *signature = w->signature;
    fputs(declare ? "n: i64" : " $n", w->out);
    for (int i = 0; i < signature->scalar_count; i++)
        write_parameter(w, &signature->scalars[i], declare);
    for (int i = 0; i < signature->array_count; i++)
        write_parameter(w, &signature->arrays[i], declare);
    for (int i = 0; i < signature->store_count; i++)
        if (!entry || signature->stores[i].at_launch)
            write_parameter(w, &signature->stores[i].parameter, declare);
    fputs(declare ? ")" : "", w->out);
    if (entry)
        write_store_declarations(w);
}

static void write_kernel(writer *w, bool entry, int size) {
    w->random = chance_start(w->kernel->seed, WRITER_STREAM);
    w->helper_count = w->names = 0;
    size = writer_between(w, size / 3 + 1, size + size / 2 + 1);
    while (w->helper_count < WRITER_HELPERS && writer_percent(w, 40))
        write_helper(w, size / 4 + 1);
    writer_open_part(w);
    fprintf(w->out, "\n%s k%" PRIu64 "(", entry ? "kernel" : "function", w->kernel->seed);
    write_parameters(w, true, entry);
    start_kernel_scope(w);
    w->here.whole = draw_whole(w);
    write_function_body(w, writer_between(w, 1, 4), size);
    writer_close_part(w, 0);
}

static void write_dispatch(writer *w, const program *module) {
    fputs("\nkernel bundle(which: i64, pin: u32[], peg: u32[], ", w->out);
    write_parameters(w, true, true);
    fputs("\n    $which 0 lt if $pin 0 $peg 0 load store end", w->out);
    for (int i = 0; i < module->count; i++) {
        writer_open_part(w);
        write_newline(w);
        write_words(w, "$which %d eq if", i);
        write_parameters(w, false, false);
        write_words(w, "call k%" PRIu64 " return end", module->kernels[i].seed);
        writer_close_part(w, 0);
    }
    fputs("\nend\n", w->out);
}

program program_generate(uint64_t seed, int count, int size, plan_demands demands,
                         coverage *covered) {
    program module = {.signature = plan_draw_signature(seed, demands, count > 1),
                      .kernels = draft_need(calloc((size_t)count, sizeof(plan))),
                      .count = count};
    size_t length;
    writer w = {.out = draft_need(open_memstream(&module.draft, &length)),
                .signature = &module.signature,
                .covered = covered};
    write_prelude(&w);
    for (int i = 0; i < count; i++) {
        w.kernel = &module.kernels[i];
        *w.kernel = plan_draw(&module.signature, seed + (uint64_t)i);
        write_kernel(&w, count == 1, size);
    }
    if (count > 1)
        write_dispatch(&w, &module);
    fclose(w.out);
    draft_need(module.draft);
    return module;
}

void program_free(program *module) {
    free(module->kernels);
    free(module->draft);
}
