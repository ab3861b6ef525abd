/* Prints the results: each table has a row for each benchmark and a column for each side. */
#include "bench/tables.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { TITLE_WIDTH = 42, CELL_WIDTH = 10 };

/* Three significant digits or more, and never an exponent. */
static void print_number(double value) {
    int decimals = (int)fmax(0, 2 - floor(log10(value)));
    printf(" %*.*f |", CELL_WIDTH, decimals, value);
}

static void print_text(const char *text) {
    printf(" %*s |", CELL_WIDTH, text);
}

static void print_ratio(double ratio) {
    if (isnan(ratio))
        print_text("-");
    else
        printf(" %*.2fx |", CELL_WIDTH - 1, ratio);
}

typedef enum quantity { MILLISECONDS, SPEED_UP, RATE, MICROSECONDS, FIRST, SCHEDULE } quantity;

typedef struct table {
    const char *heading;
    quantity quantity;
    bench_kinds kinds;
    /* For SPEED_UP: the one peer to compare with, if not the best, and the row for a mean, if any.
     */
    const char *peer, *mean_title;
    bench_kind mean_kind;
} table;

static const table tables[] = {
    {"Median time, ms", MILLISECONDS, .kinds = {[BENCH_COMPUTE] = true, [BENCH_MEMORY] = true}},
    {"Speed against the better peer", SPEED_UP,
     .kinds = {[BENCH_COMPUTE] = true, [BENCH_MEMORY] = true},
     .mean_title = "**Geometric mean, compute-bound kernels**", .mean_kind = BENCH_COMPUTE},
    {"Memory rate, GB/s read and written", RATE, .kinds = {[BENCH_MEMORY] = true}},
    {"Warm launch, us", MICROSECONDS, .kinds = {[BENCH_LAUNCH] = true}},
    {"Groups and atomics: median time, ms", MILLISECONDS,
     .kinds = {[BENCH_EXAMPLE] = true, [BENCH_ATOMIC] = true}},
    {"The examples: speed against the same OpenCL C on PoCL", SPEED_UP,
     .kinds = {[BENCH_EXAMPLE] = true}, .peer = "pocl", .mean_title = "**Geometric mean**",
     .mean_kind = BENCH_EXAMPLE},
    {"One atomic for each item: speed against an OpenMP reduction", SPEED_UP,
     .kinds = {[BENCH_ATOMIC] = true}, .peer = "openmp"},
    {"From source to first result, ms (the first row also loads libraries)", FIRST,
     .kinds = {true, true, true, true, true}},
    {"Schedule", SCHEDULE, .kinds = {true, true, true, true, true}},
};

static bool compares_with(const table *shown, const bench_side *side) {
    return bench_is_peer(side) && (!shown->peer || strcmp(side->name, shown->peer) == 0);
}

/* How many times faster a side is than the table's best peer; NaN if either has no result. */
static double speed_up(const bench_results *results, const table *shown, const bench_row *row,
                       int side) {
    double best = NAN;
    for (int peer = 0; peer < results->side_count; peer++)
        if (compares_with(shown, results->sides[peer]) && row->timings[peer].valid)
            best = fmin(best, row->timings[peer].median);
    return row->timings[side].valid ? best / row->timings[side].median : NAN;
}

static double mean_speed_up(const bench_results *results, const table *shown, int side) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < results->row_count; i++) {
        if (results->rows[i].benchmark->kind == shown->mean_kind) {
            sum += log(speed_up(results, shown, &results->rows[i], side));
            count++;
        }
    }
    return count ? exp(sum / count) : NAN;
}

static bool shows_side(const table *shown, const bench_side *side) {
    if (shown->quantity == SCHEDULE)
        return !bench_is_peer(side) && strcmp(side->warm_unit, "jit") == 0;
    return shown->quantity != SPEED_UP || !bench_is_peer(side);
}

static bool has_content(const bench_results *results, const table *shown) {
    bool rows = false, columns = false, peers = false;
    for (int i = 0; i < results->row_count; i++)
        rows |= shown->kinds[results->rows[i].benchmark->kind];
    for (int side = 0; side < results->side_count; side++) {
        columns |= shows_side(shown, results->sides[side]);
        peers |= compares_with(shown, results->sides[side]);
    }
    return rows && columns && (peers || shown->quantity != SPEED_UP);
}

static void print_cell(const bench_results *results, const table *shown, const bench_row *row,
                       int side) {
    const bench_timing *timing = &row->timings[side];
    if (!timing->valid) {
        print_text(timing->absent ? "-" : "FAILED");
        return;
    }
    switch (shown->quantity) {
    case MILLISECONDS: print_number(timing->median * 1e3); break;
    case SPEED_UP: print_ratio(speed_up(results, shown, row, side)); break;
    case RATE: print_number(row->bytes / timing->median * 1e-9); break;
    case MICROSECONDS: print_number(timing->median * 1e6); break;
    case FIRST: print_number(timing->first * 1e3); break;
    case SCHEDULE: print_text(timing->report.schedule); break;
    }
}

static void print_table(const bench_results *results, const table *shown) {
    int columns[BENCH_MAX_SIDES], count = 0;
    for (int side = 0; side < results->side_count; side++)
        if (shows_side(shown, results->sides[side]))
            columns[count++] = side;

    printf("\n### %s\n\n| %-*s |", shown->heading, TITLE_WIDTH, "Kernel");
    for (int i = 0; i < count; i++)
        print_text(results->sides[columns[i]]->name);
    printf("\n| %-*s |", TITLE_WIDTH, "---");
    for (int i = 0; i < count; i++)
        print_text("---:");
    for (const bench_row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (!shown->kinds[row->benchmark->kind])
            continue;
        printf("\n| %-*s |", TITLE_WIDTH, row->benchmark->title);
        for (int i = 0; i < count; i++)
            print_cell(results, shown, row, columns[i]);
    }
    if (shown->mean_title) {
        printf("\n| %-*s |", TITLE_WIDTH, shown->mean_title);
        for (int i = 0; i < count; i++)
            print_ratio(mean_speed_up(results, shown, columns[i]));
    }
    putchar('\n');
}

/* Linux names the model on x86-64; on AArch64 it gives a part number. */
static void print_processor(void) {
    char line[4096], name[128] = "An unnamed processor";
    FILE *info = fopen("/proc/cpuinfo", "r");
    while (info && fgets(line, sizeof line, info))
        if (sscanf(line, "model name : %127[^\n]", name) == 1 ||
            sscanf(line, "CPU part : %127[^\n]", name) == 1)
            break;
    if (info)
        fclose(info);
    printf("%s, %d logical cores. Kernelcast %s.\n\n", name, omp_get_num_procs(), kernel_version());
}

void bench_print_tables(const bench_results *results) {
    print_processor();
    for (int side = 0; side < results->side_count; side++)
        printf("- `%s`: %s\n", results->sides[side]->name, results->sides[side]->description);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (has_content(results, &tables[i]))
            print_table(results, &tables[i]);
}
