/* Scans and reductions combine values in the one order that docs/cooperation.md gives, so floats
 * round as they do in this model of it. */
#include "tests/launch/fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SUBGROUP = 32, LARGEST_GROUP = 1024, GROUPS = 6, MOST_ITEMS = GROUPS * LARGEST_GROUP };

/* `blend` is not even associative, so any other order shows. Groups follow one another along the
 * last axis. */
static const char scans_text[] =
    "function blend(a: f32, b: f32) -> f32  $a 0.75f32 mul $b sub  end\n"
    "kernel scans(active: bool[], a: f32[], out: f32[,])\n"
    "    var i: i64, x: f32\n"
    "    global_id 2 global_offset 2 sub  global_size 1 mul  local_id 1 add\n"
    "    global_size 0 mul  local_id 0 add  set $i\n"
    "    $a $i load  set $x\n"
    "    $active $i load  if\n"
    "        $out 0 $i  $x subgroup_scan add  store\n"
    "        $out 1 $i  $x subgroup_reduce call blend  store\n"
    "        $out 2 $i  $x group_scan call blend  store\n"
    "        $out 3 $i  $x group_reduce add  store\n"
    "    end\n"
    "end\n";

static float add(float a, float b) {
    return a + b;
}

static float blend(float a, float b) {
    volatile float product = a * 0.75f; /* never fused */
    return product - b;
}

typedef struct collective {
    const char *name;
    float (*op)(float a, float b);
    bool whole_group, reduces;
} collective;

static const collective rows[] = {
    {"subgroup_scan", add, false, false},
    {"subgroup_reduce", blend, false, true},
    {"group_scan", blend, true, false},
    {"group_reduce", add, true, true},
};

static bool active[MOST_ITEMS];
static float a[MOST_ITEMS], out[COUNT(rows)][MOST_ITEMS];

/* Whether the items from `first` up to `end` have what the collective gives them. */
static bool check_team(const collective *row, int64_t first, int64_t end) {
    float values[LARGEST_GROUP];
    int count = 0;
    for (int64_t i = first; i < end; i++)
        if (active[i])
            values[count++] = a[i];
    for (int distance = 1; distance < count; distance *= 2)
        for (int rank = count - 1; rank >= distance; rank--)
            values[rank] = row->op(values[rank - distance], values[rank]);

    for (int64_t i = first, rank = 0; i < end; rank += active[i++]) {
        float actual = out[row - rows][i];
        float expected = active[i] ? values[row->reduces ? count - 1 : rank] : 0;
        if (actual == expected && !signbit(actual) == !signbit(expected))
            continue;
        char message[128];
        snprintf(message, sizeof message, "%s over %d items gives item %d %a, not %a", row->name,
                 count, (int)i, actual, expected);
        return expect(false, message, __FILE__, __LINE__);
    }
    return true;
}

static void check_row(const collective *row, int64_t group_size) {
    int64_t team = row->whole_group ? group_size : SUBGROUP;
    for (int64_t group = 0, end = group_size; group < GROUPS * group_size;
         group = end, end += group_size)
        for (int64_t first = group; first < end; first += team)
            if (!check_team(row, first, first + team < end ? first + team : end))
                return;
}

/* Group 0 is all active, and the next have ever fewer. The last holds only -0, which padding with
 * an identity of 0 would change. */
static void fill(int64_t group_size) {
    static const unsigned percent_active[GROUPS] = {100, 97, 50, 3, 0, 80};
    for (int64_t i = 0; i < GROUPS * group_size; i++) {
        uint64_t bits = mix_bits(i);
        int64_t group = i / group_size;
        active[i] = bits % 100 < percent_active[group];
        a[i] = group == GROUPS - 1 ? -0.0f : ldexpf((float)(int32_t)(bits >> 32), -(int)(bits % 7));
    }
    memset(out, 0, sizeof out);
}

static void floats_round_in_the_fixed_order(void) {
    static const int64_t shapes[][KERNEL_MAX_AXES] = {
        {1, 1, 1}, {33, 1, 1}, {1000, 1, 1}, {1024, 1, 1}, {5, 3, 7}};
    kernel_instance *kernel = test_kernel(scans_text, unit_under_test());
    bind_1d(kernel, "active", KERNEL_BOOL, active, MOST_ITEMS);
    bind_1d(kernel, "a", KERNEL_F32, a, MOST_ITEMS);
    EXPECT_OK(
        kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_F32, out, COUNT(rows), MOST_ITEMS)));
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const int64_t *shape = shapes[i];
        kernel_range range = {.axes = 3,
                              .size = {shape[0], shape[1], shape[2] * GROUPS},
                              .offset = {3, -1, 11},
                              .group = {shape[0], shape[1], shape[2]}};
        int64_t group_size = shape[0] * shape[1] * shape[2];
        fill(group_size);
        EXPECT_RUNS(kernel, range);
        for (size_t row = 0; row < COUNT(rows); row++)
            check_row(&rows[row], group_size);
    }
    kernel_free(kernel);
}

TEST_MAIN(TEST(floats_round_in_the_fixed_order))
