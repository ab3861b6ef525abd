/* The random opcodes, on the unit that KERNELCAST_UNIT names. */
#include "tests/context/reference.h"
#include "tests/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run(kernel_instance *kernel, const char *unit, int64_t items) {
    EXPECT_OK(kernel_set_unit(kernel, unit));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(items)));
    EXPECT(ran_on(kernel, unit));
}

/* The vectors for philox4x32 with 10 rounds in tests/kat_vectors of Random123, by D. E. Shaw
 * Research: four words of counter, two of key, and four of result. */
static void philox_gives_the_published_answers(void) {
    enum { VECTORS = 3 };
    static uint32_t vectors[VECTORS][10] = {
        {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
        {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x408f276d,
         0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
        {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09,
         0x94fdcceb, 0x5001e420, 0x24126ea1},
    };
    uint32_t blocks[VECTORS][4];
    kernel_instance *kernel =
        test_kernel("kernel blocks(in: u64[,], out: u64[,])\n"
                    "    $out global_id 0 0\n"
                    "    $in global_id 0 2 load  $in global_id 0 0 vload 2  philox  vstore 2\n"
                    "end",
                    NULL);
    EXPECT_OK(kernel_bind_array(kernel, "in", kernel_view_2d(KERNEL_U64, vectors, VECTORS, 5)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_U64, blocks, VECTORS, 2)));
    run(kernel, getenv("KERNELCAST_UNIT"), VECTORS);
    for (int v = 0; v < VECTORS; v++) {
        uint32_t words[4];
        memcpy(words, vectors[v], sizeof words);
        reference_philox(words, (uint64_t)vectors[v][5] << 32 | vectors[v][4]);
        for (int i = 0; i < 4; i++) {
            EXPECT_INT(blocks[v][i], vectors[v][6 + i]);
            EXPECT_INT(words[i], vectors[v][6 + i]);
        }
    }
    kernel_free(kernel);
}

enum { FILLS = 3, DRAWS = 2000 };

typedef struct draws {
    float single[FILLS][DRAWS];
    double wide[FILLS][DRAWS];
} draws;

/* Numbers of seed 0 whose f32 word is within 128 of either end, for each distribution. */
static const uint64_t extremes[] = {4637936, 111355092, 59686504, 61933968, 8638993, 9646777};

static uint64_t seeds[DRAWS], counters[DRAWS];

/* Runs of counters cross zero, 2^63 and the carry between a block's first two words. */
static void choose_places(void) {
    static const uint64_t edges[] = {0, UINT64_C(1) << 33, UINT64_C(1) << 34, UINT64_C(1) << 63};
    for (uint64_t i = 0; i < DRAWS; i++) {
        seeds[i] = i / 7 * UINT64_C(0x9e3779b97f4a7c15);
        counters[i] = edges[i * 4 / DRAWS] + i % (DRAWS / 4) - DRAWS / 8;
    }
    for (size_t i = 0; i < sizeof extremes / sizeof *extremes; i++) {
        seeds[i] = 0;
        counters[i] = extremes[i];
    }
}

static void draw(draws *out, const char *unit, const char *mode) {
    char text[1024];
    snprintf(
        text, sizeof text,
        "kernel draw(seeds: u64[], counters: u64[], single: f32[,], wide: f64[,]) %s\n"
        "    var i: i64, seed: u64, n: u64\n"
        "    global_id 0  set $i  $seeds $i load  set $seed  $counters $i load  set $n\n"
        "    $single 0 $i  $seed $n random f32  store  $wide 0 $i  $seed $n random f64  store\n"
        "    $single 1 $i  $seed $n randn f32  store  $wide 1 $i  $seed $n randn f64  store\n"
        "    $single 2 $i $seed $n randexp f32 store  $wide 2 $i $seed $n randexp f64 store\n"
        "end",
        mode);
    kernel_instance *kernel = test_kernel(text, NULL);
    choose_places();
    EXPECT_OK(kernel_bind_array(kernel, "seeds", kernel_view_1d(KERNEL_U64, seeds, DRAWS)));
    EXPECT_OK(kernel_bind_array(kernel, "counters", kernel_view_1d(KERNEL_U64, counters, DRAWS)));
    EXPECT_OK(
        kernel_bind_array(kernel, "single", kernel_view_2d(KERNEL_F32, out->single, FILLS, DRAWS)));
    EXPECT_OK(
        kernel_bind_array(kernel, "wide", kernel_view_2d(KERNEL_F64, out->wide, FILLS, DRAWS)));
    run(kernel, unit, DRAWS);
    kernel_free(kernel);
}

static void expect_streams(const draws *d) {
    for (int f = 0; f < FILLS; f++)
        for (int i = 0; i < DRAWS; i++)
            if (!expect_number(&d->single[f][i], KERNEL_UNIFORM + f, KERNEL_F32, seeds[i],
                               counters[i]) ||
                !expect_number(&d->wide[f][i], KERNEL_UNIFORM + f, KERNEL_F64, seeds[i],
                               counters[i]))
                break;
}

static void streams_follow_their_definition_with_the_interpreters_bits(void) {
    static draws here, interpreted;
    draw(&here, getenv("KERNELCAST_UNIT"), "");
    draw(&interpreted, "vm", "");
    expect_streams(&here);
    int differing = 0;
    for (int f = 0; f < FILLS; f++)
        for (int i = 0; i < DRAWS; i++)
            differing += here.single[f][i] != interpreted.single[f][i] ||
                         here.wide[f][i] != interpreted.wide[f][i];
    EXPECT_INT(differing, 0);
}

static void fast_math_keeps_the_streams(void) {
    static draws here;
    draw(&here, getenv("KERNELCAST_UNIT"), "fastmath");
    expect_streams(&here);
}

static void expect_refusal(const char *code, const char *part) {
    char text[128];
    int size = snprintf(text, sizeof text, "kernel k() %s drop end", code);
    EXPECT(!kernel_module_parse(text, (size_t)size, "test.kca"));
    EXPECT_CONTAINS(kernel_last_error()->message, part);
}

static void wrong_types_are_refused(void) {
    expect_refusal("1u64 2u64 random i32", "'random' needs f32 or f64");
    expect_refusal("1u64 2u64 randn f16", "'randn' needs f32 or f64");
    expect_refusal("1u64 2 randexp f32", "u64");
    expect_refusal("1u32 2u64 3u64 philox drop", "u64");
}

TEST_MAIN(TEST(philox_gives_the_published_answers),
          TEST(streams_follow_their_definition_with_the_interpreters_bits),
          TEST(fast_math_keeps_the_streams), TEST(wrong_types_are_refused))
