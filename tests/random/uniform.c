/* Values that are the same for all the items of a group. Most are so in a way that a compiler can
 * prove; the rest only turn out so. Whole groups reach barriers on the strength of these. */
#include "tests/random/writer.h"

static bool is_uniform(const writer *w, const variable *candidate, const variable *wanted) {
    (void)w;
    return candidate->uniform && !candidate->type.rank == !wanted->type.rank;
}

static void write_simple_term(writer *w) {
    const variable *integer = writer_find(w, is_uniform, (variable){0});
    int kind = writer_between(w, 0, 9), axis = writer_between(w, 0, w->kernel->axes - 1);
    if (kind < 3 && integer) {
        write_get(w, integer);
        write_convert(w, integer->type.element, KERNEL_I64);
    } else if (kind < 5 && !w->here.function) {
        write_words(w, "$n");
    } else if (kind < 8) {
        write_words(w, "group_id %d", axis);
    } else if (kind < 9) {
        write_words(w, "%s %d", writer_percent(w, 50) ? "num_groups" : "group_size", axis);
    } else {
        write_words(w, "pass_id");
    }
}

static void write_uniform_load(writer *w, const variable *array) {
    write_get(w, array);
    for (int d = 0; d < array->type.rank; d++) {
        write_simple_term(w);
        write_words(w, "%s floor_mod", writer_extent(array, d).text);
    }
    write_words(w, "load convert i64");
}

static void write_hidden_term(writer *w) {
    int kind = writer_between(w, 0, 3), axis = writer_between(w, 0, w->kernel->axes - 1);
    if (kind == 0)
        write_words(w, "global_id %d local_id %d sub", axis, axis);
    else if (kind == 1)
        write_words(w, "$h convert i64 group_reduce xor");
    else if (kind == 2)
        write_words(w, "$h convert i64 0 group_read");
    else
        write_words(w, "group_count");
}

static void write_term(writer *w) {
    const variable *array = writer_find(w, is_uniform, (variable){.type.rank = 1});
    int kind = writer_between(w, 0, 9);
    if (kind < 2 && array)
        write_uniform_load(w, array);
    else if (kind == 2)
        write_hidden_term(w);
    else
        write_simple_term(w);
}

void write_uniform(writer *w) {
    static const char *const operators[] = {"add", "add", "sub", "xor", "mul", "max"};
    w->budget--;
    writer_open_part(w);
    write_term(w);
    if (writer_percent(w, 40)) {
        write_term(w);
        write_words(w, "%s", CHANCE_PICK(&w->random, operators));
    }
    if (writer_percent(w, 50))
        write_words(w, "%d add", writer_between(w, 1, 4));
    writer_close_part(w, KERNEL_I64);
}

void write_uniform_condition(writer *w) {
    static const char *const tests[] = {"1 and 0 eq", "3 floor_mod 1 ne", "3 and 0 gt", "2 ge",
                                        "3 lt"};
    writer_open_part(w);
    write_uniform(w);
    write_words(w, "%s", CHANCE_PICK(&w->random, tests));
    writer_close_part(w, KERNEL_BOOL);
}
